"""Each label's share of some rows, from a random sample of labels and a model's probabilities.

The share is the model's mean probability plus its mean error on the sample: the difference
estimator (Särndal, Swensson and Wretman 1992). A good model narrows the interval, and a bad one
does not bias it. Arrays of results have a line for each group and a column for each label.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy import special

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.intervals import SIGNIFICANCE

Population: TypeAlias = Literal["dataset", "wider"]

_Z = float(special.ndtri(1 - SIGNIFICANCE / 2))


@dataclass(frozen=True, eq=False)
class Evidence:
    """What is known of each row."""

    labels: Labels
    inclusion: Floats
    """π, the row's chance of being in the sample."""
    sampled: Mask
    """A sampled row without a label was skipped."""
    probabilities: Floats
    """By label, from a model that did not see the row's own label."""


class Grouping(NamedTuple):
    groups: Rows
    """Each row's group, from 0, or −1 for none. No group is empty."""
    size: int
    """How many groups there are."""

    def sums(self, rows: Mask, values: Floats | Mask | None = None) -> Floats:
        """For each group, how many of these rows it has, or the sums of their values' columns."""
        rows = rows & (self.groups >= 0)
        groups = self.groups[rows]
        columns = [None] if values is None else values[rows].T
        sums = [np.bincount(groups, column, self.size) for column in columns]
        return np.column_stack(sums).astype(np.float64)


class Interval(NamedTuple):
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class GroupShares:
    row_counts: Floats
    sampled_counts: Floats
    """Sampled rows that have a label."""
    skipped_counts: Floats
    unreached_counts: Floats
    """Other rows that could have any label, since no sample speaks for them."""
    values: Floats
    extremes: Interval
    """The values if no skipped or unreached row has the label, and if all of them do."""
    of_dataset: Interval
    variances: Floats
    freedom: Floats
    """The degrees of freedom of `variances`."""
    error_variances: Floats
    """Of the model's error on one row."""

    def interval(self, population: Population) -> Interval:
        """`wider` adds the uncertainty of the rows being a sample themselves."""
        if population == "dataset":
            return self.of_dataset
        return _widened(self.extremes, self.of_dataset, self.row_counts)

    def worth(self, population: Population) -> Floats:
        """For each group, how many plain random labels would give intervals as narrow."""
        sampled, rows = self.sampled_counts, self.row_counts
        plain = _wilson(self.values, _ratio(sampled, 1 - sampled / rows, np.inf))
        if population == "wider":
            plain = _widened(Interval(self.values, self.values), plain, rows)
        widths = [
            np.mean(x.high - x.low, 1, keepdims=True) for x in (plain, self.interval(population))
        ]
        return np.minimum(sampled * _ratio(widths[0], widths[1], 1) ** 2, rows)


class ShareDifferences(NamedTuple):
    values: Floats
    interval: Interval
    p_values: Floats
    """Two-sided, and not adjusted. NaN where nothing is known of one of the groups."""


