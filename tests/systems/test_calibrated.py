from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn.metrics import cohen_kappa_score

from sentikappa.core.agreement import METRICS, confusion_table
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Texts
from sentikappa.core.systems import Answer
from sentikappa.errors import InvalidInput
from sentikappa.systems.calibrated import Calibrated, CalibratedOptions
from tests.support.stand_ins import WatsonStandIn
from tests.support.systems import build, charged, context_for, numbered, questions

WEIGHTS = {"kappa": None, "weighted_kappa": "linear", "quadratic_kappa": "quadratic"}


class Echo:
    """Each text is its own score."""

    def __init__(self):
        self.asked = []

    def answer(self, questions, advance):
        self.asked += questions
        return [
            Answer(int(np.sign(float(text))), float(text)) if text else Answer(None, reason="blank")
            for text, _ in questions
        ]


def fitted(scores, labels, label_count, metric="weighted_kappa", unseen=()):
    texts = Texts(["" if score is None else repr(float(score)) for score in [*scores, *unseen]])
    prepared = Calibrated(Echo(), metric).prepare(texts)
    return prepared.fit(np.arange(len(labels)), np.array(labels, np.int8), label_count, 0)


@pytest.mark.parametrize("metric", WEIGHTS)
@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 4)), min_size=2, max_size=30))
def test_no_rising_mapping_agrees_better(metric, rows):
    scores, labels = np.array(rows).T
    fit = fitted(scores / 3, labels, 5, metric)
    predicted = fit.predict(np.arange(len(rows))).labels
    assert (np.diff(predicted[scores.argsort()]) >= 0).all()
    assert set(predicted) <= set(labels)
    if len(set(labels)) == 1:
        return
    distinct, ranks = np.unique(scores, return_inverse=True)
    mappings = combinations_with_replacement(np.unique(labels), len(distinct))
    tables = np.stack([confusion_table(labels, np.array(x)[ranks], 5) for x in mappings])
    found = cohen_kappa_score(labels, predicted, labels=range(5), weights=WEIGHTS[metric])
    assert found == pytest.approx(METRICS[metric](tables).max(), abs=1e-9)


def test_cuts_lie_halfway_between_training_scores_whatever_the_test_rows_hold():
    scores, labels = [0.1, 0.2, 0.4, 0.5, 0.9], [0, 0, 1, 1, 2]
    fit = fitted(scores, labels, 3, unseen=[-1, 0.21, 0.39, 0.69, 0.71, 1])
    assert fit.export()["cuts"] == pytest.approx([0.3, 0.7])
    assert fit.predict(np.arange(5, 11)).labels.tolist() == [0, 0, 1, 1, 2, 2]


def test_neighbouring_floats_are_told_apart():
    low = np.nextafter(0.5, 1)
    assert fitted([low, np.nextafter(low, 1)], [0, 1], 2).predict([0, 1]).labels.tolist() == [0, 1]


def test_scores_that_point_the_wrong_way_give_one_label():
    predicted = fitted([0.9, 0.8, 0.7, -0.5], [0, 0, 0, 2], 3).predict(np.arange(4))
    assert predicted.labels.tolist() == [0] * 4


def test_probabilities_are_the_shares_in_the_band():
    scores = [-0.5] * 1000 + [0.5] * 1000
    labels = [0] * 800 + [1] * 200 + [0] * 100 + [1] * 900
    probabilities = fitted(scores, labels, 2).predict([0, 1999]).probabilities
    assert probabilities == pytest.approx(np.array([[0.8, 0.2], [0.1, 0.9]]), abs=0.001)
    assert fitted([-1, 1], [0, 1], 2).predict([0, 1]).probabilities.max() < 1


def test_unanswered_rows_stay_so_and_teach_nothing():
    fit = fitted([-0.5, 0.5, None, None, None], [0, 2, 1, 1, 1], 3)
    assert fit.predict(np.arange(5)).labels.tolist() == [0, 2, *[UNANSWERED] * 3]
    nothing = fitted([None, None, None], [0, 2, 2], 3, unseen=[-0.9])
    assert nothing.predict(np.arange(4)).labels.tolist() == [*[UNANSWERED] * 3, 2]


def test_each_question_is_asked_once_for_all_splits():
    inner = Echo()
    inputs = Texts(["0.5", "0.5", "0.5", "-1"], [("a",), ("a",), ("b",), ("a",)])
    prepared = Calibrated(inner, "kappa").prepare(inputs)
    for rows in ([0, 3], [2, 3]):
        prepared.fit(np.array(rows), np.array([1, 0], np.int8), 2, 0).predict(np.arange(4))
    assert inner.asked == [("0.5", ("a",)), ("0.5", ("b",)), ("-1", ("a",))]


def test_a_paid_system_keeps_its_cap_and_its_cache():
    with WatsonStandIn() as watson:
        inner = {"name": "watson", "max_calls": 3}
        system = charged("calibrated", context_for(watson.environment), system=inner)
        with pytest.raises(InvalidInput, match="needs 4 new calls"):
            system.charge(questions(numbered(4)), set())
        assert system.charge(questions(numbered(3)), set())[:2] == (3, 0.009)
        assert not watson.calls
        for _ in range(2):
            system.runner.prepare(Texts(numbered(3) * 2))
        assert len(watson.calls) == 3
        assert system.charge(questions(numbered(3)), set())[:2] == (0, 0)
    assert not charged("calibrated", context_for()).is_remote


def test_the_inner_system_decides_the_languages():
    with pytest.raises(InvalidInput, match="vader, which cannot read the language 'es'"):
        build("calibrated", language="es")
    assert charged("calibrated", context_for(language="es"), system="watson").is_remote


def test_the_inner_options_are_filled_in():
    assert CalibratedOptions().system == {"name": "vader", "straighten_quotes": True}
    assert CalibratedOptions(system="watson").system["max_calls"] == 5000


@pytest.mark.parametrize(
    "system",
    ["linear", "calibrated", "uploaded:x", {}, {"name": []}, {"name": "vader", "trees": 3}],
)
def test_only_a_pretrained_system_with_its_own_options_will_do(system):
    with pytest.raises(ValidationError, match=r"pretrained systems|vader's option `trees`"):
        CalibratedOptions(system=system)
