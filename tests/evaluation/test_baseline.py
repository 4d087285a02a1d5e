"""Whether a system is no worse than a baseline."""

import numpy as np
import pytest
from scipy import stats

from sentikappa.core.results import Estimate
from sentikappa.core.scale import Scale
from sentikappa.evaluation.baseline import judge
from sentikappa.report.sentences import for_programs
from tests.evaluation.test_scores import TRUTH, given, guesses, run, trained
from tests.support.planted import make, noise, results_of, run_on, uploaded

OLD = given("old", guesses(0.6, 1))


def against_old(*systems, margin=0.1):
    return results_of(run(OLD, *systems, baseline="old", margin=margin, repeats=10))


def test_each_other_system_is_judged_by_the_bounds_of_its_lead():
    skills = {"better": 0.75, "near": 0.59, "poor": 0.2}
    results = against_old(*(given(name, guesses(skill, 2)) for name, skill in skills.items()))
    assert [system.no_worse for system in results.systems] == [None, True, None, False]
    assert results.system("old").smallest_margin is None
    assert results.system("better").smallest_margin == 0
    near, pair = results.system("near"), results.comparisons[1]
    assert near.lead_over_baseline == pair.difference.negated()
    assert near.smallest_margin == pytest.approx(pair.difference.high)
    passing, undecided, failing = results.verdict.against_baseline
    assert passing.startswith("better is no worse than old") and "poor is worse" in failing
    assert f"About {near.labels_to_decide:,} labelled rows, in place of these 600" in undecided


def test_it_says_when_more_labels_would_only_show_the_system_to_be_worse():
    new = given("new", guesses(0.5, 2))
    loss = -against_old(new).system("new").lead_over_baseline.value
    for margin, ending in [(loss - 0.02, "show that it is worse."), (loss + 0.02, "decide it.")]:
        assert against_old(new, margin=margin).verdict.against_baseline[0].endswith(ending)


@pytest.mark.parametrize("kind", [given, trained])
def test_the_smallest_margin_passes_and_none_below_it_does(kind):
    new = kind("new", guesses(0.55, 2))
    smallest = against_old(new).system("new").smallest_margin
    assert against_old(new, margin=smallest).system("new").no_worse is True
    assert against_old(new, margin=smallest - 1e-9).system("new").no_worse is None


def test_leaving_the_hard_rows_blank_does_not_pass():
    results = against_old(given("picky", np.where(np.arange(600) < 200, TRUTH, -1).astype(np.int8)))
    picky = results.system("picky")
    assert picky.lead_over_baseline.low > 0
    assert (picky.no_worse, picky.labels_to_decide) == (None, None)
    assert "once unanswered rows count" in results.verdict.against_baseline[0]


def test_reading_a_label_that_the_text_states_does_not_pass():
    def stating(random, label, row, target):
        return f"{noise(random, label, row, target)} {scale.labels[label]}"

    scale = Scale(("negative", "neutral", "positive"))
    corpus = make(stating, 300, scale=scale)
    old = uploaded(np.where(np.arange(300) % 3, corpus.labels, 1), "old")
    results = results_of(run_on(corpus, ["linear", old], baseline="old", margin=0.05, repeats=5))
    linear = results.system("linear")
    assert linear.lead_over_baseline.low > 0 and linear.no_worse is None
    assert "once the label is taken out" in results.verdict.against_baseline[0]


def test_a_lead_without_an_interval_decides_nothing():
    results = results_of(run(OLD, trained("new", TRUTH), baseline="old", margin=0.5, repeats=1))
    new = results.system("new")
    assert (new.no_worse, new.smallest_margin, new.labels_to_decide) == (None, None, None)
    assert "could not be tested" in for_programs(results.verdict.baseline_statements)[0]


@pytest.mark.parametrize("value", [-0.02, -0.08])
def test_the_labels_to_decide_give_a_power_of_four_in_five(value):
    lead = Estimate(value=value, low=value - 0.06, high=value + 0.06)
    needed = judge({"answered": lead}, 0.05, 500).labels_to_decide
    error = 0.06 / 1.96 * np.sqrt(500 / needed)
    assert stats.norm.cdf(0.03 / error - 1.96) == pytest.approx(0.8, abs=0.01)
    assert judge({"answered": lead}, -value, 500).labels_to_decide is None


def with_more_errors(count, margin=0.05):
    labels = guesses(0.6, 1)
    rows = np.flatnonzero(labels == TRUTH)[:count]
    labels[rows] = (labels[rows] + 1) % 3
    protocol = {"baseline": "old", "margin": margin, "metric": "accuracy"}
    return results_of(run(OLD, given("new", labels), **protocol)).system("new")


def test_a_system_with_the_very_same_answers_passes():
    new = with_more_errors(0)
    assert new.no_worse is True
    assert new.smallest_margin == pytest.approx(stats.chi2.ppf(0.95, 1) / 600)
    # A margin of one error in a thousand is (1.96 + 0.84)² errors away on 7,800 rows.
    assert with_more_errors(0, margin=0.001).labels_to_decide == 7_800


@pytest.mark.parametrize("count", [0, 1, 2, 4, 8])
def test_a_few_more_errors_are_bounded_as_a_poisson_count(count):
    exact = stats.chi2.ppf(0.975, 2 * count + 2) / 2
    assert 600 * with_more_errors(count).smallest_margin == pytest.approx(exact, rel=0.05)
