"""`sentikappa compare --candidate`, with a saved model in place of the system to replace."""

import csv
import json

import numpy as np
import pytest

import sentikappa
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.models.files import pack_model, read_model
from tests.cli.test_compare import compare  # noqa: F401
from tests.support.planted import hashtag, make

NAMES = ("negative", "neutral", "positive")


def rows_of(seed, count=200):
    """The column `old` is right on four rows in five, and `poor` at random."""
    corpus, random = make(hashtag, count, seed), np.random.default_rng(seed + 1)
    return [
        {
            "text": text,
            "label": NAMES[label],
            "old": NAMES[label if row % 5 else label - 1],
            "poor": NAMES[random.integers(3)],
        }
        for row, (text, label) in enumerate(zip(corpus.inputs.texts, corpus.labels, strict=True))
    ]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "new.sentikappa"
    sentikappa.fit(rows_of(0), system="linear", label_column="label", language="en").save(path)
    return path


@pytest.fixture
def check(compare, tmp_path, model):  # noqa: F811
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["text", "label", "old", "poor"])
        writer.writeheader()
        writer.writerows(rows_of(5))
    systems = f"column:old,column:poor,model:{model}"
    usual = ("rows.csv", "--label-column", "label", "--systems", systems)
    return lambda *more, code: compare(*usual, *more, code=code)


AGAINST_OLD = ("--baseline", "column:old", "--margin", 0.05)


def test_the_exit_code_follows_the_candidate_and_not_the_leader(check, model):
    passed = check(*AGAINST_OLD, "--candidate", f"model:{model}", "--json", code=0)
    assert [x["no_worse"] for x in json.loads(passed.stdout)["systems"]] == [None, False, True]
    failed = check(*AGAINST_OLD, "--candidate", "column:poor", code=3)
    assert "column:poor is worse than column:old" in failed.stdout
    lenient = ("--baseline", "column:old", "--margin", 1, "--fail-under", 0.5)
    check(*lenient, code=0)
    assert "The candidate's score" in check(*lenient, "--candidate", "column:poor", code=3).stderr


def test_fail_under_never_judges_the_baseline(check, model):
    against_model = ("--baseline", f"model:{model}", "--margin", 0.05)
    passed = check("--fail-under", 0.85, "--json", code=0)
    old = json.loads(passed.stdout)["systems"][0]["weighted_kappa"]["value"]
    failed = check(*against_model, "--fail-under", 0.85, code=3)
    assert f"aside, the leader's score is {old:.3f}, under 0.85." in failed.stderr
    check(*against_model, "--fail-under", old - 0.01, code=0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--candidate", "column:poor"), "--baseline"),
        ((*AGAINST_OLD, "--candidate", "column:old"), "another system"),
        ((*AGAINST_OLD, "--candidate", "linear"), "not one of the systems"),
        (("--baseline", "watson", "--margin", 0.1), "not one of the systems"),
        (("--baseline", "column:old"), "--margin"),
        (("--margin", 0.1), "--baseline"),
        (("--baseline", "column:old", "--margin", -0.1), "--margin"),
        (("--systems", "model:missing.sentikappa"), "cannot be read"),
    ],
)
def test_a_check_that_cannot_be_made_is_refused(check, arguments, words):
    assert words in check(*arguments, code=2).stderr


def compared(rows, path):
    systems = [f"model:{path}", "column:old"]
    fields = {"baseline": "column:old", "margin": 0.05, "label_column": "label", "language": "en"}
    return sentikappa.compare(rows, systems=systems, **fields)


@pytest.mark.parametrize(
    "change", [lambda x: f"RT {x.upper()}", lambda x: f"{x} Sent from my iPhone"]
)
def test_a_saved_model_is_not_judged_on_the_texts_that_it_learnt(model, change):
    learnt = [row | {"text": change(row["text"])} for row in rows_of(0)[:150]]
    saved = compared([*learnt, *rows_of(5, 50)], model).systems[0]
    assert saved.unanswered == {"a copy of one of the model's training rows": 150}
    assert saved.no_worse is None


def test_a_file_that_does_not_say_what_it_learnt_gets_a_caveat(model, tmp_path):
    saved = read_model(model)
    del saved.arrays["training_keys"]
    (tmp_path / "old.sentikappa").write_bytes(pack_model(saved))
    results = compared(rows_of(5), tmp_path / "old.sentikappa")
    assert "does not say which texts it learnt from" in results.verdict.caveats[0]
    assert "is no worse than column:old" in str(results)
    with pytest.raises(InvalidInput) as refusal:
        compared(rows_of(5), tmp_path)
    assert refusal.value.field == "systems"


def test_a_model_that_needs_targets_is_not_judged_without_them(tmp_path):
    path, fields = tmp_path / "firms.sentikappa", {"label_column": "label", "language": "en"}
    learnt = [row | {"firm": "acme"} for row in rows_of(0, 60)]
    sentikappa.fit(learnt, system="linear", target_column="firm", **fields).save(path)
    with pytest.raises(InvalidInput, match="target_column"):
        compared(rows_of(5, 60), path)
    some = [row | {"firm": "acme" if at % 6 else ""} for at, row in enumerate(rows_of(5, 60))]
    results = sentikappa.compare(some, systems=[f"model:{path}"], target_column="firm", **fields)
    assert results.systems[0].unanswered == {"the row has no target, and the model needs one": 10}
