"""Texts that state their own label."""

import pytest

from sentikappa.core.label_in_text import find_stated_labels
from sentikappa.core.scale import Scale
from tests.support.planted import everyday, make, results_of, run_on

STARS = Scale(tuple("12345"))
WORDS = Scale(("negative", "neutral", "positive"))
SPELT = ("One Star", "Two Stars", "Three Stars", "Four Stars", "Five Stars")


def stated(write, scale):
    corpus = make(lambda random, label, row, target: "", 200, scale=scale)
    texts = corpus.inputs.texts
    texts[:] = [write(text, label) for text, label in zip(texts, corpus.labels, strict=True)]
    return find_stated_labels(corpus, corpus.inputs)


@pytest.mark.parametrize(
    ("write", "scale"),
    [
        (lambda text, label: f"{SPELT[label]}. {text}", STARS),
        (lambda text, label: f"{text} I give it {label + 1}/5 overall", STARS),
        (lambda text, label: f"so {label + 1}.0 out of 5 stars {text}", STARS),
        (lambda text, label: f"{'★' * (label + 1)}{'☆' * (4 - label)} {text}", STARS),
        (lambda text, label: f"a Rating: {label + 1} {text}", STARS),
        (lambda text, label: f"{text},{label + 1}", STARS),
        (lambda text, label: f"[{WORDS.labels[label].upper()}] {text}", WORDS),
        (lambda text, label: f"{text},{label - 1}", Scale(("-1", "0", "1"))),
    ],
)
def test_each_way_to_write_a_label_is_taken_out(write, scale):
    found = stated(write, scale)
    assert found.rows == 200
    marks = ("star", "★", "☆", "1", "2", "5", "tive", "neutral")
    assert not any(mark in text.lower() for text in found.inputs.texts for mark in marks)


@pytest.mark.parametrize(
    "write",
    [
        lambda text, label: f"One of these {text}",
        lambda text, label: f"{text} at a 5 star hotel",
        lambda text, label: f"{text} {SPELT[label if len(text) % 2 else 4]}",
    ],
)
def test_words_that_only_look_like_a_label_stay(write):
    assert stated(write, STARS) is None


def test_the_verdict_leads_with_it_and_gives_the_score_without():
    def with_label(random, label, row, target):
        return f"{everyday(random, label, row, target)} ({label + 1} stars)"

    scale = Scale(tuple("123"))
    scores = results_of(run_on(make(with_label, scale=scale)))
    honest = results_of(run_on(make(everyday, scale=scale)))
    without = scores.label_in_text.scores_without["linear"]
    assert scores.systems[0].weighted_kappa.value > 0.95
    assert without.value == pytest.approx(honest.systems[0].weighted_kappa.value, abs=0.03)
    assert honest.label_in_text is None and honest.verdict.decision != "train"
    assert scores.verdict.decision == "undecided"
    assert scores.verdict.summary.startswith("In 400 rows the text states its own label")
    assert f"linear is {without.value:.2f}" in scores.verdict.caveats[0]
