"""Whether the labelled rows can speak for the others, and with what weight where they cannot."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from sentikappa.core.arrays import Floats, Mask, Rows
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Grouping
from sentikappa.pipelines.shares.groupings import NamedGrouping

_UNLIKELY = 0.001
_FEWEST_EXPECTED = 5
_PARTS = 10
_CLEAR_CUT = 20
"""A likelihood ratio statistic that chance seldom reaches, even at the best of many cuts."""


def weighted_by_group(
    sample: Sample, groupings: Sequence[NamedGrouping], copies: Rows | None
) -> tuple[Sample, list[str]]:
    """Takes a file's labels as drawn within each group, where they are too uneven for one draw.

    A file may have 100 labels for each brand, or a new month with none.

    Returns:
        The sample with each such group's own chance, and the columns that needed it.
    """
    spreads = [(x.columns[0], x.grouping) for x in groupings if len(x.columns) == 1]
    # Short periods are too small to show a gap one by one.
    spreads += [
        (x.columns[0], Grouping(_PARTS * x.grouping.groups // x.grouping.size, _PARTS))
        for x in groupings
        if x.timed and len(x.columns) == 1 and x.grouping.size > _PARTS
    ]
    columns = []
    for column, grouping in sorted(spreads, key=lambda x: _evenness(sample, x[1], copies)):
        if _evenness(sample, grouping, copies) < _UNLIKELY / len(spreads):
            sample = _with_seen_chances(sample, grouping.groups)
            columns.append(column)
    return sample, list(dict.fromkeys(columns))


def is_uneven_over_file(sample: Sample, copies: Rows | None) -> bool:
    """Whether the sampled rows bunch up. They may only have been sorted to the top."""
    count = len(sample.probabilities)
    parts = Grouping(_PARTS * np.arange(count) // count, _PARTS)
    return _evenness(sample, parts, copies) < _UNLIKELY


def is_unlike_the_rest(sample: Sample, probabilities: Floats, copies: Rows | None) -> bool:
    """Whether a model guesses otherwise of the sampled rows, by more than chance allows."""
    sureness = probabilities.max(1)
    guesses = 2 * probabilities.argmax(1) + (sureness > np.median(sureness))
    return _evenness(sample, Grouping(guesses, 2 * probabilities.shape[1]), copies) < _UNLIKELY / 10


def without_rows(
    sample: Sample, rows: Mask, labelled: Mask, groupings: Sequence[NamedGrouping]
) -> Sample:
    """The sample in which these rows count only for themselves, with their label if they have one.

    The other sampled rows speak for the rest. Where none is left, nothing does. So if the rows
    took one month's sample with them, another month's does not stand in for it.
    """
    chances = np.where(rows, labelled, sample.probabilities)
    apart = Sample(np.where(rows, 0, sample.numbers), chances)
    columns = [x.grouping.groups for x in groupings if len(x.columns) == 1]
    orders = np.stack([sample.probabilities, *columns, np.arange(len(rows))])
    drawn = sample.included & (sample.probabilities < 1)
    return _with_seen_chances(apart, _strata(orders, drawn, rows))


def _strata(orders: Floats, drawn: Mask, lost: Mask) -> Rows:
    """Numbers the parts of the dataset that lost clearly different shares of their drawn rows.

    Each of `orders` sorts the rows in one way. A part is cut in two along the first that shows such
    a difference, until none does.
    """
    strata, parts, count = np.zeros(len(drawn), np.intp), [np.arange(len(drawn))], 0
    while parts:
        part = parts.pop()
        cuts = (_before_cut(order[part], drawn[part], lost[part]) for order in orders)
        if (before := next((x for x in cuts if x is not None), None)) is None:
            strata[part], count = count, count + 1
        else:
            parts += [part[before], part[~before]]
    return strata


def _before_cut(values: Floats, drawn: Mask, lost: Mask) -> Mask | None:
    """The rows below the value that best parts the lost from the other drawn rows, if one does."""
    levels, places = np.unique(values[drawn], return_inverse=True)
    if len(levels) < 2:
        return None
    counts = np.stack([np.bincount(places, lost[drawn]), np.bincount(places, ~lost[drawn])], 1)
    below, total = counts.cumsum(0)[:-1], counts.sum(0)
    gains = _log_likelihood(below) + _log_likelihood(total - below) - _log_likelihood(total)
    best = int(gains.argmax())
    if 2 * gains[best] < _CLEAR_CUT:
        return None
    # The rows between two drawn ones go to the side that still has a sample.
    lost_below = below[best, 0] / below[best].sum() > total[0] / total.sum()
    return np.asarray(values <= levels[best] if lost_below else values < levels[best + 1])


def _log_likelihood(counts: Floats) -> Floats:
    """Of the counts along the last axis, under their own shares."""
    return np.asarray(special.xlogy(counts, counts / counts.sum(-1, keepdims=True)).sum(-1))


def _with_seen_chances(sample: Sample, groups: Rows) -> Sample:
    """Within each group and earlier chance, π becomes the share of the rows that were sampled."""
    included = sample.included
    levels, earlier = np.unique(sample.probabilities, return_inverse=True)
    strata = np.unique((groups + 1) * len(levels) + earlier, return_inverse=True)[1]
    chances = (np.bincount(strata, included) / np.bincount(strata))[strata]
    return Sample(np.where(included, 0.0, 1.0), chances)


def _evenness(sample: Sample, grouping: Grouping, copies: Rows | None) -> float:
    """The p-value of the groups' sampled counts, given their rows' chances (Pearson's χ²).

    `copies` are given if the sample took them together, which makes the counts vary more.
    """
    chances, every = sample.probabilities[:, None], np.ones(len(sample.probabilities), bool)
    surplus = grouping.sums(every, sample.included[:, None] - chances)
    together = 1 if copies is None else np.bincount(copies)[copies, None]
    variances = grouping.sums(every, chances * (1 - chances) * together)
    if not (large := variances >= _FEWEST_EXPECTED).any():
        return 1
    return float(special.chdtrc(large.sum(), (surplus[large] ** 2 / variances[large]).sum()))
