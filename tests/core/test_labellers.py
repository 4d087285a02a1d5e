from collections import Counter
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from sentikappa.core.labellers import MOST_PAIRS, labeller_agreement, match_labels
from sentikappa.core.scale import Scale
from sentikappa.core.snapshot import LabelRecords

FIVE = Scale(tuple("12345"))
grids = arrays(
    np.int8,
    st.tuples(st.integers(2, 4), st.integers(1, 25)),
    elements=st.integers(-1, 4),
    fill=st.nothing(),
)
"""A label for each labeller and row, -1 where it is missing."""


def records(grid, names=None):
    given_by, rows = np.nonzero(grid >= 0)
    names = names or tuple(f"labeller {n}" for n in range(len(grid)))
    return LabelRecords(names, rows, given_by, grid[given_by, rows].astype(np.int8))


def reference(grid, level):
    data = np.where(grid < 0, np.nan, grid)
    return krippendorff.alpha(data, value_domain=range(5), level_of_measurement=level)


def noisy(truth, labeller_count, random):
    errors = random.choice([-1, 0, 1], (labeller_count, len(truth)), p=[0.2, 0.6, 0.2])
    return np.where(random.random(errors.shape) < 0.2, -1, np.clip(truth + errors, 0, 4))


@settings(max_examples=40)
@given(grids)
def test_alpha_and_each_pairs_kappa_match_the_reference_packages(grid):
    shared = grid[:, (grid >= 0).sum(0) > 1]
    assume(len(set(shared[shared >= 0])) > 1)
    found = labeller_agreement(records(grid), FIVE)
    assert found.alpha.value == pytest.approx(reference(grid, "ordinal"))
    assert found.nominal_alpha.value == pytest.approx(reference(grid, "nominal"))
    assert found.row_count == shared.shape[1]

    pairs = [(a, b) for a, b in combinations(grid, 2) if ((a >= 0) & (b >= 0)).any()]
    for pair, (a, b) in zip(found.pairs, pairs, strict=True):
        a, b = a[both := (a >= 0) & (b >= 0)], b[both]
        assert (pair.row_count, pair.accuracy.value) == (len(a), pytest.approx((a == b).mean()))
        if len(a) < 5:
            assert pair.kappa.value is pair.weighted_kappa.value is None
        elif len({*a, *b}) > 1:
            weighted = cohen_kappa_score(a, b, labels=range(5), weights="linear")
            assert pair.kappa.value == pytest.approx(cohen_kappa_score(a, b))
            assert pair.weighted_kappa.value == pytest.approx(weighted)


def test_the_interval_is_that_of_a_plain_bootstrap_over_rows():
    random = np.random.default_rng(0)
    grid = noisy(random.integers(5, size=300), 3, random)
    alpha = labeller_agreement(records(grid), FIVE).alpha
    replicates = [reference(grid[:, random.integers(300, size=300)], "ordinal") for _ in range(600)]
    expected = np.quantile(replicates, [0.025, 0.975])
    assert [alpha.low, alpha.high] == pytest.approx(expected, abs=0.008)


@pytest.mark.parametrize("equal", [0, 9, 12])
def test_the_share_of_equal_labels_has_wilsons_interval(equal):
    first = np.arange(12) % 5
    second = np.where(np.arange(12) < equal, first, (first + 1) % 5)
    found = match_labels(first, second, FIVE).accuracy
    expected = binomtest(equal, 12).proportion_ci(method="wilson")
    assert [found.value, found.low, found.high] == pytest.approx([equal / 12, *expected])


def test_final_settles_rows_but_is_no_part_of_the_agreement():
    grid = np.array([[0, 1, 2, 2, -1], [0, 2, 1, 2, 3], [-1, 4, -1, -1, 0]])
    given = records(grid, ("a", "b", "final"))
    found = labeller_agreement(given, FIVE)
    assert (found.labellers, found.row_count, found.disputed_count) == (["a", "b"], 4, 1)
    assert found.alpha.value == pytest.approx(reference(grid[:2], "ordinal"))
    assert given.disputed().tolist() == [2]
    assert given.settled(np.array([4, 1, 0, 9])).tolist() == [0, 4, 0, -1]
    assert labeller_agreement(records(grid[1:], ("b", "final")), FIVE) is None


def test_what_is_undefined_says_why():
    same = labeller_agreement(records(np.full((2, 9), 3)), FIVE)
    assert same.alpha.value is None and "one label" in same.alpha.reason
    grid = np.array([[0, 1, 2, 2], [0, 2, 1, 2]])
    unordered = labeller_agreement(records(grid), Scale(FIVE.labels, ordered=False))
    assert unordered.alpha.value is unordered.pairs[0].weighted_kappa.value is None
    assert unordered.nominal_alpha.value == pytest.approx(reference(grid, "nominal"))


def test_of_a_crowd_the_pairs_that_share_most_are_listed():
    grid = np.random.default_rng(0).integers(5, size=(16, 12))
    grid[0, 1:] = -1
    pairs = labeller_agreement(records(grid), FIVE).pairs
    assert len(pairs) == MOST_PAIRS and {pair.row_count for pair in pairs} == {12}


@given(grids)
def test_a_rows_label_is_a_most_frequent_one_whatever_other_rows_are_read(grid):
    given, rows = records(grid), np.arange(grid.shape[1])
    for row, label in zip(rows, given.settled(rows), strict=True):
        votes = Counter(x for x in grid[:, row] if x >= 0)
        assert votes[label] == max(votes.values()) if votes else label == -1
        assert given.take(given.rows == row).settled(rows)[row] == label


def test_ties_favour_no_label_and_no_labeller():
    labels = records(np.repeat([[0], [3]], 4000, axis=1)).settled(np.arange(4000))
    assert (labels == 3).mean() == pytest.approx(0.5, abs=0.03)
