"""Whether two groups' shares differ. Results have a line for each pair of groups."""

from typing import NamedTuple

import numpy as np
from scipy import special

from sentikappa.core.arrays import Floats, Mask, Rows
from sentikappa.core.dependence import Clusters, Dependence
from sentikappa.core.shares import Grouping, GroupShares, Interval, Z, row_variance


class ShareDifferences(NamedTuple):
    values: Floats
    interval: Interval
    p_values: Floats
    """Two-sided, and not adjusted. NaN where one of the groups is not measured."""


def compare_shares(shares: GroupShares, first: Rows, second: Rows) -> ShareDifferences:
    """The first groups' shares minus the second's, with Newcombe's score interval.

    The rows always count as a sample here, or every wobble of a fully labelled file would be real.
    """
    of_rows = shares.wider_variances
    opposed = np.zeros((len(first), shares.values.shape[1]))
    for rivals, parts in ((shares.rival_labels, of_rows), (shares.rival_errors, shares.variances)):
        if rivals is not None:
            opposed += 2 * rivals.opposition(first, second) * np.sqrt(parts[first] * parts[second])

    variances = shares.variances + of_rows
    rows_freedom = np.maximum(shares.effective_counts - 1, 1)
    noise = shares.variances**2 / shares.freedom + of_rows**2 / rows_freedom
    apart = variances[first] + variances[second]
    freedom = apart**2 / (noise[first] + noise[second])  # Welch and Satterthwaite's.
    stretch = np.sqrt(1 + opposed / apart)

    (least, most), (low, high) = shares.extremes, shares.interval("wider")
    below, above = least - low, high - most
    smallest, largest = least[first] - most[second], most[first] - least[second]
    down = stretch * np.hypot(below[first], above[second])
    up = stretch * np.hypot(above[first], below[second])
    # Either error alone is too small for a rare label in a small group.
    error = np.maximum(stretch * np.sqrt(apart), np.where(smallest > 0, down, up) / Z)
    gap = np.maximum(smallest, -largest).clip(0)
    blank = ((least == 0) & (most == 1)) | ~shares.measured[:, None]
    return ShareDifferences(
        shares.values[first] - shares.values[second],
        Interval((smallest - down).clip(-1), (largest + up).clip(max=1)),
        np.where(blank[first] | blank[second], np.nan, 2 * special.stdtr(freedom, -gap / error)),
    )


def compare_counts(
    marks: Mask, grouping: Grouping, copies: Rows, first: Rows, second: Rows
) -> ShareDifferences:
    """`compare_shares` for what is counted on all rows: `marks` has a column for each thing."""
    every = np.ones(len(marks), bool)
    row_counts = grouping.sums(every)
    values = grouping.sums(every, marks) / row_counts
    clusters, effective_counts = Clusters(copies, *grouping), np.empty_like(values)
    for column in range(marks.shape[1]):  # One at a time, to save memory.
        shares = values[:, [column]]
        residuals = marks[clusters.rows, column, None] - shares[grouping.groups[clusters.rows]]
        dependence = Dependence(clusters, residuals, every[clusters.rows], row_counts)
        design_effects = dependence.design_effects(row_variance(shares, row_counts))
        effective_counts[:, [column]] = row_counts / design_effects
    exact, none = Interval(values, values), np.zeros_like(row_counts)
    counted = GroupShares(
        row_counts=row_counts,
        effective_counts=effective_counts,
        sampled_counts=row_counts,
        skipped_counts=none,
        unreached_counts=none,
        values=values,
        extremes=exact,
        of_dataset=exact,
        without_model=exact,
        variances=none,
        freedom=none + 1,
        error_variances=none,
        rival_labels=None,
        rival_errors=None,
    )
    return compare_shares(counted, first, second)
