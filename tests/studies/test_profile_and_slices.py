from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from sentikappa.core.corpus import Corpus, Texts
from sentikappa.studies.reading_ease import ease
from tests.support.planted import HASHTAGS, THREE, everyday, make, noise, run_on, study


def profile(texts, **inputs):
    labels = (np.arange(len(texts)) % 3).astype(np.int8)
    corpus = Corpus(Texts(texts, **inputs), labels, THREE)
    return study("text_profile", run_on(corpus, ["vader"], repeats=1))


@pytest.mark.parametrize(
    ("text", "textstat"),
    [
        ("The cat sat on the mat. It was a sunny day.", (108.9616, 0.2728, -5)),
        (
            "The committee postponed the important decision. Nobody expected a different result.",
            (8.9798, 11.0866, 13),
        ),
    ],
)
def test_readability_gives_what_textstat_0_7_8_gave(text, textstat):
    assert [measure[0] for measure in ease([text])] == pytest.approx(textstat, abs=1e-4)


def test_the_profile_counts_what_was_put_in():
    texts = [
        f"@Acme the cat sat on teh mat #internationalization #{row} {'http://a.test' * (row % 2)}"
        for row in range(12)
    ]
    found = profile(texts, target=("@acme",))
    assert [use.per_text.value for use in found.elements] == [2, 1, 0.5, 3.5]
    assert found.misspelled_share.value == pytest.approx(1 / 6)
    plain = 206.835 - 1.015 * 6 - 84.6
    assert found.without_elements.flesch_reading_ease.value == pytest.approx(plain)
    assert found.with_elements.flesch_reading_ease.value < 60


def test_the_interval_of_a_mean_is_students_and_duplicates_do_not_narrow_it():
    texts = [" ".join(["word"] * length) for length in range(1, 31)]
    expected = stats.ttest_1samp(range(1, 31), 0).confidence_interval()
    for copies in (1, 5):
        words = profile(texts * copies).words_per_text
        assert (words.low, words.high) == pytest.approx(expected)


def test_english_measures_are_null_with_a_reason_in_another_language():
    run = run_on(make(noise, 150, language="es"), ["linear"], repeats=2)
    found = study("text_profile", run)
    for estimate in (found.misspelled_share, *dict(found.with_elements).values()):
        assert (estimate.value, "English" in estimate.reason) == (None, True)
    assert found.elements[0].per_text.value > 0
    assert "English" in study("slices", run).left_out["readability"]


def test_slices_find_that_the_lead_lies_in_texts_with_hashtags():
    def half_tagged(random, label, row, target):
        return f"{everyday(random, label, row, target)} {HASHTAGS[label] if row % 2 else 'door'}"

    corpus = make(half_tagged, 600)
    texts = [text.replace("#tag", "tag") for text in corpus.inputs.texts]
    found = study("slices", run_on(replace(corpus, inputs=Texts(texts))))
    differing = {part.slice: part.contrast.sign for part in found.slices if part.contrast.sign}
    assert differing == {"with hashtags": 1, "without hashtags": -1}
    assert found.findings[0].startswith("On rows with hashtags")
    assert "misspelling" in found.findings[1]
    for by in ("readability", "length", "misspelling", "urls"):
        assert sum(part.rows for part in found.slices if part.by == by) == 600


def test_slices_find_the_one_target_with_its_own_words_and_leave_a_small_one_unscored():
    def one_target(random, label, row, target):
        return ("cat", "dog", "hen")[label] if target == 0 else everyday(random, label, row, target)

    corpus = make(one_target, 600, targets=4)
    targets = [("rare",)] * 20 + list(corpus.inputs.row_targets[20:])
    corpus = replace(corpus, inputs=replace(corpus.inputs, row_targets=targets))
    found = {part.slice: part for part in study("slices", run_on(corpus)).slices}
    assert [name for name, part in found.items() if part.contrast.sign > 0] == ["about “topic0”"]
    assert (found["about “rare”"].rows, found["about “rare”"].lead.value) == (20, None)


def test_slices_group_by_the_columns_named_and_show_no_other():
    def in_the_north(random, label, row, target):
        return everyday(random, label, row, target) if row % 3 else ("cat", "dog", "hen")[label]

    fields = {
        "region": ["north", "south", "east"] * 200,
        "age": [str(row // 10) for row in range(600)],
        "day": (np.datetime64("2024-01-01") + np.arange(600) // 10).astype(str).tolist(),
        "email": ["ann@example.org", "bob@example.org"] * 300,
    }
    corpus = replace(make(in_the_north, 600), columns=fields)
    found = study("slices", run_on(corpus, slice_by=["region", "age", "day"]))
    assert [x.slice for x in found.slices if x.contrast.sign > 0] == ["whose “region” is “north”"]
    firsts = {x.column: (x.slice, x.rows) for x in reversed(found.slices)}
    assert firsts["age"] == ("whose “age” is 0 to 19", 200)
    assert firsts["day"] == ("whose “day” is 2024-01-01 to 2024-01-20", 200)
    assert "example.org" not in found.model_dump_json()