def estimate_shares(evidence: Evidence, grouping: Grouping) -> GroupShares:
    """Combines, by size, the rows that are counted, estimated from the sample, and unknown."""
    labelled, inclusion = evidence.labels != UNANSWERED, evidence.inclusion
    truths = evidence.labels[:, None] == np.arange(evidence.probabilities.shape[1])
    guesses = np.where(labelled[:, None], truths, evidence.probabilities)
    total, groups = grouping.sums, grouping.groups

    left_to_chance = (inclusion > 0) & (inclusion < 1)
    has_gaps = total(left_to_chance & ~labelled) > 0
    # It takes two labels for a sample to show its own spread.
    has_sample = total(left_to_chance & evidence.sampled & labelled) >= 2
    estimated = left_to_chance & (has_gaps & has_sample)[groups, 0]
    counted = labelled & ~(left_to_chance & has_gaps[groups, 0])
    unknown = ~estimated & ~counted
    part = _estimate_part(evidence, truths, estimated, grouping)

    row_counts, part_sizes = total(groups >= 0), total(estimated)
    fewest, unlabelled = total(estimated, truths), total(estimated & ~labelled)
    known = total(counted, truths) + fewest

    def among_unlabelled(shares: Floats) -> Floats:
        """No share may contradict the labels in hand."""
        return np.clip(part_sizes * shares - fewest, 0, unlabelled)

    def whole(part: Interval) -> Interval:
        low = (known + among_unlabelled(part.low)) / row_counts
        high = (known + among_unlabelled(part.high) + total(unknown)) / row_counts
        return Interval(np.minimum(low, values), np.maximum(high, values))

    likely = among_unlabelled(part.values)
    likely *= _ratio(unlabelled, likely.sum(1, keepdims=True), 0)
    values = ((known + likely + total(unknown, guesses)) / row_counts).clip(0, 1)
    skipped = evidence.sampled & ~labelled
    return GroupShares(
        row_counts=row_counts,
        sampled_counts=total(evidence.sampled & labelled),
        skipped_counts=total(skipped),
        unreached_counts=total(unknown & ~skipped),
        values=values,
        extremes=whole(part.extremes),
        of_dataset=whole(part.interval),
        variances=part.variances * (part_sizes / row_counts) ** 2,
        freedom=np.maximum(total(estimated & evidence.sampled) - 1, 1),
        error_variances=part.error_variances,
    )


def compare_shares(shares: GroupShares, first: Rows, second: Rows) -> ShareDifferences:
    """The first groups' shares minus the second's, with Newcombe's score interval.

    The rows always count as a sample here, or every wobble of a fully labelled file would be real.
    """
    (least, most), (low, high) = shares.extremes, shares.interval("wider")
    below, above = least - low, high - most
    smallest, largest = least[first] - most[second], most[first] - least[second]
    down, up = np.hypot(below[first], above[second]), np.hypot(above[first], below[second])

    of_rows = _row_variance(shares.values, shares.row_counts) / shares.row_counts
    variances = shares.variances + of_rows
    noise = shares.variances**2 / shares.freedom + of_rows**2 / np.maximum(shares.row_counts - 1, 1)
    variance = variances[first] + variances[second]
    freedom = variance**2 / (noise[first] + noise[second])  # Welch and Satterthwaite's.
    # Either error alone is too small for a rare label in a small group.
    error = np.maximum(np.sqrt(variance), np.where(smallest > 0, down, up) / _Z)
    gap = np.maximum(smallest, -largest).clip(0)
    blank = (least == 0) & (most == 1)
    return ShareDifferences(
        shares.values[first] - shares.values[second],
        Interval((smallest - down).clip(-1), (largest + up).clip(max=1)),
        np.where(blank[first] | blank[second], np.nan, 2 * special.stdtr(freedom, -gap / error)),
    )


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
    allowed = ((margin - for_skips.clip(0) / 2).clip(0) / _Z) ** 2
    if population == "wider":
        allowed -= _row_variance(shares.values, rows) / rows
    # With one π for a group's open rows, the variance is (1/π − 1) times this. Even a label
    # that is never seen has an interval, which the lower limit stands for.
    unit = shares.error_variances.clip(margin / 2) * grouping.sums(inclusion < 1) / rows**2
    wanted = _ratio(unit, unit + allowed.clip(0), 1).max(1)
    shortfall = (wanted[grouping.groups] - inclusion).clip(0)
    needed = np.ceil(grouping.sums(inclusion < 1, shortfall[:, None])).clip(1)
    needed[(allowed <= 0).any(1)] = np.nan
    needed[(high - low).max(1) <= 2 * margin] = 0
    return np.asarray(needed)


class _Part(NamedTuple):
    values: Floats
    extremes: Interval
    interval: Interval
    variances: Floats
    error_variances: Floats


