"""Each label's share of some rows, from a random sample of labels and a model's probabilities.

The share is the model's mean probability plus its mean error on the sample: the difference
estimator (Särndal, Swensson and Wretman 1992). A good model narrows the interval, and a bad one
does not bias it. Arrays of results have a line for each group and a column for each label.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy import special

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.dependence import Clusters, Dependence, column_sums
from sentikappa.core.intervals import SIGNIFICANCE

Population: TypeAlias = Literal["dataset", "wider"]

MOST_UNREACHED = 0.1
"""A group is not measured if no sample speaks for more than this share of its rows."""

Z = float(special.ndtri(1 - SIGNIFICANCE / 2))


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
    copies: Rows | None = None
    """The row's group of copies. Without them, all rows count as independent."""
    has_targets: bool = False
    """Whether the rows of one text can be about different targets."""
    drawn_together: bool = False
    """Whether the sample took a text's rows and copies as one."""

    def take(self, rows: Rows) -> "Evidence":
        return replace(
            self,
            labels=self.labels[rows],
            inclusion=self.inclusion[rows],
            sampled=self.sampled[rows],
            probabilities=self.probabilities[rows],
            copies=None if self.copies is None else self.copies[rows],
        )


class Grouping(NamedTuple):
    groups: Rows
    """Each row's group, from 0, or −1 for none. No group is empty."""
    size: int
    """How many groups there are."""

    def sums(self, rows: Mask, values: Floats | Mask | None = None) -> Floats:
        """For each group, how many of these rows it has, or the sums of their values' columns."""
        places = np.flatnonzero(rows & (self.groups >= 0))
        chosen = np.ones((len(places), 1)) if values is None else values.take(places, 0)
        return column_sums(self.groups[places], chosen, self.size)


class Interval(NamedTuple):
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class GroupShares:
    row_counts: Floats
    effective_counts: Floats
    """How many independent rows would say as much about a wider population."""
    sampled_counts: Floats
    """Labelled rows that chance chose, or all of them where no row was left out."""
    skipped_counts: Floats
    unreached_counts: Floats
    """Other rows that could have any label, since no sample speaks for them."""
    values: Floats
    extremes: Interval
    """The values if no skipped or unreached row has the label, and if all of them do."""
    of_dataset: Interval
    without_model: Interval
    """What `of_dataset` would be with as many plain random labels."""
    variances: Floats
    freedom: Floats
    """The degrees of freedom of `variances`."""
    error_variances: Floats
    """Of the model's error on one row."""
    rival_labels: Dependence | None
    """Where a text can have several targets, how their labels go together."""
    rival_errors: Dependence | None
    """And how the model's errors do, if the sample took their rows together."""

    @property
    def measured(self) -> Mask:
        """For each group, whether labels support its values. If not, they are a model's guess."""
        return (self.unreached_counts <= MOST_UNREACHED * self.row_counts)[:, 0]

    @property
    def wider_variances(self) -> Floats:
        """What `wider` adds to `variances`."""
        return row_variance(self.values, self.effective_counts) / self.effective_counts

    def interval(self, population: Population) -> Interval:
        """`wider` adds the uncertainty of the rows being a sample themselves."""
        return self._for(population, self.of_dataset)

    def worth(self, population: Population) -> Floats:
        """For each group, how many plain random labels would give intervals as narrow."""
        plain, ours = (
            np.mean(x.high - x.low, 1, keepdims=True)
            for x in (self._for(population, self.without_model), self.interval(population))
        )
        return np.minimum(self.sampled_counts * ratio(plain, ours, 1) ** 2, self.row_counts)

    def _for(self, population: Population, of_dataset: Interval) -> Interval:
        if population == "dataset":
            return of_dataset
        return _widened(self.extremes, of_dataset, self.effective_counts)


def estimate_shares(evidence: Evidence, grouping: Grouping) -> GroupShares:
    """Each label's share of each group."""
    return _estimate_means(evidence, grouping, np.eye(evidence.probabilities.shape[1]))


def estimate_net(
    evidence: Evidence, grouping: Grouping, shares: GroupShares, population: Population
) -> tuple[Floats, Interval]:
    """For each group, the highest label's share minus the lowest's, and its interval.

    It is the mean of a score of −1, 0 or 1, which is estimated as a share on 0, ½ and 1.
    """
    scores = np.full(evidence.probabilities.shape[1], 0.5)
    scores[[0, -1]] = 0, 1
    middle = shares.values[:, 1:-1].sum(1, keepdims=True)
    found = _estimate_means(evidence, grouping, np.column_stack([scores, 1 - scores]), middle / 4)
    low, high = (2 * bounds[:, 0] - 1 for bounds in found.interval(population))
    values = shares.values[:, -1] - shares.values[:, 0]
    # Counted values are exact, and must not get an interval from rounding.
    low, high = (np.where(np.isclose(low, high, 0, 1e-9), values, x) for x in (low, high))
    return values, Interval(np.minimum(low, values), np.maximum(high, values))


