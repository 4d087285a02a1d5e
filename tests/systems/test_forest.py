"""`random_forest` around its kernel: the vocabulary, the votes and the thesis's results."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import cohen_kappa_score
from sklearn.pipeline import make_pipeline

from sentikappa.core.corpus import Texts
from sentikappa.systems import thesis
from tests.support.corpora import jargon
from tests.support.peers import word_counter
from tests.support.shared import needs_corpora, thesis_corpus
from tests.support.systems import build


def test_the_sklearn_engine_is_the_plain_pipeline_with_weighted_votes():
    texts, labels = zip(*jargon(300), strict=True)
    labels = np.array(labels[:200], np.int8)
    prepared = build("random_forest", trees=15, engine="sklearn").prepare(Texts(texts))
    ours = prepared.fit(np.arange(200), labels, 3, 7).predict(np.arange(200, 300))
    oracle = make_pipeline(word_counter(), RandomForestClassifier(15, random_state=7))
    votes = oracle.fit(texts[:200], labels).predict_proba(texts[200:])
    votes /= np.sqrt(np.bincount(labels) / 200)
    assert ours.probabilities == pytest.approx(votes / votes.sum(axis=1, keepdims=True))


def test_a_tie_goes_to_the_lowest_label():
    prepared = build("random_forest", trees=2).prepare(Texts(["x", "x"]))
    rows, labels = np.arange(2), np.array([2, 1], np.int8)
    predictions = [prepared.fit(rows, labels, 3, seed).predict(rows[:1]) for seed in range(20)]
    tied = [labels[0] for labels, probabilities in predictions if probabilities[0, 1] == 0.5]
    assert set(tied) == {1}


@needs_corpora
@pytest.mark.parametrize(
    ("name", "kappa"),
    [("trump-2020", 0.147), ("trump-2016", 0.304), ("aerolinea-american", 0.356)],
)
def test_the_thesis_recipe_gives_the_reference_kappa(name, kappa):
    corpus = thesis_corpus(name)
    corpus = corpus.take(np.flatnonzero(list(map(thesis.has_tokens, corpus.inputs.texts))))
    prepared = build("random_forest", trees=10, recipe="thesis").prepare(corpus.inputs)
    kappas = []
    for seed in range(150):
        order = np.random.default_rng(seed).permutation(len(corpus))
        train, test = np.split(order, [len(corpus) * 6 // 10])
        predicted = prepared.fit(train, corpus.labels[train], 3, seed).predict(test).labels
        kappas.append(cohen_kappa_score(corpus.labels[test], predicted))
    assert np.mean(kappas) == pytest.approx(kappa, abs=0.01)
