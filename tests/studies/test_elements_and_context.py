from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, stats

from sentikappa.core.corpus import Texts
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers
from sentikappa.studies.context import surprise_bounds
from tests.support.corpora import corpus_of
from tests.support.planted import HASHTAGS, code, everyday, hashtag, make, noise, run_on, study


@pytest.fixture(scope="module")
def tagged():
    """Only hashtags carry the label."""
    return run_on(make(hashtag, 300))


def test_ablation_takes_the_gain_away_with_the_hashtags_alone(tagged):
    found = study("ablation", tagged)
    removals = {removal.removed: removal for removal in found.removals}
    assert found.lead.low > 0.7
    for removed in ("hashtags", "all"):
        assert removals[removed].lead.low < 0 < removals[removed].lead.high
        assert removals[removed].lead_change.sign == removals[removed].systems[0].change.sign == -1
    assert removals["mentions"].lead_change.sign == removals["urls"].lead_change.sign == 0
    assert found.findings[0].startswith("Without hashtags")


def test_ablation_equals_an_experiment_with_strip():
    def shouted(random, label, row, target):
        return ("#awful", "#table", "#great")[label] if row % 2 else ""

    corpus = make(shouted, 150)
    removal = study("ablation", run_on(corpus, repeats=3)).removals[0]
    stripped = run_on(corpus, repeats=3, strip=["hashtags"])
    for system in removal.systems:
        outcome = stripped.outcomes[system.system]
        assert system.score == stripped.scoreboard.score(outcome, "weighted_kappa")
    assert removal.systems[1].change.sign == -1


def test_ablation_does_not_pretend_to_ask_uploaded_predictions():
    corpus = make(hashtag, 60)
    given = ComparedSystem("theirs", "uploaded:x", "pretrained", GivenAnswers(corpus.labels, False))
    removal = study("ablation", run_on(corpus, ["linear", given], repeats=2)).removals[0]
    assert removal.systems[1].change.value is removal.lead_change.value is None
    assert "Uploaded" in removal.systems[1].change.reason


def test_context_names_the_hashtags_with_rows_that_only_training_got_right(tagged):
    found = study("context", tagged)
    established = {term.term: term for term in found.terms if term.established}
    assert established.keys() == {HASHTAGS[0], HASHTAGS[2]} == {x.term for x in found.terms[:2]}
    negative = established[HASHTAGS[0]]
    assert (negative.everyday, negative.pull) == (0, pytest.approx(-1, abs=0.15))
    assert len(negative.examples) == 3
    for example in negative.examples:
        assert example.text == tagged.corpus.inputs.texts[example.index]
        assert (example.label, example.pretrained_label != "-1") == ("-1", True)
    assert HASHTAGS[0] in found.findings[0]


def test_context_finds_a_word_turned_round_but_not_those_that_mean_what_they_say():
    def slang(random, label, row, target):
        return "sick" if label == 2 and row % 3 == 0 else everyday(random, label, row, target)

    found = study("context", run_on(make(slang, 600), ["vader"]))
    assert [term.term for term in found.terms if term.established] == ["sick"]
    assert found.terms[0].everyday < 0 < found.terms[0].pull


def test_a_retweet_does_not_prove_its_words_and_examples_are_short():
    corpus = make(noise, 200)
    quotes = [f"reply{row} they blorft us all once more this year" for row in range(30)]
    texts = [*corpus.inputs.texts, *quotes, *["blorft again"] * 30]
    copied = replace(corpus, inputs=Texts(texts), labels=np.r_[corpus.labels, np.zeros(60, "i1")])
    assert "blorft" not in [x.term for x in study("context", run_on(copied, ["vader"])).terms]
    long = make(lambda *row: f"{hashtag(*row)} {'table ' * 60}", 90)
    terms = study("context", run_on(long, repeats=3)).terms
    assert {len(example.text) for term in terms for example in term.examples} == {200}


@pytest.mark.parametrize(("texts", "positive"), [(5, 5), (8, 4), (30, 9), (200, 25), (200, 1)])
def test_a_terms_p_value_is_never_below_the_exact_tail(texts, positive):
    labels = np.r_[np.ones(50), np.zeros(950)].astype(np.int8)
    holds = np.zeros((1, 1000))
    holds[0, 50 - positive : 50 - positive + texts] = 1
    _, (bound,) = surprise_bounds(
        sparse.csr_array(holds), labels, np.zeros(1000, np.int8), np.array([-1.0, 1.0])
    )
    exact = stats.hypergeom(1000, 50, texts)
    tail = 2 * min(exact.sf(positive - 1), exact.cdf(positive))
    assert tail <= bound <= 300 * tail


def test_a_single_hashtag_says_nothing_about_hashtags():
    texts = [f"{code(row)} {'#tag' if row == 0 else 'good'}" for row in range(60)]
    found = study("ablation", run_on(corpus_of(texts, [0, 1, 2] * 20), repeats=3))
    assert found.findings == ["It could not be tested: they stand in only 1 row."]