def _estimate_means(
    evidence: Evidence, grouping: Grouping, scores: Floats, steadier: Floats | float = 0
) -> GroupShares:
    """Combines, by size, the rows that are counted, estimated from the sample, and unknown.

    Args:
        evidence: What is known of each row.
        grouping: The groups to give means for.
        scores: For each label, what a row with it adds to each mean. A line sums to 1.
        steadier: By how much a row's variance is below q(1 − q), where scores lie between 0 and 1.
    """
    labelled, inclusion = evidence.labels != UNANSWERED, evidence.inclusion
    truths = scores.take(evidence.labels, 0) * labelled[:, None]
    guesses = np.where(labelled[:, None], truths, evidence.probabilities @ scores)
    total, groups = grouping.sums, grouping.groups

    left_to_chance = (inclusion > 0) & (inclusion < 1)
    has_gaps = total(left_to_chance & ~labelled) > 0
    random_counts = total(left_to_chance & evidence.sampled & labelled)
    # It takes two labels for a sample to show its own spread.
    estimated = left_to_chance & (has_gaps & (random_counts >= 2))[groups, 0]
    counted = labelled & ~(left_to_chance & has_gaps[groups, 0])
    unknown = ~estimated & ~counted
    part = _estimate_part(evidence, scores, steadier, truths, estimated, grouping)

    row_counts, part_sizes, unknown_counts = total(groups >= 0), total(estimated), total(unknown)
    fewest, unlabelled = total(estimated & labelled, truths), total(estimated & ~labelled)
    known = total(counted, truths) + fewest

    def among_unlabelled(shares: Floats) -> Floats:
        """No share may contradict the labels in hand."""
        return np.clip(part_sizes * shares - fewest, 0, unlabelled)

    def whole(part: Interval) -> Interval:
        low = (known + among_unlabelled(part.low)) / row_counts
        high = (known + among_unlabelled(part.high) + unknown_counts) / row_counts
        return Interval(np.minimum(low, values), np.maximum(high, values))

    likely = among_unlabelled(part.values)
    likely *= ratio(unlabelled, likely.sum(1, keepdims=True), 0)
    values = ((known + likely + total(unknown, guesses)) / row_counts).clip(0, 1)

    at_most = row_variance(values, row_counts)
    row_variances = np.maximum(at_most - steadier, row_variance(0, row_counts) / 4)
    effective_counts, dependence = row_counts * (at_most / row_variances), None
    if evidence.copies is not None:
        clusters = Clusters(evidence.copies, groups, grouping.size)
        residuals = guesses[clusters.rows] - values[groups[clusters.rows]]
        dependence = Dependence(clusters, residuals, labelled[clusters.rows], row_counts)
        effective_counts /= dependence.design_effects(row_variances)

    skipped = evidence.sampled & ~labelled
    is_census = total(~labelled & ~skipped) == 0
    return GroupShares(
        row_counts=row_counts,
        effective_counts=effective_counts,
        sampled_counts=np.where(is_census, total(labelled), random_counts),
        skipped_counts=total(skipped),
        unreached_counts=total(unknown & ~skipped),
        values=values,
        extremes=whole(part.extremes),
        of_dataset=whole(part.interval),
        without_model=whole(part.without_model),
        variances=part.variances * (part_sizes / row_counts) ** 2,
        freedom=np.maximum(total(estimated & evidence.sampled) - 1, 1),
        error_variances=part.error_variances,
        rival_labels=dependence if evidence.has_targets else None,
        rival_errors=part.dependence if evidence.has_targets else None,
    )


class _Part(NamedTuple):
    values: Floats
    extremes: Interval
    interval: Interval
    without_model: Interval
    variances: Floats
    error_variances: Floats
    dependence: Dependence | None
    """Of the errors, if the sample took copies together."""


