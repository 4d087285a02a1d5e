"""How much less rows say than their number, where some of them are copies of one text.

The rows of a text and of its copies are one cluster. Their labels go together, which makes a
group's mean vary more than independent rows would: by the design effect (Kish 1965). Arrays of
results have a line for each group and a column for each label.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Floats, Mask, Rows

_PRIOR_PAIRS = 5
"""A correlation starts at its worst, with the weight of this many pairs of labels."""
_WORTH_OF_A_GUESS = 5
"""In labels of the same cluster."""
_TOGETHER = 0.2
"""Of the way from a copy's own chance of being sampled to certainty."""


class Clusters:
    """The rows that have a copy, in cells: one for each cluster and group.

    Args:
        copies: Each row's cluster.
        groups: Each row's group, or −1 for none.
        size: How many groups there are.
    """

    def __init__(self, copies: Rows, groups: Rows, size: int) -> None:
        grouped = np.flatnonzero(groups >= 0)
        clusters = copies[grouped]
        self.rows = grouped[np.bincount(clusters)[clusters] > 1]
        self.size = size
        cells, self.cell_of_row = np.unique(
            copies[self.rows] * size + groups[self.rows], return_inverse=True
        )
        self._cluster_of_cell, self._group_of_cell = np.divmod(cells, size)
        self.row_counts = np.bincount(self.cell_of_row).astype(np.float64)[:, None]

    def by_cell(self, values: Floats | Mask) -> Floats:
        """The sums of `values`, which has a line for each of `rows`."""
        return column_sums(self.cell_of_row, values, len(self.row_counts))

    def by_group(self, values: Floats) -> Floats:
        """The sums of `values`, which has a line for each cell."""
        return column_sums(self._group_of_cell, values, self.size)

    def meetings(self, first: Rows, second: Rows) -> tuple[Rows, Rows, Rows]:
        """Wherever a cluster is in both groups of a pair: the pair's place, and the two cells."""
        numbers = np.arange(1, len(self.row_counts) + 1)
        shape = self._cluster_of_cell.max(initial=0) + 1, self.size
        cells = sparse.csc_array((numbers, (self._cluster_of_cell, self._group_of_cell)), shape)
        a, b = cells[:, first], cells[:, second]
        in_first, in_second = a.multiply(b > 0).tocoo(), b.multiply(a > 0).tocoo()
        return in_first.col, in_first.data - 1, in_second.data - 1


@dataclass(frozen=True, eq=False)
class Dependence:
    """How some values of the rows go together within clusters."""

    clusters: Clusters
    residuals: Floats
    """For each of the clusters' rows, its value less its group's mean. A guess unless `known`."""
    known: Mask
    group_sizes: Floats
    """All rows of each group, with a copy or not."""

    def design_effects(self, variances: Floats) -> Floats:
        """By what factor copies raise the variance of each group's mean, given that of one row."""
        clusters, (counts, sums, squares) = self.clusters, self._known_by_cell
        # Each further label in a cluster is evidence, so hundreds of "no comment" with all kinds
        # of label are soon seen to be independent.
        repeats = (counts - 1).clip(0).sum()
        correlation = _shrunk_correlation(
            (sums**2 - squares).sum(0), ((counts - 1) * squares).sum(0), repeats, 1
        )
        pairs = clusters.by_group(clusters.row_counts * (clusters.row_counts - 1))
        # Kish's formula is steady with few clusters, but too small where the large ones have a
        # rare label. The sandwich estimator is the other way round.
        residuals = self._residuals_guessed_from_copies
        products = clusters.by_cell(residuals) ** 2 - clusters.by_cell(residuals**2)
        sandwich = clusters.by_group(products) / variances.clip(1e-12)
        sizes = self.group_sizes.clip(1)
        return np.asarray((1 + np.maximum(correlation * pairs, sandwich) / sizes).clip(1, sizes))

    def opposition(self, first: Rows, second: Rows) -> Floats:
        """For pairs of groups, how strongly their means move against each other, from 0 to 1.

        A text that praises one rival tends to blame the other, so their difference varies more.
        """
        pairs, a, b = self.clusters.meetings(first, second)
        counts, sums, squares = self._known_by_cell

        def by_pair(values: Floats | Mask) -> Floats:
            return column_sums(pairs, values, len(first))

        correlation = _shrunk_correlation(
            by_pair(sums[a] * sums[b]),
            by_pair(squares[a] * counts[b] + counts[a] * squares[b]) / 2,
            by_pair(counts[a] * counts[b] > 0),
            -1,
        )
        meetings = by_pair(self.clusters.row_counts[a] * self.clusters.row_counts[b])
        sizes = np.sqrt(self.group_sizes[first] * self.group_sizes[second]).clip(1)
        return np.asarray((-correlation * meetings / sizes).clip(0, 1))

    @property
    def _residuals_guessed_from_copies(self) -> Floats:
        """A model's error on one text would count once for each of its unlabelled copies, so the
        guess gives way to their labelled ones."""
        counts, sums, _ = (x[self.clusters.cell_of_row] for x in self._known_by_cell)
        guesses = (sums + _WORTH_OF_A_GUESS * self.residuals) / (counts + _WORTH_OF_A_GUESS)
        return np.where(self.known[:, None], self.residuals, guesses)

    @cached_property
    def _known_by_cell(self) -> tuple[Floats, Floats, Floats]:
        """How many residuals are known, their sums, and the sums of their squares."""
        known, by_cell = self.known[:, None], self.clusters.by_cell
        return by_cell(known), by_cell(known * self.residuals), by_cell(known * self.residuals**2)


def drawn_together(copies: Rows, inclusion: Floats, sampled: Mask) -> bool:
    """Whether sampled rows have their copies in the sample far more often than chance gives.

    Batches draw rows one by one. A file may have been labelled text by text instead.
    """
    open_rows = (inclusion > 0) & (inclusion < 1)
    clusters, chances, drawn = copies[open_rows], inclusion[open_rows], sampled[open_rows]
    others = np.bincount(clusters)[clusters] - 1
    rows = drawn & (others > 0)
    if not rows.any():
        return False
    seen, expected = (
        ((np.bincount(clusters, x)[clusters] - x)[rows] / others[rows]).mean()
        for x in (drawn, chances)
    )
    return bool(seen - expected > _TOGETHER * (1 - expected))


def column_sums(places: Rows, values: Floats | Mask, size: int) -> Floats:
    """For each place from 0 to `size`, the sums of the lines of `values` that have it."""
    sums = [np.bincount(places, column, size) for column in values.T]
    return np.column_stack(sums).astype(np.float64)


def _shrunk_correlation(
    products: Floats, squares: Floats, pair_counts: Floats, worst: int
) -> Floats:
    seen = np.where(squares > 0, products / np.where(squares > 0, squares, 1), worst)
    return np.asarray((pair_counts * seen + _PRIOR_PAIRS * worst) / (pair_counts + _PRIOR_PAIRS))
