"""A verdict's statements in words, and that those never contradict each other."""

import ast
import re
from pathlib import Path

import numpy as np

import sentikappa
from sentikappa.core.results import Comparison, Estimate, Results, Statement
from sentikappa.core.verdict import Ranking
from sentikappa.report import sentences, wording
from tests.evaluation.test_scores import given, guesses, run, trained
from tests.report.test_page import report_of
from tests.support.corpora import jargon
from tests.support.planted import results_of
from tests.support.reports import parse


def test_every_code_has_words_and_all_words_have_a_code():
    package, codes, strings = Path(sentikappa.__file__).parent, set(), set()
    for path in [*package.glob("evaluation/*.py"), *package.glob("pipelines/*/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant):
                strings.add(node.value)
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Statement.of":
                codes.add(getattr(node.args[0], "value", None))
    assert codes - {None} <= sentences.TEMPLATES.keys() <= strings


def test_sentences_are_not_stored_and_come_back_the_same():
    results = results_of(run(given("uploaded:a{0}", guesses(0.5, 1)), given("b", guesses(0.1, 2))))
    stored = results.stored_json()
    assert "beats b" in results.verdict.summary and "beats b" not in stored
    assert sentences.with_sentences(Results.model_validate_json(stored)) == results
    assert "“a{0}” beats b" in results.verdict.with_titles[results.verdict.summary]


def test_whoever_comes_first_is_never_said_to_be_led():
    codes = set()
    for seed in range(24):
        mine, theirs = guesses(0.5, seed), guesses(0.5, 100 + seed)
        if seed % 2:  # A tool that leaves some of its misses blank.
            theirs[np.flatnonzero(theirs != guesses(1, 0))[: 4 * seed]] = -1
        results = results_of(run(trained("mine", mine), given("theirs", theirs), repeats=3))
        first = re.match(r"(First comes|The winner is) (\w+)", wording.opening(results))[2]
        assert not re.search(rf"(leads|beats) {first}", results.verdict.summary)
        codes.add(results.verdict.summary_statements[0].facts.get("outcome", {}).get("code"))
    assert {"not_told_apart", "leads_only_on_all_rows"} <= codes


def test_a_system_that_is_beaten_does_not_lead_on_its_score():
    gap = Estimate(value=0.1, low=0.05, high=0.15)
    pair = Comparison(a="mine", b="theirs", metric="kappa", difference=gap, p_value=0.01)
    kinds, scores = {"mine": "trained", "theirs": "pretrained"}, {"mine": 0.4, "theirs": 0.41}
    ranking = Ranking(kinds, scores, [pair], "kappa")
    assert (ranking.decision(), ranking.best()) == ("train", ["mine"])


def test_penalized_kappa_is_on_the_first_screen_only_as_the_metric():
    report = report_of(jargon(60))
    doubt = Statement.of("other_kappa", metric="penalized_kappa", decision="train")
    report.results.verdict.caveat_statements.append(doubt)
    page = parse(report.html())
    assert "pκ" not in page.one("verdict").text
    assert "On pκ the decision would be to train." in page.one("scores").text
    assert "pκ" in parse(report_of(jargon(60), metric="penalized_kappa").html()).one("verdict").text
