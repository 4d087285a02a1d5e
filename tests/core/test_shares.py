from dataclasses import replace
from math import sqrt
from statistics import NormalDist, fmean

import numpy as np
import pytest
from scipy.stats import binomtest

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.sample_sizes import labels_needed
from sentikappa.core.share_differences import compare_shares
from sentikappa.core.shares import Evidence, Grouping, estimate_shares

Z = NormalDist().inv_cdf(0.975)


def population(seed, size=600, label_count=3):
    """True labels, and probabilities that come true as often as they say."""
    random = np.random.default_rng(seed)
    probabilities = random.dirichlet(np.full(label_count, 0.4), size)
    return (random.random((size, 1)) > probabilities.cumsum(1)).sum(1), probabilities


def sampled(truth, probabilities, inclusion, seed=0):
    inclusion = np.broadcast_to(inclusion, len(truth)).astype(float)
    drawn = np.random.default_rng([seed, 9]).random(len(truth)) < inclusion
    return Evidence(np.where(drawn, truth, UNANSWERED), inclusion, drawn, probabilities)


def whole(evidence):
    return estimate_shares(evidence, Grouping(np.zeros(len(evidence.labels), np.intp), 1))


def counted(*groups):
    """Fully labelled groups, each given as (rows with the second label, rows)."""
    labels = np.concatenate([np.arange(rows) < hits for hits, rows in groups]).astype(np.int8)
    places = np.repeat(np.arange(len(groups)), [rows for _, rows in groups])
    return estimate_shares(sampled(labels, np.eye(2)[labels], 1), Grouping(places, len(groups)))


def wilson(hits, rows):
    return tuple(binomtest(hits, rows).proportion_ci(method="wilson"))


def by_the_book(rows):
    """One label's share and bounds from (y or None, p, π), one row at a time."""
    exact = sum(y for y, _, chance in rows if chance == 1)
    unknown = [p for _, p, chance in rows if chance == 0]
    rest = [row for row in rows if 0 < row[2] < 1]
    sample = [(y - p, 1 / chance) for y, p, chance in rest if y is not None]
    n, size, weight = len(sample), len(rest), sum(w for _, w in sample)
    error = sum(e * w for e, w in sample) / weight
    share = fmean(p for _, p, _ in rest) + error
    variance = sum(w * (w - 1) * (e - error) ** 2 for e, w in sample) / weight**2 * n / (n - 1)
    expected = sum((1 / chance - 1) * p * (1 - p) for _, p, chance in rest) / size**2
    variance = max(variance, expected * sum(chance for *_, chance in rest) / n)
    effective = share * (1 - share) / variance
    centre = share + Z**2 / (2 * effective)
    margin = Z * sqrt(variance + Z**2 / (4 * effective**2))
    low, high = ((centre + sign * margin) / (1 + Z**2 / effective) for sign in (-1, 1))
    counts = size * share + sum(unknown), size * low, size * high + len(unknown)
    return [(exact + count) / len(rows) for count in counts]


@pytest.mark.parametrize("seed", range(5))
def test_the_estimator_follows_its_formulas_in_each_group(seed):
    truth, probabilities = population(seed, 1_500)
    random = np.random.default_rng(seed)
    chances = random.choice([0, 0.1, 0.3, 1], len(truth), p=[0.02, 0.5, 0.4, 0.08])
    evidence, groups = sampled(truth, probabilities, chances), random.integers(-1, 2, len(truth))
    found = estimate_shares(evidence, Grouping(groups, 2))
    for group, label in np.ndindex(2, 3):
        rows = [
            (
                truth[x] == label if evidence.sampled[x] else None,
                probabilities[x, label],
                chances[x],
            )
            for x in np.flatnonzero(groups == group)
        ]
        ours = [x[group, label] for x in (found.values, *found.of_dataset)]
        assert ours == pytest.approx(by_the_book(rows))


@pytest.mark.parametrize("model", ["calibrated", "overconfident", "backwards", "constant"])
def test_intervals_hold_whatever_the_model(model):
    truth, good = population(0)
    probabilities = {
        "calibrated": good,
        "overconfident": np.eye(3)[good.argmax(1)],
        "backwards": good[:, ::-1],
        "constant": np.tile([0.98, 0.01, 0.01], (len(truth), 1)),
    }[model]
    chances, shares = np.where(truth == 0, 0.25, 0.1), np.bincount(truth) / len(truth)
    found = [whole(sampled(truth, probabilities, chances, seed)) for seed in range(400)]
    held = [(x.of_dataset.low <= shares) & (shares <= x.of_dataset.high) for x in found]
    assert np.mean(held) >= 0.93
    assert np.mean([x.values[0] for x in found], 0) == pytest.approx(shares, abs=0.01)


def test_a_label_that_no_sampled_row_has_may_be_absent():
    probabilities = np.tile([0.5, 0.5], (200, 1))
    probabilities[:40] = [0.99, 0.01]
    drawn = np.arange(200) < 40
    found = whole(Evidence(np.where(drawn, 0, UNANSWERED), np.full(200, 0.2), drawn, probabilities))
    assert (found.of_dataset.low[0, 1], found.of_dataset.high[0, 0]) == (0, 1)