def _estimate_part(
    evidence: Evidence,
    scores: Floats,
    steadier: Floats | float,
    truths: Floats,
    rows: Mask,
    grouping: Grouping,
) -> _Part:
    """The difference estimator on these rows, all of which have 0 < π < 1."""
    total, drawn = grouping.sums, rows & evidence.sampled
    predictions = evidence.probabilities @ scores
    doubts = evidence.probabilities @ scores**2 - predictions**2
    inclusion = np.where(rows, evidence.inclusion, 1)[:, None]
    sizes, counts, odds = total(rows).clip(1), total(drawn).clip(2), 1 / inclusion - 1
    means = total(rows, predictions) / sizes
    by_chance = total(rows, inclusion) / counts / sizes**2
    # The variance of the estimate as the model expects it, and for errors of variance 1.
    expected, unit = total(rows, odds * doubts) * by_chance, total(rows, odds) * by_chance

    sample = Grouping(grouping.groups[drawn], grouping.size)
    every, chances = np.ones(len(sample.groups), bool), inclusion[drawn]
    weights = 1 / chances / sample.sums(every, 1 / chances)[sample.groups]
    skipped = evidence.labels[drawn, None] == UNANSWERED
    seen, predicted = truths[drawn], predictions[drawn]
    small_sample = np.sqrt(counts / (counts - 1))[sample.groups]

    def centred_errors(if_skipped: Floats | int) -> tuple[Floats, Floats]:
        errors = np.where(skipped, if_skipped, seen) - predicted
        mean_errors = sample.sums(every, weights * errors)
        return mean_errors, (errors - mean_errors[sample.groups]) * small_sample

    dependence, design_effects = None, np.ones_like(means)
    if evidence.copies is not None and evidence.drawn_together:
        terms = weights * centred_errors(predicted)[1]
        clusters = Clusters(evidence.copies[drawn], *sample)
        dependence = Dependence(clusters, terms[clusters.rows], every[clusters.rows], counts)
        design_effects = dependence.design_effects(sample.sums(every, terms**2) / counts)

    def estimate(if_skipped: Floats | int) -> tuple[Floats, Floats, Floats]:
        mean_errors, errors = centred_errors(if_skipped)
        shares = (means + mean_errors).clip(0, 1)
        # A few labels can all agree with the model by luck. So the variance is at least what the
        # model expects, up to that of the labels alone, and allows for one surprise.
        surprise, alone = row_variance(0, counts), row_variance(shares, counts) - steadier
        floor = np.maximum(np.minimum(expected, unit * alone), unit * surprise)
        variances = np.maximum(sample.sums(every, (weights * errors) ** 2 * (1 - chances)), floor)
        return shares, variances * design_effects, sample.sums(every, weights * errors**2)

    def bounds(shares: Floats, variances: Floats) -> Interval:
        return wilson_interval(shares, ratio(row_variance(shares, counts), variances, counts))

    values, variances, spreads = estimate(predicted)
    (least, low_variances, _), (most, high_variances, _) = estimate(0), estimate(1)
    # The model's word alone cannot show that any row has a label, or that any lacks it.
    interval = Interval(
        np.where(sample.sums(every, seen) > 0, bounds(least, low_variances).low, 0),
        np.where(sample.sums(~skipped[:, 0], 1 - seen) > 0, bounds(most, high_variances).high, 1),
    )
    plain_counts = counts / (1 - counts / sizes).clip(1e-9) / design_effects
    plain = Interval(
        wilson_interval(least, plain_counts).low, wilson_interval(most, plain_counts).high
    )
    error_variances = np.maximum(spreads, total(rows, doubts) / sizes)
    error_variances[total(rows)[:, 0] == 0] = 1 / 4
    extremes = Interval(least, most)
    return _Part(values, extremes, interval, plain, variances, error_variances, dependence)


def row_variance(shares: Floats | int, counts: Floats) -> Floats:
    """q(1 − q), with q kept as far from 0 and 1 as so few rows leave open."""
    kept = np.clip(shares, 1 / (counts + 2), 1 - 1 / (counts + 2))
    return np.asarray(kept * (1 - kept))


def wilson_interval(shares: Floats, sizes: Floats) -> Interval:
    """Wilson's 95% score interval of each share, as seen in a random sample of that size."""
    pull = Z**2 / (sizes + Z**2)
    centre = shares + pull * (0.5 - shares)
    margin = np.sqrt(pull * (1 - pull) * shares * (1 - shares) + pull**2 / 4)
    return Interval((centre - margin).clip(0, shares), (centre + margin).clip(shares, 1))


def _widened(values: Interval, interval: Interval, row_counts: Floats) -> Interval:
    """Adds the margins of sampling the rows themselves, as variances add."""
    low, high = (
        wilson_interval(values.low, row_counts).low,
        wilson_interval(values.high, row_counts).high,
    )
    return Interval(
        (values.low - np.hypot(values.low - interval.low, values.low - low)).clip(0),
        (values.high + np.hypot(interval.high - values.high, high - values.high)).clip(max=1),
    )


def ratio(above: Floats, below: Floats, otherwise: Floats | float) -> Floats:
    return np.where(below > 0, above / np.where(below > 0, below, 1), otherwise)
