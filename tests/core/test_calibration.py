import numpy as np
import pytest
from scipy.special import softmax

from sentikappa.core.calibration import fit_calibration


def draw(count, seed):
    """True probabilities, labels drawn from them, and a timid model that favours rare labels."""
    random = np.random.default_rng(seed)
    scores = 1.5 * random.normal(size=(count, 3))
    true = softmax(scores + np.array([1.5, 0, -1]), axis=1)
    labels = (random.random((count, 1)) > true.cumsum(1)).sum(1).astype(np.int8)
    return true, labels, softmax(scores / 3, axis=1)


def test_it_recovers_the_true_probabilities_and_shares():
    _, labels, timid = draw(3_000, 0)
    true, _, new = draw(3_000, 1)
    calibrated = fit_calibration(timid, labels).apply(new)
    assert abs(new - true).mean() > 0.15
    assert abs(calibrated - true).mean() < 0.02
    assert calibrated.mean(0) == pytest.approx(true.mean(0), abs=0.02)


def test_a_weight_counts_as_that_many_rows():
    _, labels, timid = draw(200, 0)
    times = np.arange(200) % 3
    weighed = fit_calibration(timid, labels, times.astype(float))
    repeated = fit_calibration(timid.repeat(times, 0), labels.repeat(times))
    assert weighed.apply(timid) == pytest.approx(repeated.apply(timid), abs=1e-3)


def test_few_rows_never_give_certainty_and_a_useless_model_gives_the_shares():
    sure, labels = np.eye(3)[[0, 0, 1, 1]], np.array([0, 0, 1, 1], np.int8)
    assert 0.6 < fit_calibration(sure, labels).apply(sure).max() < 0.9
    assert fit_calibration(sure[:0], labels[:0]).apply(sure) == pytest.approx(1 / 3)
    flat, labels = np.full((1_000, 2), 0.5), (np.arange(1_000) < 100).astype(np.int8)
    assert fit_calibration(flat, labels).apply(flat)[0] == pytest.approx([0.9, 0.1], abs=0.005)
