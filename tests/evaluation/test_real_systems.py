"""Promises about numbers, with the real systems."""

import numpy as np
import pytest

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.progress import Progress
from sentikappa.evaluation import folds
from sentikappa.evaluation.run import execute, prepare_run
from tests.support.compared_systems import compared_systems
from tests.support.corpora import corpus_of, jargon
from tests.support.planted import results_of

TRAINED = ["random_forest", "linear", "calibrated"]


def run(corpus, names, **protocol):
    return execute(
        prepare_run(corpus, EvaluationConfig(**protocol), compared_systems(*names)), Progress()
    )


def shuffled(copies):
    texts, labels = zip(*jargon(500), strict=True)
    moods = np.random.default_rng(1).choice(["", " good", " awful", " really great"], 500)
    texts = [text + mood for text, mood in zip(texts, moods, strict=True)]
    labels = np.random.default_rng(2).permutation(labels)
    return corpus_of(texts * copies, np.tile(labels, copies))


@pytest.mark.parametrize("copies", [1, 3])
def test_shuffled_labels_teach_nothing(copies):
    for system in results_of(run(shuffled(copies), TRAINED, repeats=10)).systems:
        assert abs(system.kappa.value) < 0.06, system.name
        assert system.kappa.low < 0 < system.kappa.high


def test_duplicates_that_cross_the_split_would_look_like_skill():
    scores = results_of(run(shuffled(3), ["linear", "vader"], repeats=3, splitting="random"))
    assert scores.systems[0].kappa.value > 0.5
    assert any("duplicates (1,000 here)" in caveat for caveat in scores.verdict.caveats)


def test_the_number_of_threads_changes_no_prediction(monkeypatch):
    corpus = corpus_of(*zip(*jargon(300), strict=True))
    predictions = []
    for threads in (1, 5):
        monkeypatch.setattr(folds, "cpu_count", lambda threads=threads: threads)
        outcomes = run(corpus, TRAINED, repeats=10).outcomes
        predictions.append([outcome.predicted for outcome in outcomes.values()])
    np.testing.assert_array_equal(*predictions)
