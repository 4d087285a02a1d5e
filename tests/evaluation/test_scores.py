"""The pipeline from predictions to the verdict, on systems whose skill the test decides."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from sentikappa.core.config import EvaluationConfig
from sentikappa.core.progress import Progress
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Answer, Prediction
from sentikappa.errors import InvalidInput
from sentikappa.evaluation import system_runner
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers
from sentikappa.evaluation.run import execute, prepare_run
from sentikappa.studies.leaders import Leaders
from sentikappa.studies.side_by_side import column
from tests.support.corpora import corpus_of
from tests.support.planted import results_of, uploaded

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
    return ComparedSystem(name, name, "trained", Scripted(labels))


def given(name, labels, **more):
    return ComparedSystem(name, name, "pretrained", GivenAnswers(labels, False), **more)


def run(*compared_systems, corpus=CORPUS, **protocol):
    return execute(prepare_run(corpus, EvaluationConfig(**protocol), compared_systems), Progress())


def linear_kappa(labels, rows):
    return cohen_kappa_score(TRUTH[rows], labels[rows], weights="linear")


def test_a_trained_system_is_scored_and_compared_split_by_split():
    mine, theirs = guesses(0.6, 1), guesses(0.5, 2)
    theirs[:50] = -1
    done = run(trained("mine", mine), given("theirs", theirs))
    scores = results_of(done)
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
    compared = trained("mine", TRUTH)
    splits = run(compared).splits
    seen = {seed: (rows, labels) for seed, rows, labels in compared.runner.fitted_on}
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
        ComparedSystem("e", "e", "pretrained", echo), None, Progress()
    )
    assert len(echo.asked) == 4
    assert outcome.predicted.tolist() == [2, 0, 2, 2, 0]


def test_adding_a_system_moves_no_other_score():
    pair = trained("mine", guesses(0.6, 1)), given("theirs", guesses(0.5, 2))
    patchy = np.where(np.arange(600) % 2, guesses(0.5, 3), -1).astype(np.int8)
    before, after = results_of(run(*pair)), results_of(run(given("patchy", patchy), *pair))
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
    verdict = results_of(
        run(trained("mine", mine), given("first", first), given("second", second))
    ).verdict
    assert (verdict.decision, sorted(verdict.best)) == (decision, best)
    assert words in verdict.summary
    assert "texts drawn like this corpus" in verdict.summary


def test_one_kind_of_system_gives_no_decision():
    verdict = results_of(run(given("a", guesses(0.2, 1)), given("b", guesses(0.7, 2)))).verdict
    assert (verdict.decision, verdict.best) == (None, ["b"])
    assert "b beats a in wκ by 0.5" in verdict.summary


def test_a_win_on_the_easy_rows_alone_is_undecided():
    easy_only = np.where(np.arange(600) < 330, TRUTH, -1).astype(np.int8)
    compared_systems = trained("mine", guesses(0.75, 1)), given("picky", easy_only)
    verdict = results_of(run(*compared_systems)).verdict
    assert (verdict.decision, verdict.best[0]) == ("undecided", "mine")
    assert "mine leads picky when unanswered rows count as neutral, but trails" in verdict.summary

    counted = results_of(run(*compared_systems, unanswered="neutral"))
    on_all_rows = linear_kappa(np.where(easy_only < 0, 1, easy_only), slice(None))
    assert counted.verdict.decision == "train"
    assert counted.systems[1].coverage == 0.55
    assert counted.systems[1].weighted_kappa.value == pytest.approx(on_all_rows)
    assert any(f"wκ is {on_all_rows:.2f} instead of 1.00" in x for x in verdict.caveats)


def test_leaving_one_class_blank_wins_nothing_even_at_high_coverage():
    theirs = guesses(0.97, 2)
    theirs[np.flatnonzero(TRUTH == 0)[:58]] = -1
    scores = results_of(run(trained("mine", guesses(0.89, 1)), given("theirs", theirs)))
    (pair,) = scores.comparisons
    assert scores.systems[1].coverage > 0.9
    assert pair.difference.value < 0 and pair.p_value < 0.05 < pair.p_value_on_all_rows
    assert scores.verdict.decision == "undecided"
    assert any("theirs answered 90.3% of the rows" in x for x in scores.verdict.caveats)


@pytest.mark.parametrize("answered", [0, 18, 290])
def test_a_system_that_answers_under_half_neither_leads_nor_blocks(answered):
    pair = trained("mine", guesses(0.5, 1)), given("theirs", guesses(0.3, 2))
    sparse = given("sparse", np.where(np.arange(600) < answered, TRUTH, -1).astype(np.int8))
    without, done = results_of(run(*pair)), run(*pair, sparse)
    scores = results_of(done)
    assert (scores.verdict.decision, scores.verdict.best) == ("train", ["mine"])
    assert scores.verdict.summary == without.verdict.summary
    assert scores.comparisons[0] == without.comparisons[0]
    assert any("too few to take part" in caveat for caveat in scores.verdict.caveats)
    assert results_of(run(pair[0], sparse)).verdict.decision is None
    assert results_of(run(sparse)).verdict.best == []


def test_the_verdict_the_studies_and_side_by_side_have_one_leader():
    picky = np.where(np.arange(600) < 330, TRUTH, -1).astype(np.int8)
    done = run(
        trained("mine", guesses(0.3, 1)), given("picky", picky), given("steady", guesses(0.8, 2))
    )
    results = results_of(done)
    assert results.verdict.best[0] == "steady"
    assert Leaders.of(done).pretrained.name == column("", None, results).pretrained == "steady"


def test_three_way_answers_score_the_same_on_words_and_on_numbers():
    words = Scale(("very negative", "negative", "neutral", "positive", "very positive"))
    truth = np.random.default_rng(0).integers(0, 5, 600)
    polarities = np.sign(truth - 2) + 1
    numbered = corpus_of(map(str, range(600)), truth, label_count=5)
    on_numbers = results_of(run(uploaded(polarities, as_polarity=True), corpus=numbered))
    on_words = results_of(run(uploaded(polarities + 1), corpus=replace(numbered, scale=words)))
    assert on_words.systems[0].weighted_kappa == on_numbers.systems[0].weighted_kappa
    only = "only 3 of the 5 labels: “very negative”, “neutral” and “very positive”"
    assert only in on_words.verdict.caveats[0]


def test_the_verdict_says_when_a_tool_never_gives_a_label():
    caveats = results_of(run(given("binary", np.where(TRUTH == 1, 0, TRUTH)))).verdict.caveats
    assert "never answers “1”" in caveats[0]


def test_rows_that_a_window_cuts_are_counted():
    class ShortSighted:
        def answer(self, questions, advance):
            return [Answer(int(text) % 3 - 1) for text, _ in questions]

        def count_cut(self, inputs):
            return sum(len(text) > 2 for text in inputs.texts)

    scores = results_of(run(ComparedSystem("short", "short", "pretrained", ShortSighted())))
    assert scores.systems[0].cut_rows == 500
    assert "short read only the start of the text in 500 rows." in scores.verdict.caveats


def test_beating_word_lists_is_not_called_beating_pretrained_systems():
    mine, lexicon = trained("mine", guesses(0.8, 1)), given("list", guesses(0.3, 2), lexicon=True)
    assert "Only word lists were beaten" in results_of(run(mine, lexicon)).verdict.summary
    wider = results_of(run(mine, lexicon, given("model", guesses(0.4, 3)))).verdict
    assert wider.decision == "train" and "word list" not in wider.summary


def test_labels_with_no_order_get_no_weighted_score_whatever_their_positions():
    theirs = guesses(0.5, 2)
    theirs[:50] = -1
    found = []
    for places in np.array([[0, 1, 2, -1], [2, 0, 1, -1]], np.int8):
        corpus = replace(CORPUS, labels=places[TRUTH], scale=Scale(tuple("abc"), ordered=False))
        (system,) = results_of(
            run(given("x", places[theirs]), corpus=corpus, metric="kappa")
        ).systems
        assert system.weighted_kappa.value is system.penalized_kappa.chance is None
        assert "no order" in system.quadratic_kappa.reason
        found.append((system.kappa.value, system.score_on_all_rows))
    assert found[0] == pytest.approx(found[1])
    for field, value in {"metric": "weighted_kappa", "unanswered": "neutral"}.items():
        with pytest.raises(InvalidInput) as refusal:
            run(given("x", theirs), corpus=corpus, **{"metric": "kappa", field: value})
        assert refusal.value.field == field


def test_a_trained_system_reports_progress_while_it_prepares():
    class Slow(Scripted):
        def prepare(self, inputs, advance):
            advance(len(inputs) // 2)
            return self

    told = []
    slow = ComparedSystem("slow", "slow", "trained", Slow(TRUTH), model="encoder")
    execute(prepare_run(CORPUS, EvaluationConfig(), [slow]), Progress(lambda *x: told.append(x)))
    assert (pytest.approx(0.45), "reading the texts for slow") in told


def test_caveats_name_lexicons_and_a_variant_that_disagrees():
    wrong = np.random.default_rng(1).random(600)
    far = np.where((wrong < 0.4) & (TRUTH != 1), 2 - TRUTH, TRUTH).astype(np.int8)
    near = np.where(wrong > 0.5, np.where(TRUTH == 1, 0, 1), TRUTH).astype(np.int8)
    verdict = results_of(
        run(trained("far", far), given("near", near, lexicon=True), metric="kappa")
    ).verdict
    assert verdict.decision == "train"
    assert "On quadratic κ the decision would be to use a pretrained system." in verdict.caveats
    assert any("lexicons" in caveat for caveat in verdict.caveats)


def test_bounds_stay_within_what_a_metric_can_be():
    almost = TRUTH.copy()
    almost[0] = (almost[0] + 1) % 3
    assert results_of(run(trained("mine", almost))).systems[0].kappa.high == 1


@pytest.mark.parametrize("positives", [2, 3, 6])
def test_a_handful_of_rows_of_one_label_proves_nothing(positives):
    """Both systems are at chance, and the splits hardly differ: the few rows are in all of them."""
    truth = (np.arange(200) < positives).astype(np.int8)
    corpus = corpus_of(map(str, range(200)), truth, label_count=2)
    verdicts = []
    for seed in range(40):
        coin = (np.random.default_rng(seed).random(200) < 0.4).astype(np.int8)
        done = run(trained("majority", 0 * truth), given("coin", coin), corpus=corpus, repeats=10)
        verdicts.append(results_of(done).verdict)
    assert {verdict.decision for verdict in verdicts} == {"undecided"}
    assert f"“1” ({positives})" in verdicts[0].caveats[-1]


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (TRUTH, "equals the labels on every row"),
        (2 - guesses(0.6, 1), "worse than guessing"),
        (guesses(0, 1), "not shown to do better than guessing"),
        (guesses(0.15, 1), "agrees only slightly"),
    ],
)
def test_caveats_question_scores_that_are_poor_or_too_good(labels, words):
    assert words in results_of(run(given("tool", labels))).verdict.caveats[0]
