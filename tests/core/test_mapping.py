import numpy as np
import pytest

from sentikappa.core.mapping import to_labels, zero_share
from sentikappa.core.polarity import grouping
from sentikappa.core.scale import Scale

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
    ("labels", "grouped"),
    [
        ("0,1", "negative = 0; positive = 1"),
        ("1,2,3,4", "negative = 1, 2; positive = 3, 4"),
        ("1,2,3,4,5", "negative = 1, 2; neutral = 3; positive = 4, 5"),
        ("-1,0,1,2", "negative = -1; neutral = 0; positive = 1, 2"),
        ("neutral,good,very good", "neutral = neutral; positive = good, very good"),
        ("bad,ok,good,great", "negative = bad; neutral = ok; positive = good, great"),
        ("1,0,-1", "negative = 1; neutral = 0; positive = -1"),
        ("meh,good,wow", "negative = meh; neutral = good; positive = wow"),
    ],
)
def test_a_scale_collapses_by_meaning_where_it_has_one_and_else_by_position(labels, grouped):
    assert grouping(Scale(tuple(labels.split(",")))) == grouped
