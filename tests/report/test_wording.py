"""The plain words that a report and a page begin with."""

from dataclasses import replace

import numpy as np
import pytest

from sentikappa.core.config import EvaluationConfig, default_config
from sentikappa.core.results import Estimate, LabellerAgreement, LabellerPair
from sentikappa.report import wording
from sentikappa.studies.side_by_side import column
from tests.support.planted import compared, jargon, make, results_of, run_on, uploaded

CORPUS = make(jargon, 600, shares=[0.5, 0.3, 0.2])


@pytest.fixture(scope="module")
def results():
    return results_of(run_on(CORPUS, repeats=5, strip=["hashtags"]))


def test_it_opens_with_the_winner_and_its_matches(results):
    accuracy = results.system("linear").accuracy
    matches, low, high = (round(100 * x) for x in (accuracy.value, accuracy.low, accuracy.high))
    always = round(100 * np.mean(CORPUS.labels == 0))
    assert wording.opening(results) == (
        f"The winner is linear. It matches your labels on {matches} of 100 rows (likely {low} to "
        f"{high}); always answering “-1” would match {always}."
    )
    assert wording.headline(results) == "Training on your labels beats the word list"


def test_beating_another_tool_is_not_called_beating_word_lists():
    tool = uploaded(np.arange(600) % 3)
    headline = wording.headline(results_of(run_on(CORPUS, ["linear", "vader", tool], repeats=5)))
    assert headline == "Training on your labels beats the ready-made systems tried"


@pytest.mark.parametrize(
    ("above", "words"),
    [(0.2, "people still do clearly better"), (0.02, "may be as good"), (-0.2, "clearer labels")],
)
def test_good_enough_is_judged_by_the_labellers_agreement_beyond_chance(results, above, words):
    value = results.system("linear").kappa.value + above
    alpha = Estimate(value=value, low=value - 0.08, high=value + 0.08)
    scores = {"kappa": alpha, "weighted_kappa": alpha}
    pairs = [
        LabellerPair(a="a", b=b, row_count=rows, accuracy=Estimate(value=agreed), **scores)
        for b, rows, agreed in [("b", 150, 0.9), ("c", 50, 0.7)]
    ]
    agreement = LabellerAgreement(
        labellers=list("abc"),
        row_count=200,
        disagreed_count=30,
        disputed_count=30,
        alpha=alpha,
        nominal_alpha=alpha,
        pairs=pairs,
    )
    said = wording.good_enough(results.model_copy(update={"labellers": agreement}))
    assert "the same label on 85 of 100 rows (likely 79 to 89)" in said and words in said
    assert "second person" in wording.good_enough(results)


def test_side_by_side_says_how_a_run_differs(results):
    assert column("", None, results).differences == ["without hashtags", "5 splits"]


@pytest.mark.parametrize(("rows", "ordered"), [(100, True), (10_000, True), (100, False)])
def test_a_default_run_differs_in_nothing(rows, ordered):
    assert wording.differences(default_config(rows, ordered, "quick"), rows, ordered) == []


def test_every_setting_that_moves_a_score_is_named():
    changes = {
        "repeats": 3,
        "test_size": 0.2,
        "seed": 1,
        "metric": "macro_f1",
        "unanswered": "neutral",
        "scale": "polarity",
        "strip": ["urls"],
        "splitting": "random",
        "preset": "thesis",
        "test_where": "split=test",
        "test_dataset_id": "abc",
        "split_by": "author",
    }
    moving_no_score = {"slice_by", "date_column", "date_order", "baseline", "margin"}
    assert set(EvaluationConfig.model_fields) - set(changes) == moving_no_score
    said = [wording.differences(EvaluationConfig(**{x: changes[x]}), 100)[0] for x in changes]
    assert len(set(said)) == len(changes) and not any("_" in phrase for phrase in said)
    forest = replace(compared("random_forest"), options={"trees": 10})
    assert wording.differences(EvaluationConfig(), 100, True, [forest]) == [
        "random forest (trees 10)"
    ]
