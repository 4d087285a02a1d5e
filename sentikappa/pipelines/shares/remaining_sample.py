"""What is left of a sample once a stored model has learnt from some of it.

The rest is a random sample only where chance chose what the model learnt. It may have learnt one
month, one brand, or all but one label.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.dependence import column_sums
from sentikappa.core.sampling import Sample
from sentikappa.pipelines.shares.groupings import NamedGrouping
from sentikappa.pipelines.shares.sample_checks import UNLIKELY, with_seen_chances

_CLEAR_CUT = 20
"""A likelihood ratio statistic that chance seldom reaches, even at the best of many cuts."""


class RemainingSample(NamedTuple):
    sample: Sample
    was_picked: bool
    """Whether some of it was given up, since its labels are unlike the learnt ones."""


def remaining_sample(
    sample: Sample,
    rows: Corpus,
    learnt: Mask,
    groupings: Sequence[NamedGrouping],
    other_orders: Callable[[], Iterable[Floats]],
    may_be_picked: bool,
) -> RemainingSample:
    """The sample in which the learnt rows count only for themselves, if they have a label.

    The other sampled rows speak for the rest. Where none is left, nothing does. So if the model
    took one month's sample with it, another month's does not stand in for that.
    """
    labelled = rows.labels != UNANSWERED
    drawn = sample.included & (sample.probabilities < 1)
    orders = [sample.probabilities, *(x.grouping.groups for x in groupings if len(x.columns) == 1)]
    took_sample = _took_sampled_texts(sample, rows.groups, learnt)
    if took_sample and (drawn & ~learnt).any():
        orders += other_orders()
    strata = _strata(np.stack([*orders, np.arange(len(rows))]), drawn, learnt)
    picked = np.zeros(len(rows), bool)
    if took_sample and may_be_picked:
        seen = np.flatnonzero(drawn & labelled)
        seen = seen[np.unique(rows.groups[seen], return_index=True)[1]]  # Each text once.
        for stratum in np.unique(strata[seen]):
            own = seen[strata[seen] == stratum]
            if _labels_differ(rows.labels[own], learnt[own], sample.probabilities[own]):
                picked |= (strata == stratum) & (sample.probabilities < 1)
    alone = learnt | picked
    apart = Sample(
        np.where(alone, 0, sample.numbers), np.where(alone, labelled, sample.probabilities)
    )
    return RemainingSample(with_seen_chances(apart, strata), bool(picked.any()))


def _took_sampled_texts(sample: Sample, copies: Rows, learnt: Mask) -> bool:
    """Whether the learnt texts are in the sample more often than chance gives.

    If not, the model only knows some texts from elsewhere, and the sample of the others is whole.
    """
    rows = learnt & (sample.probabilities < 1)
    texts = np.unique(copies[rows], return_inverse=True)[1]
    chances = -np.expm1(np.bincount(texts, np.log1p(-sample.probabilities[rows])))
    surplus = np.count_nonzero(np.bincount(texts, sample.included[rows])) - chances.sum()
    return bool(surplus > -special.ndtri(UNLIKELY) * np.sqrt(chances @ (1 - chances)))


def _labels_differ(labels: Labels, lost: Mask, chances: Floats) -> bool:
    """Between the lost rows and the others that had the same chance (Mantel and Haenszel 1959)."""
    levels = np.unique(chances, return_inverse=True)[1]
    truths = labels[:, None] == np.unique(labels)
    sizes, lost_counts = np.bincount(levels)[:, None], np.bincount(levels, lost)[:, None]
    shares = column_sums(levels, truths, len(sizes)) / sizes
    surplus = truths[lost].sum(0) - (lost_counts * shares).sum(0)
    weights = lost_counts * (sizes - lost_counts) / (sizes - 1).clip(1)
    errors = np.sqrt((weights * shares * (1 - shares)).sum(0))
    # Half a row corrects for continuity.
    return bool((abs(surplus) - 0.5 > -special.ndtri(UNLIKELY / 2 / len(errors)) * errors).any())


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
