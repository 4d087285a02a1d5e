"""`sentikappa.compare`, as a notebook calls it."""

import csv
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import sentikappa
from sentikappa.pipelines.experiments import plans
from sentikappa_service.examples import EXAMPLE, example_rows
from tests.support.calls import by_name, numbers
from tests.support.corpora import jargon
from tests.support.shared import DATA, needs_corpora
from tests.support.stand_ins import WatsonStandIn
from tests.support.tiny_encoder import tiny_environment

FAST = {"systems": ["linear", "vader"], "repeats": 3}


def rows_of(pairs, **fields):
    return [{"text": text, "label": label, **fields} for text, label in pairs]


def document(data, **fields):
    return sentikappa.compare(data, **fields).model_dump(mode="json")


def set_environment(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))


def test_a_path_frames_and_dicts_give_the_same_numbers():
    sources = [EXAMPLE, str(EXAMPLE), pd.read_csv(EXAMPLE), pl.read_csv(EXAMPLE)]
    first, *others = (numbers(document(source, **FAST)) for source in sources)
    assert others == [first] * 3
    assert numbers(document(example_rows(), **FAST))["systems"] == first["systems"]


def test_results_show_and_save_their_report(tmp_path):
    results = sentikappa.compare(EXAMPLE, name="<b>mine</b>", analyses=["text_profile"], **FAST)
    results.save_report(tmp_path / "report.html")
    assert "&lt;b&gt;mine" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.fullmatch(r"<iframe [^<>]*></iframe>", results._repr_html_())
    assert results.verdict.summary in str(results)
    assert list(results.studies) == ["text_profile", "robustness"]
    assert results.dataset.row_count == 220


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"text_column": "none"}, "text_column"),
        ({"txt_column": "text"}, "txt_column"),
        ({"repeats": 0}, "repeats"),
        ({"systems": ["none"]}, "systems"),
        ({"systems": ["uploaded:x"]}, "systems"),
        ({"systems": ["column:x"]}, "systems"),
        ({"split_by": "author"}, "split_by"),
        ({"test_where": "all"}, "test_where"),
        ({"max_calls": -1}, "max_calls"),
    ],
)
def test_an_error_names_the_argument(arguments, field):
    with pytest.raises(sentikappa.InvalidInput) as refusal:
        sentikappa.compare(EXAMPLE, **FAST | arguments)
    assert refusal.value.field == field
    assert not re.search(r"POST|GET|--|\$", str(refusal.value))


def test_a_comparison_loads_no_service_and_changes_nothing_global():
    script = """if True:
        import gc, os, sys
        before = dict(os.environ), gc.get_threshold()
        import sentikappa
        assert not {"numpy", "pydantic"} & sys.modules.keys()
        os.fork = None
        sentikappa.compare(sys.argv[1], preset="quick", repeats=2)
        unwanted = {"sentikappa_service", "fastapi", "sqlalchemy", "dbos", "textblob"}
        assert not unwanted & sys.modules.keys()
        assert (dict(os.environ), gc.get_threshold()) == before
    """
    subprocess.run([sys.executable, "-c", script, EXAMPLE], check=True)


def test_paid_answers_are_kept_in_a_file(tmp_path, monkeypatch):
    fields = {"systems": ["watson"], "cache": tmp_path / "paid.db"}
    rows = rows_of(jargon(12))
    with WatsonStandIn() as watson:
        set_environment(monkeypatch, watson.environment)
        with pytest.raises(sentikappa.InvalidInput, match="raise `max_calls`"):
            sentikappa.compare(rows, max_calls=11, **fields)
        first, second = document(rows, **fields), document(rows, max_calls=0, **fields)
        assert len(watson.calls) == 12
    assert first["systems"][0]["confusion_matrix"] == second["systems"][0]["confusion_matrix"]
    assert b"zork" not in (tmp_path / "paid.db").read_bytes()


def test_fit_and_a_table_say_what_they_will_buy(tmp_path, monkeypatch, caplog):
    system = {"name": "calibrated", "system": "watson"}
    with WatsonStandIn() as watson:
        set_environment(monkeypatch, watson.environment)
        model = sentikappa.fit(rows_of(jargon(30)), system, language="en", cache=tmp_path / "a.db")
        assert "will get up to 30 new calls, about $0.09" in caplog.text
        model.predict_table([{"text": "Late again."}, {"text": "On time."}])
        assert "will get up to 2 new calls" in caplog.text


