import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import sentikappa
from sentikappa.core.share_differences import compare_counts
from sentikappa.core.shares import Grouping
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.report.page import report
from sentikappa.pipelines.shares.report.topics import excerpt

TOPICS = {"bags": ["bag*", "luggage"], "food": ["meal", "sandwich"], "pets": ["dog"]}
SUBJECTS = {
    "en": [
        ["bags", "luggage", "carousel"],
        ["meal", "sandwich", "tray"],
        ["crew", "smile", "cabin"],
    ],
    "es": [
        ["maleta", "equipaje", "cinta"],
        ["factura", "cobro", "reembolso"],
        ["azafata", "sonrisa", "cabina"],
    ],
}
FILLER = {
    "en": "help time need again the and",
    "es": "ayuda tiempo estoy puedo que de hice dijeron necesitaba",
}


def flights(language="en", size=1_500):
    """Complaints about the first subject grow in the second month, and the second stays level."""
    random, rows = np.random.default_rng(0), []
    for place in range(size):
        month = 1 + 2 * place // size
        kind = random.choice(4, p=[0.1 * month, 0.15, 0.15, 0.7 - 0.1 * month])
        words = [
            *random.choice(FILLER[language].split(), 3),
            *map(str, random.integers(10**6, size=4)),
        ]
        words += list(random.choice(SUBJECTS[language][kind], 2, False)) if kind < 3 else []
        negative = random.random() < (0.9 if kind < 2 else 0.1)
        label = "negative" if negative else "positive"
        rows.append(
            {
                "text": " ".join(random.permutation(words)),
                "label": label,
                "date": f"2025-0{month}-15",
            }
        )
    return pd.DataFrame(rows)


def words_of(results):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", report(results), flags=re.DOTALL))


@pytest.fixture(scope="module")
def frame():
    return flights()


@pytest.fixture(scope="module")
def counted(frame):
    return sentikappa.shares(frame, period="month", topics=TOPICS)


def test_mentions_and_their_labels_are_what_pandas_counts(frame, counted):
    has = frame.text.str.contains(r"\b(?:bag\w*|luggage)\b")
    by_group = {tuple(x.group.values()): x for x in counted.groups}
    for key, rows in {("bags",): frame, ("bags", "2025-02"): frame[750:]}.items():
        found, mentioned = by_group[key], rows[has[rows.index]]
        assert (found.row_count, found.share_of_rows) == (
            len(mentioned),
            len(mentioned) / len(rows),
        )
        assert found.shares["negative"].value == pytest.approx(
            (mentioned.label == "negative").mean()
        )
    assert ("pets",) not in by_group and counted.word_list == TOPICS
    [gap] = [x for x in counted.differences if x.a == {"topic": "bags"} and x.label == "negative"]
    shares = (frame.label == "negative").groupby(has).mean()
    assert gap.b == {"without_topic": "bags"} and gap.real
    assert gap.difference.value == pytest.approx(shares[True] - shares[False])


def test_only_the_topic_that_grew_is_said_to_have(frame, counted):
    [change] = [x for x in counted.mention_changes if x.real]
    assert (change.topic, change.a, change.b) == ("bags", "2025-02", "2025-01")
    has = frame.text.str.contains("bags|luggage")
    newcombe = confint_proportions_2indep(has[750:].sum(), 750, has[:750].sum(), 750, "newcomb")
    assert (change.difference.low, change.difference.high) == pytest.approx(newcombe, abs=1e-3)
    assert "From Jan 2025 to Feb 2025, mentions of “bags” rose" in words_of(counted)
    assert "have no topic" in words_of(counted)


def test_quotes_are_different_negative_texts_that_mention_the_topic(frame, counted):
    doubled = pd.concat([frame] * 3, ignore_index=True)
    bags, _, pets = sentikappa.shares(doubled, topics=TOPICS).topics
    assert len({x.text for x in bags.quotes}) == 5 and not pets.quotes
    for quote in bags.quotes:
        assert (doubled.text[quote.index], doubled.label[quote.index]) == (quote.text, "negative")
        assert re.search("bags|luggage", quote.text)
    assert counted.topics[0].quotes[0].text in words_of(counted)
    assert sentikappa.shares(frame, topics=TOPICS, seed=1).topics != counted.topics
    assert sentikappa.shares(frame, topics=TOPICS).topics == counted.topics


def test_without_labels_mentions_and_quotes_still_come(frame, counted):
    results = sentikappa.shares(frame.drop(columns="label"), period="month", topics=TOPICS)
    assert results.mention_changes == counted.mention_changes and results.topics[0].quotes
    assert {x.value for group in results.groups for x in group.shares.values()} == {None}
    assert str(results).startswith("The shares are not measured yet")
    assert "mentions of “bags” rose" in words_of(results)