def _estimate_part(evidence: Evidence, truths: Mask, rows: Mask, grouping: Grouping) -> _Part:
    """The difference estimator on these rows, all of which have 0 < π < 1."""
    total, probabilities, drawn = grouping.sums, evidence.probabilities, rows & evidence.sampled
    inclusion = np.where(rows, evidence.inclusion, 1)[:, None]
    sizes, counts = total(rows).clip(1), total(drawn).clip(2)
    means, doubts = total(rows, probabilities) / sizes, probabilities * (1 - probabilities)
    by_chance = total(rows, inclusion) / counts / sizes**2
    # The variance of the estimate as the model expects it, and for errors of variance 1.
    expected = total(rows, (1 / inclusion - 1) * doubts) * by_chance
    unit = total(rows, 1 / inclusion - 1) * by_chance

    sample = Grouping(grouping.groups[drawn], grouping.size)
    every, chances = np.ones(len(sample.groups), bool), inclusion[drawn]
    weights = 1 / chances / sample.sums(every, 1 / chances)[sample.groups]
    skips = evidence.labels == UNANSWERED
    skipped = skips[drawn, None]

    def estimate(if_skipped: Floats | int) -> tuple[Floats, Floats, Floats]:
        errors = np.where(skipped, if_skipped, truths[drawn]) - probabilities[drawn]
        mean_errors = sample.sums(every, weights * errors)
        squares = (errors - mean_errors[sample.groups]) ** 2 * (counts / (counts - 1))[
            sample.groups
        ]
        shares = (means + mean_errors).clip(0, 1)
        # A few labels can all agree with the model by luck. So the variance is at least what the
        # model expects, up to that of the labels alone, and allows for one surprise.
        floor = expected.clip(unit * _row_variance(0, counts), unit * _row_variance(shares, counts))
        variances = np.maximum(sample.sums(every, weights**2 * (1 - chances) * squares), floor)
        return shares, variances, sample.sums(every, weights * squares)

    def bounds(shares: Floats, variances: Floats) -> Interval:
        return _wilson(shares, _ratio(_row_variance(shares, counts), variances, counts))

    values, variances, spreads = estimate(probabilities[drawn])
    (least, low_variances, _), (most, high_variances, _) = estimate(0), estimate(1)
    # The model's word alone cannot show that any row has a label, or that any lacks it.
    interval = Interval(
        np.where(total(drawn, truths) > 0, bounds(least, low_variances).low, 0),
        np.where(total(drawn & ~skips, ~truths) > 0, bounds(most, high_variances).high, 1),
    )
    error_variances = np.maximum(spreads, total(rows, doubts) / sizes)
    error_variances[total(rows)[:, 0] == 0] = 1 / 4
    return _Part(values, Interval(least, most), interval, variances, error_variances)


def _row_variance(shares: Floats | int, counts: Floats) -> Floats:
    """q(1 − q), with q kept as far from 0 and 1 as so few rows leave open."""
    kept = np.clip(shares, 1 / (counts + 2), 1 - 1 / (counts + 2))
    return np.asarray(kept * (1 - kept))


def _wilson(shares: Floats, sizes: Floats) -> Interval:
    pull = _Z**2 / (sizes + _Z**2)
    centre = shares + pull * (0.5 - shares)
    margin = np.sqrt(pull * (1 - pull) * shares * (1 - shares) + pull**2 / 4)
    return Interval((centre - margin).clip(0, shares), (centre + margin).clip(shares, 1))


def _widened(values: Interval, interval: Interval, row_counts: Floats) -> Interval:
    """Adds the margins of sampling the rows themselves, as variances add."""
    low, high = _wilson(values.low, row_counts).low, _wilson(values.high, row_counts).high
    return Interval(
        (values.low - np.hypot(values.low - interval.low, values.low - low)).clip(0),
        (values.high + np.hypot(interval.high - values.high, high - values.high)).clip(max=1),
    )


def _ratio(above: Floats, below: Floats, otherwise: Floats | float) -> Floats:
    return np.where(below > 0, above / np.where(below > 0, below, 1), otherwise)
