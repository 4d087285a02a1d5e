import csv
import io
import json
import os
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from sentikappa import InvalidInput, compare, fit, load, shares
from sentikappa.core.corpus import Texts
from sentikappa.core.mapping import answers_to_labels
from sentikappa.core.scale import Scale
from sentikappa.pipelines.models import predictor
from sentikappa.pipelines.models.as_system import as_compared_system
from sentikappa.pipelines.models.referenced import ReferencedModel
from sentikappa.systems import parallel
from sentikappa.systems.choosing import ChosenSystem
from tests.support.stand_ins import WatsonStandIn
from tests.support.systems import ask, context_for
from tests.support.tiny_encoder import tiny_environment

LABELS = ["negative", "neutral", "positive"]
CLUES = [["awful", "late", "filthy"], ["route", "today", "stop"], ["great", "kind", "clean"]]
NEW = ["awful and filthy", "a great, kind driver", "the 9 😀", " "]


def comments(count, seed=0, shares=(0.65, 0.25, 0.1), filler="w"):
    """Rows whose clues are often wrong, so that no model can be sure of them."""
    random, rows = np.random.default_rng(seed), []
    for label in random.choice(3, count, p=shares):
        moods = np.where(random.random(2) < 0.6, label, random.integers(3, size=2))
        words = [random.choice(CLUES[mood]) for mood in moods]
        words += [f"{filler}{number}" for number in random.zipf(1.3, 8) % 500]
        rows.append({"text": " ".join(random.permutation(words)), "label": LABELS[label]})
    return rows


def texts_of(rows):
    return [row["text"] for row in rows]


@pytest.fixture(scope="module", autouse=True)
def _tiny_encoder():
    with pytest.MonkeyPatch.context() as patch:
        for setting in tiny_environment().items():
            patch.setenv(*setting)
        yield


@pytest.fixture(scope="module")
def linear():
    return fit(comments(600), "linear", language="en")


@pytest.mark.parametrize("system", ["linear", "random_forest", "calibrated"])
def test_probabilities_come_true_as_often_as_they_say(system):
    model, new = fit(comments(600), system, language="en"), comments(3_000, seed=1)
    found = model.predict(texts_of(new))
    stated = np.array([x.probabilities[x.label] for x in found])
    right = np.array([x.label == row["label"] for x, row in zip(found, new, strict=True)])
    assert abs(np.bincount((stated * 10).astype(int), right - stated)).sum() / len(new) < 0.05
    shares = np.mean([list(x.probabilities.values()) for x in found], axis=0)
    assert shares == pytest.approx([0.65, 0.25, 0.1], abs=0.04)
    assert model.expected.accuracy.value == pytest.approx(right.mean(), abs=0.06)


def test_copies_do_not_make_a_model_sure_of_noise():
    rows = comments(150)
    noise = np.random.default_rng(0).choice(LABELS, len(rows))
    copies = [
        {"text": row["text"] + end, "label": str(label)}
        for row, label in zip(rows, noise, strict=True)
        for end in ("", "!", " #tag", " https://example.org")
    ]
    model = fit(copies, "linear", language="en")
    assert model.expected.kappa.value < 0.15
    found = model.predict(texts_of(comments(200, seed=1)))
    assert np.mean([x.probabilities[x.label] for x in found]) < 0.45


def test_a_minimum_confidence_trades_coverage_for_accuracy_as_expected(linear):
    new = comments(3_000, seed=1)
    plain = linear.predict(texts_of(new))
    everything, *_ = levels = linear.expected.by_confidence
    level = next(level for level in levels if level.min_confidence == 0.8)
    found = linear.predict(texts_of(new), min_confidence=0.8)
    for sure, usual in zip(found, plain, strict=True):
        assert sure.probabilities == usual.probabilities
        assert sure.label == (usual.label if usual.probabilities[usual.label] >= 0.8 else None)
        assert (sure.reason is None) == (sure.label is not None)
    right = [x.label == row["label"] for x, row in zip(found, new, strict=True) if x.label]
    assert len(right) / len(new) == pytest.approx(level.coverage, abs=0.08)
    assert everything.accuracy.high < level.accuracy.low < np.mean(right) < level.accuracy.high


