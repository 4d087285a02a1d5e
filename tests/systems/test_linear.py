"""`linear` against scikit-learn's own pipeline."""

import re
import sys
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pytest

from sentikappa.core.corpus import Texts
from sentikappa.systems.linear import logistic, tfidf
from sentikappa.systems.linear.ngrams import count_ngrams
from sentikappa.systems.linear.windows import clause_terms, window_terms
from tests.support.corpora import jargon
from tests.support.peers import linear_pipeline
from tests.support.shared import needs_corpora, thesis_corpus
from tests.support.systems import build, context_for


def both_probabilities(texts, labels, label_count, **options):
    cut = len(texts) * 6 // 10
    fit = build("linear").prepare(Texts(texts)).fit(np.arange(cut), labels[:cut], label_count, 0)
    oracle = linear_pipeline(label_count, solver="newton-cg", tol=1e-9, **options)
    oracle.fit(texts[:cut], labels[:cut])
    return fit.predict(np.arange(cut, len(texts))).probabilities, oracle.predict_proba(texts[cut:])


@pytest.mark.parametrize("label_count", [2, 3, 5])
@pytest.mark.parametrize("min_df", [1, 2])
def test_solved_to_the_end_it_is_scikit_learns_model(monkeypatch, label_count, min_df):
    monkeypatch.setattr(logistic, "TOLERANCE", 1e-8)
    monkeypatch.setattr(tfidf, "MANY_ROWS", 121 if min_df == 1 else 120)
    texts, labels = zip(*jargon(200, label_count), strict=True)
    endings = ["", " a a a!", " banana 😀", " 很好很好", " It’s #new @you"]
    texts = [text + endings[row % 5] for row, text in enumerate(texts)]
    ours, theirs = both_probabilities(texts, np.array(labels, np.int8), label_count, min_df=min_df)
    assert ours == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_it_converges_on_copies_with_rare_and_clashing_labels(seed):
    random = np.random.default_rng(seed)
    texts = random.choice(["good day", "bad day", "", "好好"], 1_000).tolist()
    labels = random.choice(5, 1_000, p=random.dirichlet([0.2] * 5)).astype(np.int8)
    labels[:5] = range(5)
    ours, theirs = both_probabilities(texts, labels, 5)
    assert ours == pytest.approx(theirs, abs=0.005)


@needs_corpora
def test_stopping_early_changes_next_to_nothing():
    corpus = thesis_corpus("trump-2016")
    corpus = corpus.take(np.random.default_rng(0).permutation(len(corpus)))
    ours, theirs = both_probabilities(corpus.inputs.texts, corpus.labels, 3)
    assert ours == pytest.approx(theirs, abs=0.005)
    assert np.mean(ours.argmax(1) == theirs.argmax(1)) > 0.995


def test_the_words_around_a_mention_stop_at_the_window_and_at_punctuation():
    text = "Yes, we all did love the old @Bus, but one bad big new tram"
    inputs = Texts([text, text, text], [("bus",), ("ferry",), ()], ("tr*",))
    around, absent, shared = window_terms(inputs, 4)
    assert around[:8] == ["old", "the", "love", "did", "but", "one", "bad", "big"]
    assert around[8:] == ["left: old", "left: the", "right: but", "right: one"]
    assert (absent, shared[:4]) == ([], ["new", "big", "bad", "one"])
    assert next(clause_terms(inputs, 12)) == ["old", "the", "love", "did", "all", "we"]


def test_it_gives_two_targets_of_one_text_their_own_labels():
    """Only the place of a mention tells the label: both moods and both names are in each text."""
    random, rows = np.random.default_rng(0), []
    for number in range(60):
        names, moods = random.permutation(["acme", "zenith"]), random.permutation(2)
        parts = [f"{x} was {['awful', 'great'][y]}" for x, y in zip(names, moods, strict=True)]
        text = f", as on day {number} and yet ".join(parts)
        rows += [(text, (name,), mood) for name, mood in zip(names, moods, strict=True)]
    texts, targets, labels = zip(*rows, strict=True)
    inputs, labels, test = Texts(texts, targets), np.int8(labels), np.arange(80, 120)
    system = build("linear")
    fit = system.prepare(inputs).fit(np.arange(80), labels[:80], 2, 0)
    served = system.load(fit.export()).predict(inputs.take(test))
    assert served.labels.tolist() == labels[test].tolist()


def test_the_words_around_a_mention_count_only_as_far_as_texts_name_other_targets():
    texts = ["@Acme is slow", "acme beats Big Zenith", "big zenith is fine", "a big day for #acme"]
    inputs = Texts(texts, [("acme",), ("acme",), ("big zenith",), ("acme",)])
    prepared = build("linear").prepare(inputs)
    assert prepared.rival_share(np.arange(4)) == 1 / 4
    without_zenith = np.array([0, 1, 3])
    assert prepared.rival_share(without_zenith) == 0
    plain = build("linear", architecture={"window": 0, "clause": 0}).prepare(inputs)
    ours, expected = (
        x.fit(without_zenith, np.int8([0, 1, 1]), 2, 0).predict(np.arange(4)).probabilities
        for x in (prepared, plain)
    )
    assert ours == pytest.approx(expected)


def test_a_probability_to_learn_is_the_row_twice_with_weights():
    texts, _ = zip(*jargon(60, 2), strict=True)
    shares, rows = np.random.default_rng(0).random(60), np.arange(60)
    lessons = logistic.Lessons(np.column_stack([1 - shares, shares]), np.ones(60))
    fit, _ = build("linear").prepare(Texts(texts)).fit_beside(np.empty((60, 0)), rows, lessons, 1.5)
    oracle = linear_pipeline(2, solver="newton-cg", tol=1e-9)
    features = oracle[:-1].fit_transform(texts)
    oracle[-1].set_params(class_weight=None)
    oracle[-1].fit(features[[*rows, *rows]], [0] * 60 + [1] * 60, [*(1 - shares), *shares])
    expected = oracle[-1].predict_proba(features)
    assert fit.predict(rows).probabilities == pytest.approx(expected, abs=0.005)


def test_hashes_are_those_that_stored_models_hold():
    assert count_ngrams(Texts(["ok"])).word_keys.tolist() == [16189947940822125131]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_four_texts_of_a_million_characters_take_a_small_multiple_of_their_size():
    def megabytes(field):
        return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1000

    system, random = build("linear"), np.random.default_rng(0)
    fit = system.prepare(Texts(["good day", "bad"])).fit(np.arange(2), np.int8([1, 0]), 2, 0)
    model = system.load(fit.export())
    model.predict(Texts(["compiled now"]))
    texts = [
        random.choice(list(ascii_lowercase + "    "), 10**6).tobytes().decode("utf-32")
        for _ in range(4)
    ]
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes("VmRSS")
    model.predict(Texts(texts))
    assert megabytes("VmHWM") - before < 60


def test_without_class_weights_the_probabilities_follow_the_labels_shares():
    rows, labels = np.arange(100), np.int8([0] * 90 + [1] * 10)
    for balanced, share in [(True, 0.5), (False, 0.1)]:
        prepared = build("linear", context=context_for(balanced=balanced)).prepare(
            Texts(["a"] * 100)
        )
        probabilities = prepared.fit(rows, labels, 2, 0).predict(rows).probabilities
        assert probabilities[:, 1] == pytest.approx(share, abs=1e-3)
