"""Shares of rows that come in clusters, by simulation. Many trials are groups of one dataset."""

import numpy as np
import pytest
from statsmodels.api import OLS

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.dependence import drawn_together
from sentikappa.core.share_differences import compare_shares
from sentikappa.core.shares import Evidence, Grouping, estimate_net, estimate_shares

TRIALS = 1_500


def evidence_of(truth, copies, chance=1.0, whole_texts=False, has_targets=False):
    """With a model that knows nothing."""
    random = np.random.default_rng(1)
    numbers = random.random(copies.max() + 1)[copies] if whole_texts else random.random(len(truth))
    drawn, label_count = numbers < chance, truth.max() + 1
    return Evidence(
        np.where(drawn, truth, UNANSWERED).astype(np.int8),
        np.full(len(truth), chance),
        drawn,
        np.full((len(truth), label_count), 1 / label_count),
        copies,
        has_targets,
        drawn_together(copies, np.full(len(truth), chance), drawn),
    )


def repeated_texts(sizes, same=1.0, share=0.3):
    """Two groups for each trial, of texts with these numbers of rows. A row has its text's label
    with the chance `same`, and else one of its own."""
    random = np.random.default_rng(0)
    copies = np.repeat(np.arange(2 * TRIALS * len(sizes)), np.tile(sizes, 2 * TRIALS))
    of_text, own = random.random(copies.max() + 1)[copies], random.random(len(copies))
    truth = np.where(random.random(len(copies)) < same, of_text, own) < share
    return truth.astype(int), copies, Grouping(copies // len(sizes), 2 * TRIALS)


def compare_neighbours(shares):
    first = np.arange(0, 2 * TRIALS, 2)
    return compare_shares(shares, first, first + 1)


def holding(interval, truth):
    return np.mean((interval.low <= truth + 1e-9) & (truth - 1e-9 <= interval.high))


@pytest.mark.parametrize(
    ("sizes", "same"), [([2] * 60, 1), ([3] * 50, 0.8), ([1] * 100 + [5] * 8 + [40], 1)]
)
@pytest.mark.parametrize(("chance", "whole_texts"), [(1, False), (0.4, False), (0.4, True)])
def test_copies_make_no_change_look_real(sizes, same, chance, whole_texts):
    truth, copies, grouping = repeated_texts(sizes, same)
    found = estimate_shares(evidence_of(truth, copies, chance, whole_texts), grouping)
    assert np.mean(compare_neighbours(found).p_values < 0.05) <= 0.065
    assert holding(found.interval("wider"), np.array([0.7, 0.3])) >= 0.935


@pytest.mark.parametrize("chance", [1, 0.4])
def test_a_stock_answer_with_labels_of_its_own_hardly_widens_the_interval(chance):
    """As where most ratings come with "no comment"."""
    truth, copies, grouping = repeated_texts([1] * 100 + [200], same=0)
    widths = []
    for clusters in (copies, np.arange(len(truth))):
        found = estimate_shares(evidence_of(truth, clusters, chance), grouping).interval("wider")
        assert holding(found, np.array([0.7, 0.3])) >= 0.935
        widths.append(np.mean(found.high - found.low))
    assert widths[0] / widths[1] < 1.1


def test_the_effective_size_is_near_that_of_clustered_standard_errors():
    random = np.random.default_rng(0)
    copies = np.repeat(np.arange(3_000), 3)
    truth = (random.random(3_000)[copies] + random.random(9_000) / 2 < 0.6).astype(int)
    found = estimate_shares(evidence_of(truth, copies), Grouping(np.zeros(9_000, int), 1))
    fit = OLS(truth, np.ones(9_000)).fit(cov_type="cluster", cov_kwds={"groups": copies})
    assert np.sqrt(found.wider_variances[0, 1]) == pytest.approx(fit.bse[0], rel=0.01)


def test_large_clusters_of_a_rare_label_count_in_full():
    copies = np.repeat(np.arange(3_620), [20] * 20 + [1] * 3_600)
    truth = ((copies < 20) | (copies % 36 == 0)).astype(int)
    found = estimate_shares(evidence_of(truth, copies), Grouping(np.zeros(4_000, int), 1))
    fit = OLS(truth, np.ones(4_000)).fit(cov_type="cluster", cov_kwds={"groups": copies})
    assert np.sqrt(found.wider_variances[0, 1]) == pytest.approx(fit.bse[0], rel=0.01)


def test_a_sample_of_whole_texts_has_wider_intervals_and_one_of_rows_does_not():
    truth, copies, grouping = repeated_texts([3] * 100)
    true_shares = grouping.sums(truth >= 0, np.eye(2)[truth]) / 300
    widths = []
    for whole_texts in (False, True):
        found = estimate_shares(evidence_of(truth, copies, 0.3, whole_texts), grouping).of_dataset
        assert 0.935 <= holding(found, true_shares) <= 0.98
        widths.append(np.mean(found.high - found.low))
    assert widths[1] / widths[0] == pytest.approx(3**0.5, rel=0.1)


@pytest.mark.parametrize(("chance", "whole_texts"), [(1, False), (0.4, False), (0.4, True)])
def test_rivals_that_a_text_sets_against_each_other_differ_no_more_often(chance, whole_texts):
    winners = np.random.default_rng(0).integers(2, size=TRIALS * 100)
    copies, sides = np.divmod(np.arange(TRIALS * 200), 2)
    truth, grouping = (
        (winners[copies] == sides) * 1,
        Grouping(copies // 100 * 2 + sides, 2 * TRIALS),
    )
    evidence = evidence_of(truth, copies, chance, whole_texts, has_targets=True)
    found = compare_neighbours(estimate_shares(evidence, grouping))
    assert 0.01 <= np.mean(found.p_values < 0.05) <= 0.065
    assert holding(found.interval, 0) >= 0.935


@pytest.mark.parametrize("shares", [(0.2, 0.3, 0.5), (0.03, 0.9, 0.07), (0.1, 0.1, 0.1, 0.1, 0.6)])
@pytest.mark.parametrize(("chance", "population"), [(0.3, "dataset"), (0.3, "wider"), (1, "wider")])
def test_the_net_shares_interval_holds_and_is_not_too_wide(shares, chance, population):
    truth = np.random.default_rng(0).choice(len(shares), TRIALS * 300, p=shares)
    grouping = Grouping(np.arange(len(truth)) // 300, TRIALS)
    evidence = evidence_of(truth, np.arange(len(truth)), chance)
    found = estimate_shares(evidence, grouping)
    values, interval = estimate_net(evidence, grouping, found, population)
    scores = (truth == len(shares) - 1) * 1.0 - (truth == 0)
    net = scores.reshape(TRIALS, -1).mean(1) if population == "dataset" else shares[-1] - shares[0]
    assert holding(interval, net) >= 0.935
    assert np.mean(interval.high - interval.low) <= 1.3 * 2 * 1.96 * np.std(values - net)