def test_a_sure_model_that_a_small_sample_agrees_with_is_not_believed():
    found = whole(sampled(np.zeros(1_000, int), np.tile([1.0, 0.0], (1_000, 1)), 0.02))
    count = int(found.sampled_counts.item())
    assert found.of_dataset.high[0, 1] == pytest.approx(wilson(0, count)[1], rel=0.05)


def test_skipped_rows_count_both_ways():
    truth, probabilities = population(1)
    evidence = sampled(truth, probabilities, 0.3)
    skips = np.flatnonzero(evidence.sampled)[:20]

    def labelled_as(label):
        labels = evidence.labels.copy()
        labels[skips] = label
        return whole(replace(evidence, labels=labels))

    found = labelled_as(UNANSWERED)
    assert found.of_dataset.low[0, 0] == pytest.approx(labelled_as(1).of_dataset.low[0, 0])
    assert found.of_dataset.high[0, 0] == pytest.approx(labelled_as(0).of_dataset.high[0, 0])
    assert (found.skipped_counts, found.sampled_counts) == (20, evidence.sampled.sum() - 20)


def test_no_batch_is_promised_to_make_up_for_skips():
    truth, probabilities = population(1)
    evidence = sampled(truth, probabilities, 0.5)
    evidence = replace(evidence, labels=np.where(np.arange(600) % 8, evidence.labels, UNANSWERED))
    given = whole(evidence), evidence.inclusion, Grouping(np.zeros(600, int), 1)
    assert np.isnan(labels_needed(*given, 0.05, "dataset"))
    assert labels_needed(*given, 0.08, "dataset") > 0


def test_one_sampled_label_says_nothing():
    truth, probabilities = population(2, 50)
    drawn = np.arange(50) == 0
    found = whole(Evidence(np.where(drawn, truth, -1), np.full(50, 0.02), drawn, probabilities))
    assert (found.of_dataset.low == 0).all() and (found.of_dataset.high == 1).all()
    assert found.values.sum() == pytest.approx(1)


def test_labels_outside_the_sample_do_not_move_the_share_until_all_rows_have_one():
    truth, probabilities = population(3)
    evidence = sampled(truth, probabilities, 0.2)
    picked = np.where((truth == 0) & (np.arange(len(truth)) < 200), 0, evidence.labels)
    assert whole(replace(evidence, labels=picked)).values == pytest.approx(whole(evidence).values)
    found = whole(replace(evidence, labels=truth))
    for figures in (found.values, *found.of_dataset):
        assert figures[0] == pytest.approx(np.bincount(truth) / len(truth))


def test_counted_rows_have_wilsons_interval_for_a_wider_population():
    found = counted((56, 70), (0, 9))
    low, high = found.interval("wider")
    assert [*zip(low[:, 1], high[:, 1], strict=True)] == [
        pytest.approx(wilson(56, 70)),
        pytest.approx(wilson(0, 9)),
    ]
    assert found.worth("wider").ravel().tolist() == pytest.approx([70, 9])


def test_a_difference_of_counted_groups_has_newcombes_interval():
    found = compare_shares(counted((56, 70), (48, 80)), np.array([0]), np.array([1]))
    (low_a, high_a), (low_b, high_b) = wilson(56, 70), wilson(48, 80)
    assert found.interval.low[0, 1] == pytest.approx(0.2 - np.hypot(0.8 - low_a, high_b - 0.6))
    assert found.interval.high[0, 1] == pytest.approx(0.2 + np.hypot(high_a - 0.8, 0.6 - low_b))
    assert found.p_values[0, 1] == pytest.approx(0.008, abs=0.002)  # Pearson's χ² gives 0.0080.


@pytest.mark.parametrize("sizes", [(2, 2), (3, 500), (10, 10), (40, 400)])
@pytest.mark.parametrize("share", [0.02, 0.2, 0.5])
def test_equal_groups_seldom_differ_however_small(sizes, share):
    random, pairs = np.random.default_rng(0), np.arange(0, 1_200, 2)
    groups = [(random.binomial(size, share), size) for _ in pairs for size in sizes]
    assert (compare_shares(counted(*groups), pairs, pairs + 1).p_values < 0.05).mean() <= 0.06


def test_worth_is_the_ratio_of_variances():
    truth, probabilities = population(4, 40_000)
    found = whole(sampled(truth, probabilities, 0.05))
    ratio = np.eye(3)[truth].var() / (np.eye(3)[truth] - probabilities).var()
    assert found.worth("dataset") / found.sampled_counts == pytest.approx(ratio, rel=0.08)


@pytest.mark.parametrize("population_name", ["dataset", "wider"])
def test_the_labels_said_to_be_needed_reach_the_margin(population_name):
    truth, probabilities = population(5, 20_000)
    evidence, everything = sampled(truth, probabilities, 0.02), Grouping(np.zeros(20_000, int), 1)

    def needed(margin):
        found = whole(evidence)
        return labels_needed(found, evidence.inclusion, everything, margin, population_name).item()

    more = sampled(truth, probabilities, 0.02 + needed(0.015) / 20_000)
    low, high = whole(more).interval(population_name)
    assert (high - low).max() / 2 == pytest.approx(0.015, rel=0.08)
    assert needed(0.1) == 0
    assert np.isnan(needed(0.001)) == (population_name == "wider")
