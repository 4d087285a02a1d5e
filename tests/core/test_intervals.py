import numpy as np
import pytest
from scipy import stats

from sentikappa.core.agreement import confusion_table, kappa
from sentikappa.core.bootstrap import resample_rows, resample_table
from sentikappa.core.intervals import OverResamples, OverSplits, difference, holm


def noisy_rows(count, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 3, count).astype(np.int8)
    guesses = [
        np.where(random.random(count) < skill, truth, random.integers(0, 3, count)).astype(np.int8)
        for skill in (0.5, 0.4)
    ]
    return truth, guesses


def test_splits_give_the_corrected_t_interval():
    values = np.random.default_rng(0).normal(0.03, 0.04, 30)
    error = np.sqrt((1 / 30 + 2 / 3) * values.var(ddof=1))
    estimate, p_value = difference(OverSplits(2 / 3), values)
    assert (estimate.low, estimate.high) == pytest.approx(
        stats.t.interval(0.95, 29, values.mean(), error)
    )
    assert p_value == pytest.approx(2 * stats.t.sf(abs(values.mean()) / error, 29))


@pytest.mark.parametrize(
    ("values", "value", "reason", "p_value"),
    [
        ([0.3], 0.3, "single split", None),
        ([0.3, np.nan], 0.3, "single split", None),
        ([0.3, 0.3, 0.3], 0.3, "does not vary", None),
        ([0.0, 0.0], 0, "does not vary", 1),
        ([np.nan, np.nan], None, "Undefined", None),
    ],
)
def test_no_spread_gives_no_bounds(values, value, reason, p_value):
    found = difference(OverSplits(2 / 3), np.array(values))
    assert found.estimate.value == pytest.approx(value)
    assert (found.estimate.low, found.estimate.high, found.p_value) == (None, None, p_value)
    assert reason in found.estimate.reason


def test_the_pooled_bootstrap_matches_resampling_groups_one_by_one():
    truth, guesses = noisy_rows(300)
    groups = np.repeat(np.arange(300), np.random.default_rng(1).integers(1, 5, 300))
    truth, guesses = truth[groups], [guess[groups] for guess in guesses]
    members = [np.flatnonzero(groups == group) for group in range(300)]

    def gap(drawn):
        rows = np.concatenate([members[group] for group in drawn])
        first, second = (kappa(confusion_table(truth[rows], g[rows], 3)) for g in guesses)
        return first - second

    slow = stats.bootstrap(
        [np.arange(300)], gap, n_resamples=3000, method="percentile", vectorized=False, rng=0
    )
    (first, second), spread = resample_rows(truth, guesses, groups, 3, seed=0)
    estimate = spread.estimate(kappa(first) - kappa(second))
    assert estimate.value == pytest.approx(gap(range(300)))
    assert (estimate.low, estimate.high) == pytest.approx(slow.confidence_interval, abs=0.012)


def test_repeating_every_row_does_not_narrow_the_interval():
    truth, (guess, _) = noisy_rows(200)

    def width(times):
        groups = np.arange(200).repeat(times)
        (tables,), spread = resample_rows(truth[groups], [guess[groups]], groups, 3, seed=0)
        estimate = spread.estimate(kappa(tables))
        return estimate.high - estimate.low

    assert width(10) == pytest.approx(width(1), rel=0.05)


def test_a_table_s_interval_matches_the_large_sample_formula():
    table = np.array([[200.0, 50, 30], [40, 300, 60], [20, 70, 230]])
    # Fleiss, Cohen and Everitt (1969)
    p, value = table / table.sum(), kappa(table)
    rows, columns = p.sum(1), p.sum(0)
    chance = rows @ columns
    terms = p * (np.eye(3) - np.add.outer(columns, rows) * (1 - value)) ** 2
    variance = (terms.sum() - (value - chance * (1 - value)) ** 2) / (1 - chance) ** 2
    margin = 1.96 * np.sqrt(variance / table.sum())
    tables, spread = resample_table(table, seed=0)
    estimate = spread.estimate(kappa(tables))
    assert (estimate.low, estimate.high) == pytest.approx(
        (value - margin, value + margin), abs=0.003
    )


@pytest.mark.parametrize("groups", [12, 5000])
def test_the_p_value_and_the_interval_agree_about_zero(groups):
    noise = np.random.default_rng(0).normal(size=4000)
    for shift in np.arange(0, 6, 0.25):
        estimate, p_value = difference(
            OverResamples(effective_groups=groups), np.append(0, noise) + shift
        )
        assert (p_value < 0.05) == (estimate.low > 0)


def test_a_clear_gap_gets_a_p_value_below_the_replicates_resolution():
    values = np.append(0, np.random.default_rng(0).normal(size=4000)) + 8
    assert difference(OverResamples(effective_groups=5000), values).p_value < 1e-10


def test_holm():
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]