def test_blank_texts_get_no_label(linear):
    blanks = ["", " \n", "\u200b", None, float("nan"), pd.NA]
    assert {(x.label, x.probabilities, x.reason) for x in linear.predict(blanks)} == {
        (None, None, "the text is empty")
    }
    stripping = fit(comments(30), "linear", strip=["hashtags"], language="en")
    assert [x.label is None for x in stripping.predict(["#late", "late #late"])] == [True, False]


def test_on_two_labels_no_opinion_is_no_label():
    two = [{"text": "bad", "label": "negative"}, {"text": "good", "label": "positive"}]
    model = fit(two, "vader", language="en")
    found = model.predict(["awful", "the bus", "great"])
    assert [x.label for x in found] == ["negative", None, "positive"]
    assert "no opinion" in found[1].reason
    three = fit([*two, {"text": "bus", "label": "neutral"}], "vader", language="en")
    assert three.predict(["the bus"])[0].label == "neutral"
    with pytest.raises(InvalidInput, match="Leave `min_confidence` out"):
        model.predict(["awful"], min_confidence=0.5)


def test_labels_with_no_order_are_served_as_they_are():
    names = dict(zip(LABELS, ["anger", "boredom", "joy"], strict=True))
    rows = [row | {"label": names[row["label"]]} for row in comments(200)]
    model = fit(rows, "linear", ordered=False, language="en")
    assert [x.label for x in model.predict(["awful late filthy", "great kind"])] == ["anger", "joy"]
    assert model.expected.weighted_kappa.value is None
    assert model.expected.kappa.value > 0.2
    with pytest.raises(InvalidInput, match="order") as refusal:
        fit(rows, "vader", ordered=False, language="en")
    assert refusal.value.field == "system"


def test_columns_of_frames_are_texts_and_a_lone_string_is_refused(linear):
    expected = linear.predict(NEW)
    for texts in (pd.Series(NEW), pl.Series(NEW), np.array(NEW), iter(NEW)):
        assert linear.predict(texts) == expected
    for wrong in ("one text", pd.DataFrame({"text": NEW}), [1], 1):
        with pytest.raises(InvalidInput) as refusal:
            linear.predict(wrong)
        assert refusal.value.field == "texts"


@pytest.mark.parametrize("system", ["linear", "random_forest", "hybrid", "calibrated", "textblob"])
def test_a_saved_model_answers_the_same_and_holds_no_text_or_path(system, tmp_path):
    rows, path = comments(80), tmp_path / "model.sentikappa"
    model = fit(rows, system, language="en")
    model.save(path)
    loaded = load(path)
    assert (loaded.predict(NEW), loaded.info) == (model.predict(NEW), model.info)
    assert loaded.predict_table(rows) == model.predict_table(rows)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    private = [*texts_of(rows), *(x for x in tiny_environment().values() if "/" in x)]
    assert not [x for x in private if any(x.encode() in data for data in members.values())]
    assert json.loads(members.pop("model.json"))["format_version"] == 2
    assert all(np.load(io.BytesIO(data)).dtype.kind in "fiub" for data in members.values())


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["model.json"])
    change(members, manifest)
    with zipfile.ZipFile(changed := path.with_suffix(".changed"), "w") as archive:
        for name, data in (members | {"model.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    return changed


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda files, manifest: manifest.update(format_version=3, model=None), "newer_model"),
        (lambda files, manifest: manifest["model"].update(system="future"), "newer_model"),
        (lambda files, manifest: manifest["model"].update(options={"a": 1}), "damaged_model"),
        (lambda files, manifest: manifest["model"].update(labels=["a", "b"]), "damaged_model"),
        (lambda files, manifest: files.pop("calibration_matrix.npy"), "damaged_model"),
        (lambda files, manifest: files.update({"idf0.npy": as_npy([{}])}), "damaged_model"),
        (lambda files, manifest: files.update({"idf0.npy": b"text"}), "damaged_model"),
    ],
    ids=["version", "system", "option", "labels", "missing", "pickle", "no array"],
)
def test_a_changed_file_is_refused(linear, tmp_path, change, code):
    linear.save(tmp_path / "model")
    with pytest.raises(InvalidInput) as refusal:
        load(rewritten(tmp_path / "model", change))
    assert refusal.value.code == code