class TestDefaultSystems:
    QUICK = ("random_forest", "linear", "vader", "textblob")

    def test_language_models_take_part(self, monkeypatch):
        set_environment(monkeypatch, tiny_environment())
        results = document(rows_of(jargon(60)), repeats=2, language="en")
        assert set(by_name(results)) == {*self.QUICK, "hybrid", "zero_shot"}
        assert results["notes"] == []

    def test_without_their_model_the_quick_set_runs_with_a_note(self, monkeypatch, tmp_path):
        monkeypatch.setenv("SENTIKAPPA_ENTAILMENT_MODEL", str(tmp_path / "none"))
        rows = rows_of(jargon(60))
        results = document(rows, repeats=2, language="en")
        assert tuple(by_name(results)) == self.QUICK and "left out" in results["notes"][0]
        with pytest.raises(sentikappa.UpstreamFailure):
            sentikappa.compare(rows, systems=["hybrid"])

    def test_many_different_texts_get_the_quick_set_but_many_copies_do_not(self, monkeypatch):
        set_environment(monkeypatch, tiny_environment())
        monkeypatch.setattr(plans, "MOST_TEXTS_FOR_LANGUAGE_MODELS", 50)
        results = document(rows_of(jargon(51)), repeats=2, language="en")
        assert tuple(by_name(results)) == self.QUICK and "over 50" in results["notes"][0]
        assert "hybrid" in by_name(document(rows_of(jargon(50) * 2), repeats=2, language="en"))

    def test_labels_with_no_order_get_only_systems_that_can_give_them(self):
        rows = rows_of((text, ["joy", "anger", "fear"][label]) for text, label in jargon(60))
        results = document(rows, ordered=False, preset="quick", repeats=2, language="en")
        assert list(by_name(results)) == ["random_forest", "linear"]
        assert results["protocol"]["metric"] == "kappa" and len(results["notes"]) == 2
        with pytest.raises(sentikappa.InvalidInput, match="no order"):
            sentikappa.compare(rows, ordered=False, systems=["vader"], language="en")


class TestFixedTestSet:
    TRAIN, TEST = jargon(150), jargon(90, seed=1)

    def test_it_gives_the_score_of_a_model_on_the_same_rows(self):
        model = sentikappa.fit(rows_of(self.TRAIN), system="linear")
        texts, labels = zip(*self.TEST, strict=True)
        said = [int(prediction.label) for prediction in model.predict(list(texts))]
        pooled = rows_of(self.TEST, part="Test") + rows_of(self.TRAIN, part="train")
        for results in (
            sentikappa.compare(pooled, test_where="PART=test", systems=["linear"]),
            sentikappa.compare(
                rows_of(self.TRAIN), test_dataset=rows_of(self.TEST), systems=["linear"]
            ),
        ):
            kappa = results.systems[0].kappa
            assert kappa.value == pytest.approx(cohen_kappa_score(labels, said))
            assert kappa.low < kappa.value < kappa.high

    def test_a_value_that_no_row_has_is_refused_with_those_there_are(self):
        with pytest.raises(sentikappa.InvalidInput, match="column has: train"):
            sentikappa.compare(rows_of(self.TRAIN, part="train"), test_where="part=test")


def test_a_column_is_a_pretrained_system():
    pairs, random = jargon(90), np.random.default_rng(0)
    tool = [label if random.random() < 0.7 else 1 for _, label in pairs]
    rows = [row | {"Tool": said} for row, said in zip(rows_of(pairs), tool, strict=True)]
    rows += [{"text": "not yet labelled", "label": None, "Tool": 0}]
    results = sentikappa.compare(rows[::-1], label_column="label", systems=["column:tool"])
    expected = cohen_kappa_score([label for _, label in pairs], tool)
    assert results.systems[0].kappa.value == pytest.approx(expected)


def test_the_leaders_score_gains_nothing_from_blanks_or_from_a_label_in_the_text():
    rows = rows_of(jargon(240, signal=0))
    perfect = [row | {"tool": row["label"] if at % 3 else None} for at, row in enumerate(rows)]
    results = sentikappa.compare(perfect, label_column="label", systems=["column:tool"])
    assert results.systems[0].weighted_kappa.value == 1 and results.leader_score < 0.8
    words = ["negative", "neutral", "positive"]
    telling = rows_of(
        (f"[{words[row['label']][:3].upper()}] {row['text']}", words[row["label"]]) for row in rows
    )
    results = sentikappa.compare(telling, systems=["linear"], repeats=3)
    assert results.systems[0].weighted_kappa.value > 0.8 and results.leader_score < 0.2


def test_keywords_may_be_arrays_and_an_index_may_repeat_a_column():
    frame = pd.read_csv(EXAMPLE).set_index("label", drop=False)
    labels = np.array(["negative", "neutral", "positive"])
    assert sentikappa.compare(frame, labels=labels, systems=["vader"]).row_count == 220


def test_too_much_work_is_refused():
    forests = [{"name": "random_forest", "trees": 1_000, "as": str(n)} for n in range(16)]
    with pytest.raises(sentikappa.InvalidInput, match="SENTIKAPPA_MAX_WORK"):
        sentikappa.compare(rows_of(jargon(30)), systems=forests, repeats=10_000)


@needs_corpora
def test_near_copies_with_random_labels_score_nothing():
    with (DATA / "real" / "Tweets.csv").open(encoding="utf-8", newline="") as file:
        tweets = [row["text"] for row in csv.DictReader(file)][::36]
    labels = np.random.default_rng(0).integers(0, 3, len(tweets)).tolist()
    changes = [
        lambda text: re.sub("[.,!?]", "", text) + "!!",
        lambda text: f"'@someone {text}",
        lambda text: text[: len(text) * 3 // 4] + "…",
        lambda text: f"{text} #travel",
    ]
    rows = [x for change in changes for x in rows_of(zip(map(change, tweets), labels, strict=True))]
    results = sentikappa.compare(rows, systems=["linear"], repeats=8)
    assert abs(results.systems[0].kappa.value) < 0.08
    assert results.dataset.audit.duplicate_rows > 0.95 * 3 * len(tweets)
