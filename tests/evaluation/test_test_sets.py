"""A fixed test set, and splits by a column."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from sentikappa.core.systems import Answer
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem
from tests.support.planted import code, compared, everyday, jargon, make, results_of, run_on, study

TEST_ROWS = np.arange(500) >= 300


@pytest.fixture(scope="module")
def corpus():
    """The last ten test rows are copies of training rows."""
    return make(jargon, 490).take(np.r_[0:490, 0:10])


@pytest.fixture(scope="module")
def run(corpus):
    return run_on(corpus, test_rows=TEST_ROWS)


@pytest.mark.parametrize("name", ["linear", "random_forest"])
def test_every_system_is_scored_on_the_test_rows_after_one_fit(corpus, name):
    scores = results_of(run_on(corpus, [name, "vader"], test_rows=TEST_ROWS))
    learner = compared(name).runner
    train = corpus.take(np.arange(300))
    arrays = learner.prepare(train.inputs).fit(np.arange(300), train.labels, 3, 0).export()
    served = learner.load(arrays).predict(corpus.inputs).labels
    everywhere = run_on(corpus, ["vader"]).outcomes["vader"].predicted
    for system, predicted in zip(scores.systems, (served, everywhere), strict=True):
        kappa = cohen_kappa_score(corpus.labels[TEST_ROWS], predicted[TEST_ROWS])
        assert system.kappa.low < system.kappa.value == pytest.approx(kappa)
        assert (system.coverage, np.sum(system.confusion_matrix)) == (1, 200)
        assert sum(label.support for label in system.per_class) == 200
    assert scores.test_set.model_dump() == {"training_rows": 300, "test_rows": 200, "copies": 10}
    assert any("10 of the 200 test rows copy" in caveat for caveat in scores.verdict.caveats)


def test_the_interval_is_a_bootstrap_over_the_test_rows(corpus, run):
    truth, predicted = corpus.labels[TEST_ROWS], run.outcomes["linear"].predicted[0, TEST_ROWS]
    draws = np.random.default_rng(0).integers(200, size=(4_000, 200))
    low, high = np.quantile((truth == predicted)[draws].mean(1), [0.025, 0.975])
    accuracy = results_of(run).systems[0].accuracy
    assert (accuracy.low, accuracy.high) == pytest.approx((low, high), abs=0.011)


def test_a_pretrained_system_is_not_asked_about_training_rows(corpus):
    class Counting:
        def answer(self, questions, advance):
            self.asked = len(questions)
            return [Answer(0)] * len(questions)

    paid = ComparedSystem("paid", "paid", "pretrained", Counting())
    done = run_on(corpus, [paid], test_rows=TEST_ROWS)
    assert paid.runner.asked == len(done.asked(paid, corpus.inputs)) == 200
    assert results_of(done).systems[0].unanswered == {}


@pytest.mark.parametrize("tested", [False, True])
def test_an_empty_side_is_refused(corpus, tested):
    with pytest.raises(InvalidInput) as refusal:
        run_on(corpus, test_rows=np.full(500, tested), test_where="split=test")
    assert refusal.value.field == "test_where"


def test_the_studies_keep_to_the_fixed_test_set(run):
    results = results_of(run)
    curve = study("learning_curve", run)
    *smaller, last = curve.curves[0].points
    assert (last.size, last.test.value) == (300, results.systems[0].weighted_kappa.value)
    assert all(point.test.low < point.test.value < last.test.value for point in smaller)
    assert sum(x.rows for x in study("slices", run).slices if x.by == "length") == 200
    later, unseen, _ = study("robustness", run).checks
    assert "fixed" in later.reason and "fixed" in unseen.reason
    assert all(term.texts < 200 for term in study("context", run).terms)
    assert all(x.score.low is not None for x in study("ablation", run).removals[0].systems)


def test_splitting_by_author_ends_a_score_that_rests_on_knowing_the_author():
    def signature(random, label, row, target):
        return code(label, target)

    made = make(signature, 400, targets=12)
    authors = [
        f"{target[0]} {x}" for target, x in zip(made.inputs.row_targets, made.labels, strict=True)
    ]
    signed = replace(made, inputs=replace(made.inputs, row_targets=None), columns={"by": authors})
    usual, apart = (
        results_of(run_on(signed, ["linear"], split_by=x)).systems[0] for x in (None, "by")
    )
    assert usual.kappa.value > 0.9
    assert apart.kappa.low < 0 and apart.kappa.value < 0.1


def test_a_slice_of_one_author_gets_no_interval_when_authors_are_tested_whole():
    authored = replace(make(everyday, 400), columns={"by": list("abcdefgh") * 50})
    found = study("slices", run_on(authored, split_by="by", slice_by=["by"], repeats=4))
    assert {x.lead.reason for x in found.slices if x.column} == {"It needs 5 values of “by”."}
    assert all(x.lead.value is not None for x in found.slices if x.by == "length")