def test_a_cut_or_garbled_file_is_refused_or_still_right(linear, tmp_path):
    linear.save(path := tmp_path / "model")
    whole, refused = path.read_bytes(), 0
    places = [*range(0, len(whole), len(whole) // 20), *range(len(whole) - 900, len(whole), 23)]
    for place in places:
        for data in (whole[:place], whole[:place] + b"\xff\xfe" + whole[place + 2 :]):
            path.write_bytes(data)
            try:
                assert load(path).predict(NEW) == linear.predict(NEW)
            except InvalidInput as error:
                refused += error.code == "damaged_model"
    assert refused > len(places)
    with pytest.raises(InvalidInput, match="cannot be read"):
        load(tmp_path / "absent")


def test_a_file_sends_no_text_anywhere_unasked(monkeypatch, tmp_path):
    with WatsonStandIn() as watson:
        for name, value in watson.environment.items():
            monkeypatch.setenv(name, value)
        system = {"name": "watson", "max_calls": 2}
        fit(comments(9), system, language="en").save(path := tmp_path / "model")
        assert not any(
            x.encode() in path.read_bytes() for x in watson.environment.values() if x[9:]
        )
        with pytest.raises(InvalidInput, match="allow_remote"):
            load(path)
        model, rows = load(path, allow_remote=True), [{"text": f"good bus {n}"} for n in range(3)]
        with pytest.raises(InvalidInput, match="max_calls"):
            model.predict_table(rows)
        assert not watson.calls
        assert model.predict_table(rows, max_calls=3).label_counts["positive"] == 3
        assert [x.label for x in model.predict(["bad bus today", " "])] == ["negative", None]
        assert len(watson.calls) == 4


def test_a_calls_cap_holds_for_the_model_files_that_it_names(monkeypatch, tmp_path):
    with WatsonStandIn() as watson:
        for name, value in watson.environment.items():
            monkeypatch.setenv(name, value)
        system = {"name": "calibrated", "system": {"name": "watson", "max_calls": 40}}
        fit(comments(30), system, language="en").save(path := tmp_path / "model")
        watson.reset()
        rows = [{"text": f"good w{n} x{n}", "label": LABELS[n % 3]} for n in range(60)]
        asked = {"allow_remote": True, "language": "en"}
        with pytest.raises(InvalidInput, match="max_calls"):
            compare(rows[:30], systems=[f"model:{path}"], max_calls=0, **asked)
        half = [*rows[:15], *({"text": x["text"]} for x in rows[15:30])]
        with pytest.raises(InvalidInput, match="max_calls"):
            shares(half, system=f"model:{path}", max_calls=5, **asked)
        assert not watson.calls
        compare(rows, systems=[f"model:{path}"], max_calls=60, **asked)
        assert len(watson.calls) == 60


def test_a_table_comes_back_whole(linear, tmp_path):
    rows = [
        ["Ticket ID", "text", "label", "source_label", "région"],
        ["007", "=awful and filthy", "x", "y", "Nord"],
        ["008", "", "", "", "Süd"],
        ["", "", "", "", ""],
        ["009", "a great,\nkind driver", "", "", "1.50"],
    ]
    with (path := tmp_path / "may.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    summary = linear.predict_table(path, tmp_path / "out.xlsx", text_column="text")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    header, *found = sheet.values
    ours = ("index", "id", "text", "target", "label", *(f"probability_{x}" for x in LABELS))
    theirs = ("Ticket ID", "source_text", "source_source_label", "source_label", "région")
    assert header == (*ours, "reason", *theirs)
    assert [[cell or "" for cell in row[-5:]] for row in found[:-1]] == rows[1:-1]
    assert found[-1][-5:] == ("009", "a great,\nkind driver", None, None, 1.5)
    assert sheet.cell(sheet.max_row, sheet.max_column).number_format == "0.00"
    assert [row[4] for row in found] == ["negative", None, None, "positive"]
    assert summary.unanswered == 2
    linear.predict_table(path, tmp_path / "out.csv", text_column="text")
    assert (tmp_path / "out.csv").read_bytes().startswith("\ufeffindex,".encode())


def test_a_failed_write_leaves_the_earlier_file(linear, tmp_path):
    (output := tmp_path / "out.xlsx").write_text("earlier")
    with pytest.raises(InvalidInput, match="Excel"):
        linear.predict_table([{"text": "late " * 7_000}], output)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_shares_come_from_probabilities_whatever_the_minimum_confidence(linear):
    new = comments(6_000, seed=2)
    summary = linear.predict_table(new, min_confidence=0.7)
    by_text = [list(x.probabilities.values()) for x in linear.predict(texts_of(new))]
    assert [x.value for x in summary.shares.values()] == pytest.approx(np.mean(by_text, axis=0))
    assert sum(summary.label_counts.values()) + summary.unanswered == len(new)
    assert summary.unanswered > 1_000
    assert "model alone" in summary.shares_note
    assert summary.drift.detected is False


def test_other_texts_are_drift_wherever_they_stand_in_the_file(linear):
    drift = linear.predict_table(comments(5_000, seed=1) + comments(5_000, filler="v")).drift
    assert (drift.detected, drift.new_words[0]) == (True, "v1")
    assert linear.predict_table(comments(1, seed=1) * 500).drift.detected is None


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["positive", "neutral", "negative"], ["negative", "positive"]),
        (["-1", "0", "1"], ["-1", "1"]),
        (["1", "2", "3", "4", "5"], ["1", "5"]),
        (["very negative", *LABELS, "very positive"], ["very negative", "very positive"]),
    ],
)
def test_as_a_system_it_answers_by_name_or_position_or_polarity(linear, labels, expected):
    scale = Scale(tuple(labels))
    system = as_system(linear, scale)
    mapped = answers_to_labels(ask(system, [NEW[0], NEW[1], " "]), scale)
    assert [labels[label] for label in mapped.labels[:2]] == expected
    assert mapped.reasons == {2: "the text is empty"}
    with pytest.raises(InvalidInput, match="match by name"):
        as_system(linear, Scale(("joy", "anger"), ordered=False))


