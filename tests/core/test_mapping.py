import numpy as np
import pytest

from app.core.mapping import to_labels, zero_share
from app.core.scale import Scale

SCORES = np.array([-1, -0.5, -0.02, 0, 0.02, 0.2, 0.6, 1, np.nan])
POLARITIES = np.array([-1, -1, 0, 0, 0, 1, 1, 1, np.nan])


def scale(size):
    return Scale(tuple(map(str, range(size))))


@pytest.mark.parametrize(
    ("size", "labels", "mapping"),
    [
        (2, [0, 0, 0, 0, 1, 1, 1, 1, -1], "sign"),
        (3, [0, 0, 1, 1, 1, 2, 2, 2, -1], "polarity"),
        (4, [0, 1, 1, 2, 2, 2, 3, 3, -1], "equal_bands"),
        (5, [0, 1, 2, 2, 2, 3, 4, 4, -1], "equal_bands"),
    ],
)
def test_scores_become_labels(size, labels, mapping):
    found, used = to_labels(POLARITIES, SCORES, scale(size))
    assert (found.tolist(), used) == (labels, mapping)


@pytest.mark.parametrize(("size", "labels"), [(2, [0, 0, 1]), (4, [0, 1, 3]), (5, [0, 2, 4])])
def test_without_scores_neutral_is_the_middle_label_or_the_one_below(size, labels):
    assert to_labels(np.array([-1.0, 0, 1]), np.full(3, np.nan), scale(size))[0].tolist() == labels


def test_the_share_of_zeros_is_of_the_answered_rows():
    assert zero_share(POLARITIES, SCORES) == 1 / 8


@pytest.mark.parametrize(
    ("size", "words", "landing"),
    [
        (2, ("negative", "positive"), [0, 1]),
        (4, ("negative", "positive"), [0, 0, 1, 1]),
        (5, ("negative", "neutral", "positive"), [0, 0, 1, 2, 2]),
    ],
)
def test_a_scale_collapses_to_polarities(size, words, landing):
    collapsed, found = scale(size).polarities()
    assert (collapsed.labels, found.tolist()) == (words, landing)
