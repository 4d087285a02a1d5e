"""The cut points on a score that agree best with some labels."""

from typing import Literal, TypeAlias

import numpy as np

from sentikappa.core.arrays import Counts, Floats, Rows

CutMetric: TypeAlias = Literal["kappa", "weighted_kappa", "quadratic_kappa"]

_POWERS: dict[CutMetric, int] = {"kappa": 0, "weighted_kappa": 1, "quadratic_kappa": 2}


def best_cuts(scores: Floats, counts: Counts, metric: CutMetric) -> Floats:
    """Ascending cuts, one fewer than labels; `cuts.searchsorted(score)` is a score's label.

    `scores` are distinct and ascending, and `counts[i, j]` rows have score i and label j. A label
    that no row has is never given. The result is the exact optimum: κ = 1 − O/E, and both the
    observed and the expected disagreement are sums over the rows, so the ratio falls to its least
    by minimising O − (last ratio)·E a few times (Dinkelbach, 1967).
    """
    sizes = counts.sum(0)
    seen = np.flatnonzero(sizes)
    distances = np.abs(np.arange(len(sizes))[:, None] - seen)
    weights = np.where(distances > 0, distances.astype(np.float64) ** _POWERS[metric], 0)
    below = np.vstack([np.zeros_like(sizes), counts.cumsum(0)])
    # Row j, column i: the disagreement if the i lowest scores were all given label `seen[j]`.
    observed = (below @ weights).T
    chance = sizes @ weights / sizes.sum()
    expected = np.outer(chance, below.sum(1))

    # One label for all has κ = 0, and stays if the scores can do no better.
    ends, ratio = np.where(np.arange(len(seen)) < chance.argmin(), 0, len(scores)), 1.0
    while len(seen) > 1:
        tried = _cheapest_ends(observed - ratio * expected)
        lower = _total(observed, tried) / _total(expected, tried)
        if lower > ratio - 1e-12:
            break
        ends, ratio = tried, lower

    all_ends = np.zeros(len(sizes), np.intp)
    all_ends[seen] = ends
    between = np.concatenate([[-np.inf], (scores[:-1] + scores[1:]) / 2, [np.inf]])
    # Halfway between two neighbouring floats can round up to the higher one.
    between[1:-1] = np.where(between[1:-1] < scores[1:], between[1:-1], scores[:-1])
    cuts: Floats = between[np.maximum.accumulate(all_ends)[:-1]]
    return cuts


def _cheapest_ends(costs: Floats) -> Rows:
    """Where each label's run of scores ends, given cumulative costs by label."""
    least, choices = costs[0], []
    for cost in costs[1:]:
        choices.append(least - cost)
        least = np.minimum.accumulate(choices[-1]) + cost
    ends = [costs.shape[1] - 1]
    for choice in reversed(choices):
        ends.append(int(choice[: ends[-1] + 1].argmin()))
    return np.array(ends[::-1])


def _total(cumulative: Floats, ends: Rows) -> float:
    labels, starts = np.arange(len(ends)), np.concatenate([[0], ends[:-1]])
    return float((cumulative[labels, ends] - cumulative[labels, starts]).sum())