def as_system(model, scale):
    referenced = ReferencedModel(model._saved, model._context, training_texts=list)
    chosen = ChosenSystem(name="mine", system="model:x", options={})
    return as_compared_system(referenced, chosen, context_for(scale=scale), Texts(NEW)).runner


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(
    ("system", "is_spread"),
    [
        ("linear", True),
        ("random_forest", True),
        ("vader", True),
        ({"name": "distilled", "recheck": 0}, True),
        ("distilled", False),
        ("hybrid", False),
    ],
)
def test_a_table_is_labelled_alike_on_any_number_of_cores(system, is_spread, monkeypatch, tmp_path):
    model, table = fit(comments(150), system, language="en"), comments(600, seed=1)
    monkeypatch.setattr(predictor, "_ROWS_A_PART", 10)  # So there are several steps of parts.
    alone = model.predict_table(table, tmp_path / "alone.csv")
    predict = predictor.Predictor.predict

    def predict_and_sign(*arguments):
        (tmp_path / f"{os.getpid()}.pid").touch()
        return predict(*arguments)

    monkeypatch.setattr(predictor.Predictor, "predict", predict_and_sign)
    monkeypatch.setattr(parallel, "_forking_allowed", True)
    monkeypatch.setattr(parallel, "cpu_count", lambda: 2)
    assert model.predict_table(table, tmp_path / "spread.csv") == alone
    assert (tmp_path / "spread.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()
    assert (len([*tmp_path.glob("*.pid")]) > 1) is is_spread
