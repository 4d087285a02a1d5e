"""How many more labels would narrow the intervals of shares to a margin."""

import numpy as np

from sentikappa.core.arrays import Floats
from sentikappa.core.shares import Grouping, GroupShares, Population, Z, ratio


def labels_needed(
    shares: GroupShares,
    inclusion: Floats,
    grouping: Grouping,
    margin: float,
    population: Population,
) -> Floats:
    """For each group, how many more random labels would bring every label's interval to ±`margin`.

    It takes the model to stay as good as it is, and skips as frequent. NaN where even labelling
    every row would not do.
    """
    rows, (low, high) = shares.row_counts, shares.interval(population)
    for_skips = shares.extremes.high - shares.extremes.low - shares.unreached_counts / rows
    allowed = ((margin - for_skips.clip(0) / 2).clip(0) / Z) ** 2
    if population == "wider":
        allowed -= shares.wider_variances
    # With one π for a group's open rows, the variance is (1/π − 1) times this. Even a label
    # that is never seen has an interval, which the lower limit stands for.
    unit = shares.error_variances.clip(margin / 2) * grouping.sums(inclusion < 1) / rows**2
    wanted = ratio(unit, unit + allowed.clip(0), 1).max(1)
    shortfall = (wanted[grouping.groups] - inclusion).clip(0)
    needed = np.ceil(grouping.sums(inclusion < 1, shortfall[:, None])).clip(1)
    needed[(allowed <= 0).any(1)] = np.nan
    needed[(high - low).max(1) <= 2 * margin] = 0
    return np.asarray(needed)
