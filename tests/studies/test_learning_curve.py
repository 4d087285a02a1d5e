from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.findings import Effect
from sentikappa.core.splits import RepeatedHoldout
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers
from sentikappa.studies.break_even import break_even, sentence
from sentikappa.studies.learning_curve import nested_training
from tests.support.planted import (
    compared,
    everyday,
    jargon,
    make,
    noise,
    results_of,
    run_on,
    study,
)


@pytest.fixture(scope="module")
def learnable():
    run = run_on(make(jargon, 600))
    return run, study("learning_curve", run)


def test_it_finds_where_learnt_jargon_overtakes_a_lexicon(learnable):
    _, found = learnable
    (crossing,) = found.break_even
    # The lexicon's κ is .5. Half of the 120 telling words have been met after 120·ln 2 = 83 rows.
    assert crossing.status == "passes"
    assert 40 <= crossing.labels.low < crossing.labels.value < crossing.labels.high <= 300
    assert f"passes VADER at about {crossing.labels.value:.0f} labels" in found.findings[0]
    assert found.curves[0].rising


def test_the_curve_starts_small_and_ends_at_the_experiments_own_score(learnable):
    run, found = learnable
    points = found.curves[0].points
    assert [point.size for point in points] == [10, 20, 50, 100, 180, 360]
    assert points[-1].test == run.scoreboard.score(run.outcomes["linear"], "weighted_kappa")
    assert points[0].train.value > 0.9 > 0.3 > points[0].test.value


def test_training_sets_are_nested_and_never_touch_the_test_rows():
    splits = RepeatedHoldout(EvaluationConfig(repeats=3)).split(make(noise, 200, copies=4))
    sets = list(nested_training(splits, [10, 50, 190]))
    assert [train.sum(1).tolist() for train in sets[:2]] == [[10] * 3, [50] * 3]
    assert not any((smaller & ~larger).any() for smaller, larger in pairwise(sets))
    assert np.array_equal(sets[-1], ~splits.test)


def test_a_curve_that_stays_behind_is_not_extrapolated():
    corpus = make(noise, 200)
    oracle = ComparedSystem(
        "oracle", "uploaded:x", "pretrained", GivenAnswers(corpus.labels, False)
    )
    found = study("learning_curve", run_on(corpus, ["linear", oracle], repeats=5))
    (crossing,) = found.break_even
    assert (crossing.status, crossing.labels.value, crossing.labels.high) == ("behind", None, None)
    assert "not extrapolated" in found.findings[0]


def test_the_thesis_preset_uses_its_shares():
    forest = compared("random_forest", trees=3)
    run = run_on(make(everyday, 200), [forest], repeats=2, preset="thesis", splitting="random")
    points = study("learning_curve", run).curves[0].points
    assert [point.share for point in points] == [x / 100 for x in range(10, 81, 5)]


def leads(*values, margin=0.1, p_value=0.001):
    return [Effect(value=x, low=x - margin, high=x + margin, p_value=p_value) for x in values]


@pytest.mark.parametrize(
    ("values", "expected", "words"),
    [
        ((-0.2, 0.0, 0.2), (32, 100, 320), "at about 100 labels, between 32 and 320"),
        ((0.05, -0.2, 0.2), (180, 320, 560), "at about 320 labels"),
        ((-0.05, 0.15, 0.3), (None, 18, 56), "by 56 at most"),
        ((0.2, 0.3, 0.4), (None, None, 10), "fewer than any size tried"),
    ],
)
def test_the_range_is_where_the_interval_of_the_lead_holds_zero(values, expected, words):
    found = break_even("a", "b", [10, 100, 1000], leads(*values))
    assert (found.labels.low, found.labels.value, found.labels.high) == expected
    assert words in sentence(found, 1000)


def test_a_lead_within_chance_has_no_upper_end():
    found = break_even("a", "b", [10, 100], leads(-0.3, 0.05, p_value=0.3))
    assert (found.status, found.labels.high) == ("undecided", None)
    assert "cannot be told from b: the gap is 0.05 (95% interval -0.05" in sentence(found, 100)


def test_the_last_doubling_is_given_with_its_interval_whatever_else_runs():
    corpus = make(jargon, 150)
    forests = [replace(compared("random_forest", trees=1), name=name) for name in "abc"]
    alone, among = (
        study("learning_curve", run_on(corpus, ["linear", *others], repeats=5))
        for others in ([], forests)
    )
    gain = alone.curves[0].gain
    assert among.curves[0] == alone.curves[0] and among.findings == alone.findings
    assert alone.findings[0].startswith(
        f"The last doubling, from 45 to 90 labels, raised the wκ of linear by {gain.value:.2f} "
        f"(95% interval {gain.low:.2f} to {gain.high:.2f})."
    )


def test_the_curve_and_robustness_judge_a_gap_as_the_verdict_did():
    """More pairs are adjusted for in the verdict than in the curve, which once split the two."""
    run = run_on(make(jargon, 200), ["linear", "vader", "textblob"], repeats=5)
    verdicts = {(x.a, x.b): x.p_value for x in results_of(run).comparisons}
    for found in study("learning_curve", run).break_even:
        assert found.lead.p_value == verdicts[found.trained, found.pretrained]
    robustness = study("robustness", run)
    assert robustness.usual.lead.p_value == verdicts["linear", robustness.pretrained]
