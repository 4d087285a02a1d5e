"""The pipeline from predictions to the verdict, on systems whose skill the test decides."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.progress import Progress
from sentikappa.core.systems import Answer, Prediction
from sentikappa.evaluation import system_runner
from sentikappa.evaluation.contenders import Contender, GivenAnswers
from sentikappa.evaluation.run import execute, prepare_run
from sentikappa.evaluation.scores import score
from tests.support.corpora import corpus_of

TRUTH = np.random.default_rng(0).integers(0, 3, 600).astype(np.int8)
CORPUS = corpus_of(map(str, range(600)), TRUTH)


def guesses(skill, seed):
    random = np.random.default_rng(seed)
    return np.where(random.random(600) < skill, TRUTH, random.integers(0, 3, 600)).astype(np.int8)


class Scripted:
    """A trained system that predicts what it was told to, whatever it is fitted on."""

    def __init__(self, labels):
        self.labels, self.fitted_on = labels, []

    def prepare(self, inputs, advance):
        return self

    def load(self, arrays):
        raise NotImplementedError

    def fit(self, rows, labels, label_count, seed):
        self.fitted_on.append((seed, rows, labels))
        return self

    def predict(self, rows):
        return Prediction(self.labels[rows], np.eye(3)[self.labels[rows]])


def trained(name, labels):
    return Contender(name, name, "trained", Scripted(labels))


def given(name, labels, **more):
    return Contender(name, name, "pretrained", GivenAnswers(labels, False), **more)


def run(*contenders, corpus=CORPUS, **protocol):
    return execute(prepare_run(corpus, EvaluationConfig(**protocol), contenders), Progress())


def linear_kappa(labels, rows):
    return cohen_kappa_score(TRUTH[rows], labels[rows], weights="linear")


def test_a_trained_system_is_scored_and_compared_split_by_split():
    mine, theirs = guesses(0.6, 1), guesses(0.5, 2)
    theirs[:50] = -1
    done = run(trained("mine", mine), given("theirs", theirs))
    scores = score(done)
    alone = [linear_kappa(mine, test) for test in done.splits.test]
    shared = done.splits.test & (theirs >= 0)
    gaps = np.array([linear_kappa(mine, rows) - linear_kappa(theirs, rows) for rows in shared])
    error = np.sqrt((1 / 30 + done.splits.test_to_train) * gaps.var(ddof=1))
    gap = scores.comparisons[0].difference

    assert scores.systems[0].weighted_kappa.value == pytest.approx(np.mean(alone))
    assert scores.systems[1].weighted_kappa.value == pytest.approx(
        linear_kappa(theirs, theirs >= 0)
    )
    assert (gap.low, gap.high) == pytest.approx(stats.t.interval(0.95, 29, gaps.mean(), error))
    assert [system.coverage for system in scores.systems] == [1, 550 / 600]
    assert [label.support for label in scores.systems[0].per_class] == np.bincount(TRUTH).tolist()


def test_a_fit_is_given_its_training_rows_and_their_labels_alone():
    contender = trained("mine", TRUTH)
    splits = run(contender).splits
    seen = {seed: (rows, labels) for seed, rows, labels in contender.runner.fitted_on}
    assert len(seen) == 30
    for split, test in enumerate(splits.test):
        rows, labels = seen[splits.seed_for(split)]
        assert (rows.tolist(), labels.tolist()) == (
            np.flatnonzero(~test).tolist(),
            TRUTH[~test].tolist(),
        )


def test_each_distinct_question_is_asked_once_and_joined_by_position():
    class Echo:
        def answer(self, questions, advance):
            self.asked = questions
            return [Answer(1 if aliases == ("x",) else -1) for _, aliases in questions]

    targets = [("x",), ("y",), ("x",), ("x",), ("y",)]
    corpus, echo = corpus_of("aaabc", [2, 0, 2, 2, 0], row_targets=targets), Echo()
    outcome = system_runner.SystemRunner(corpus).run(
        Contender("e", "e", "pretrained", echo), None, Progress()
    )
    assert len(echo.asked) == 4
    assert outcome.predicted.tolist() == [2, 0, 2, 2, 0]


def test_adding_a_system_moves_no_other_score():
    pair = trained("mine", guesses(0.6, 1)), given("theirs", guesses(0.5, 2))
    patchy = np.where(np.arange(600) % 2, guesses(0.5, 3), -1).astype(np.int8)
    before, after = score(run(*pair)), score(run(given("patchy", patchy), *pair))
    for old, new in zip(before.systems, after.systems[1:], strict=True):
        assert old.model_dump(exclude={"seconds"}) == new.model_dump(exclude={"seconds"})
    assert before.comparisons[0].difference == after.comparisons[-1].difference


@pytest.mark.parametrize(
    ("skills", "decision", "best", "words"),
    [
        ((0.8, 0.3, 0.2), "train", ["mine"], "mine beats the best pretrained system, first"),
        ((0.2, 0.8, 0.8), "pretrained", ["first", "second"], "Use a pretrained system"),
        ((0.5, 0.5, 0.1), "undecided", ["first", "mine"], "may be chance"),
    ],
)
def test_the_verdict(skills, decision, best, words):
    mine, first, second = (guesses(skill, seed) for seed, skill in enumerate(skills, 5))
    verdict = score(
        run(trained("mine", mine), given("first", first), given("second", second))
    ).verdict
    assert (verdict.decision, sorted(verdict.best)) == (decision, best)
    assert words in verdict.summary
    assert "texts drawn like this corpus" in verdict.summary


def test_one_kind_of_system_gives_no_decision():
    verdict = score(run(given("a", guesses(0.2, 1)), given("b", guesses(0.7, 2)))).verdict
    assert (verdict.decision, verdict.best) == (None, ["b"])
    assert "b beats a in wκ by 0.5" in verdict.summary


def test_a_win_on_the_easy_rows_alone_is_undecided():
    easy_only = np.where(np.arange(600) < 200, TRUTH, -1).astype(np.int8)
    contenders = trained("mine", guesses(0.6, 1)), given("picky", easy_only)
    verdict = score(run(*contenders)).verdict
    assert verdict.decision == "undecided"
    assert "not once unanswered rows count as neutral" in verdict.summary
    assert "“pretrained” on the answered rows alone, but “train”" in verdict.caveats[1]

    counted = score(run(*contenders, unanswered="neutral"))
    filled = np.where(easy_only < 0, 1, easy_only)
    assert counted.verdict.decision == "train"
    assert counted.systems[1].coverage == 1 / 3
    assert counted.systems[1].weighted_kappa.value == pytest.approx(
        linear_kappa(filled, slice(None))
    )


def test_a_system_that_answers_nothing_has_no_score_and_cannot_be_beaten():
    scores = score(run(trained("mine", guesses(0.9, 1)), given("mute", np.full(600, -1, np.int8))))
    assert scores.systems[1].kappa.value is None
    assert scores.comparisons[0].p_value is None
    assert (scores.verdict.decision, scores.verdict.best) == ("undecided", ["mine"])


def test_caveats_name_lexicons_and_a_variant_that_disagrees():
    wrong = np.random.default_rng(1).random(600)
    far = np.where((wrong < 0.4) & (TRUTH != 1), 2 - TRUTH, TRUTH).astype(np.int8)
    near = np.where(wrong > 0.5, np.where(TRUTH == 1, 0, 1), TRUTH).astype(np.int8)
    verdict = score(
        run(trained("far", far), given("near", near, lexicon=True), metric="kappa")
    ).verdict
    assert verdict.decision == "train"
    assert "On quadratic κ the decision would be “pretrained”." in verdict.caveats
    assert any("lexicons" in caveat for caveat in verdict.caveats)


def test_bounds_stay_within_what_a_metric_can_be():
    almost = TRUTH.copy()
    almost[0] = (almost[0] + 1) % 3
    assert score(run(trained("mine", almost))).systems[0].kappa.high == 1


@pytest.mark.parametrize("positives", [2, 3, 6])
def test_a_handful_of_rows_of_one_label_proves_nothing(positives):
    """Both systems are at chance, and the splits hardly differ: the few rows are in all of them."""
    truth = (np.arange(200) < positives).astype(np.int8)
    corpus = corpus_of(map(str, range(200)), truth, label_count=2)
    verdicts = []
    for seed in range(40):
        coin = (np.random.default_rng(seed).random(200) < 0.4).astype(np.int8)
        done = run(trained("majority", 0 * truth), given("coin", coin), corpus=corpus, repeats=10)
        verdicts.append(score(done).verdict)
    assert {verdict.decision for verdict in verdicts} == {"undecided"}
    assert f"“1” ({positives})" in verdicts[0].caveats[-1]


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (TRUTH, "equals the labels on every row"),
        (2 - guesses(0.6, 1), "worse than guessing"),
        (guesses(0, 1), "cannot be told from guessing"),
        (guesses(0.15, 1), "agrees only slightly"),
    ],
)
def test_caveats_question_scores_that_are_poor_or_too_good(labels, words):
    assert words in score(run(given("tool", labels))).verdict.caveats[0]