def test_a_topics_shares_are_estimated_from_the_sample(frame, counted):
    sampled = frame.assign(label=frame.label.where(frame.index % 5 == 0))
    results = sentikappa.shares(sampled, topics=TOPICS, system="linear", labelled_at_random=True)
    truths = {x.group["topic"]: x for x in counted.groups if list(x.group) == ["topic"]}
    for x in results.groups:
        share = x.shares["negative"]
        assert share.low < truths[x.group["topic"]].shares["negative"].value < share.high


@pytest.mark.parametrize("language", ["en", "es"])
def test_suggestions_find_what_the_complaints_are_about_and_no_filler(language):
    results = sentikappa.shares(flights(language), topics="suggest", language=language)
    assert sorted(map(sorted, results.word_list.values())) == sorted(
        map(sorted, SUBJECTS[language][:2])
    )


def test_too_few_texts_suggest_nothing(frame):
    results = sentikappa.shares(frame[:8], topics="suggest")
    assert results.topics == [] and "to suggest any topic" in results.notes[0]


def test_topics_match_in_scripts_without_spaces_and_stay_text():
    texts = ["行李丢了", "服务很好", "<b>БАГАЖ</b> потерян"]
    rows = [{"text": text, "label": ["bad", "good"][place % 2]} for place, text in enumerate(texts)]
    results = sentikappa.shares(rows, topics={"<i>bags</i>": ["行李", "багаж*"]})
    assert results.groups[0].row_count == 2
    assert "<i>" not in report(results) and "<b>БАГАЖ" not in report(results)


def test_repeated_texts_make_no_topic_look_changed():
    random, trials = np.random.default_rng(0), 400
    copies = np.repeat(np.arange(trials * 400), random.geometric(0.5, trials * 400))
    marks = (random.random((trials * 400, 3)) < [0.03, 0.1, 0.3])[copies]
    first = np.arange(0, 2 * trials, 2)
    found = compare_counts(marks, Grouping(copies // 200, 2 * trials), copies, first, first + 1)
    assert 0.02 < np.mean(found.p_values < 0.05) <= 0.06


def test_a_long_quote_is_cut_around_its_mention():
    cut = excerpt("word " * 200 + "luggage " + "word " * 200, ["luggage"])
    assert cut[0] == cut[-1] == "…" and "luggage" in cut and len(cut) < 230


@pytest.mark.parametrize(
    ("options", "field"),
    [({"topics": {"bags": []}}, "topics"), ({"topics": ["bags"], "by": "topic"}, "by")],
)
def test_refusals_name_the_field(frame, options, field):
    with pytest.raises(InvalidInput) as raised:
        sentikappa.shares(frame[:20].assign(topic="a"), **options)
    assert raised.value.field == field


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_note_says_when_nothing_can_tell_the_negative_texts(language):
    frame = flights(language, 300).drop(columns="label")
    results = sentikappa.shares(frame, topics=SUBJECTS[language][0], language=language)
    assert any("all the texts alike" in note for note in results.notes) == (language == "es")


def test_the_notes_count_rows_where_a_text_has_several():
    frame = flights(size=300).drop(columns="label")
    frame.loc[:99, "date"] = ""
    results = sentikappa.shares(
        frame, topics=TOPICS, each_target=["meal", "tray"], period="month", language="en"
    )
    undated = sum(frame.text[:100].str.contains(word).sum() for word in ("meal", "tray"))
    assert results.notes == [f"No period has the {undated} rows without a date in date."]


def test_spanish_opinions_and_laughter_are_no_topics():
    frame, opinions = flights("es"), ["pésima", "horribles", "vergüenza", "jajaja", "feísimo"]
    for place, word in enumerate(opinions):
        frame.loc[(frame.index % 5 == place) & (frame.label == "negative"), "text"] += f" {word}"
    results = sentikappa.shares(frame, topics="suggest", language="es")
    words = {word for words in results.word_list.values() for word in words}
    assert {"maleta", "factura"} <= words and not words & set(opinions)


def test_the_words_of_the_targets_are_no_topics():
    frame = flights().drop(columns="label")
    frame["text"] += np.resize([" acmeair", " zenith", *[" orbit"] * 10], len(frame))
    frame.loc[frame.text.str.contains("acmeair|zenith"), "text"] += " is awful"
    rivals = {"Acme": ["acme*"], "Others": ["zenith", "orbit"]}
    results = sentikappa.shares(frame, topics="suggest", each_target=rivals, language="en")
    words = [*results.without_topics.words, *(x for y in results.word_list.values() for x in y)]
    assert not {"acmeair", "zenith", "orbit"} & set(words)
