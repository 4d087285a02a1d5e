"""`each_target` from a plain file to a served and an exported model."""

import csv
import io
import json
import subprocess
from collections import defaultdict

import pytest

import sentikappa
from tests.support.calls import experiment, finish, model, ok, refused, upload
from tests.support.service import COMMAND, environment
from tests.support.targets import MIXED, WORDS, labelled_rows

PLAIN = f'id,comment\na,"{MIXED}"\nb,We went on a Friday\nc,\nd,The soup was awful\n'
SCORED = [
    ("a", "food", "positive", ""),
    ("a", "staff", "negative", ""),
    ("b", "", "", "the text mentions no target"),
    ("c", "", "", "the text is empty"),
    ("d", "food", "negative", ""),
]


@pytest.fixture(scope="module")
def linear(client):
    dataset = upload(client, labelled_rows(), each_target=WORDS)
    return model(client, dataset_id=dataset["id"], system="linear")


def ask(client, model, **body):
    return client.post(f"/models/{model['id']}/predict", json=body)


def scored(content):
    rows = csv.DictReader(io.StringIO(content))
    return [(row["id"], row["target"], row["label"], row["reason"]) for row in rows]


def test_a_plain_file_becomes_rows_whose_downloads_name_the_target(client):
    fields = {"each_target": json.dumps(WORDS), "labels": "negative,positive"}
    dataset = ok(client.post("/datasets", files={"file": ("a.csv", PLAIN)}, data=fields))
    assert (dataset["unlabelled_count"], dataset["each_target"]) == (3, WORDS)
    assert {x["reason"]: x["count"] for x in dataset["skipped"]["reasons"]} == {
        "mentions no target": 1,
        "no text": 1,
    }
    path, wanted = f"/datasets/{dataset['id']}/rows", ["food", "staff", "food"]
    assert [x["target"] for x in ok(client.get(path, params={"rows": "all"}))["items"]] == wanted
    download = client.get(path, params={"rows": "all", "format": "csv"}).text
    assert [row["target"] for row in csv.DictReader(io.StringIO(download))] == wanted


def test_predict_labels_each_name_that_a_text_mentions(client, linear):
    found = ok(ask(client, linear, texts=["no such word", MIXED], each_target=WORDS))
    assert [(x["index"], x["target"], x["label"]) for x in found["predictions"]] == [
        (1, "food", "positive"),
        (1, "staff", "negative"),
    ]
    assert found["without_target_count"] == 1
    by_name = ok(ask(client, linear, texts=[MIXED] * 2, targets=["Food", "staff"]))["predictions"]
    assert [x["probabilities"] for x in by_name] == [
        x["probabilities"] for x in found["predictions"]
    ]
    assert set(by_name[0]) == {"label", "probabilities", "reason"}


def test_targets_that_a_model_cannot_heed_are_refused(client, linear):
    both = ask(client, linear, texts=[MIXED], each_target=["soup"], target="soup")
    whole = model(client, dataset_id=upload(client)["id"], system="vader")
    unheeded = ask(client, whole, texts=[MIXED], each_target=["soup"])
    assert refused(both)["field"] == refused(unheeded)["field"] == "each_target"


@pytest.mark.parametrize("fields", [{}, {"each_target": "food: pizza*, soup\nstaff: waiter"}])
def test_a_scored_file_keeps_the_texts_that_mention_nothing(client, linear, fields):
    files = {"file": ("a.csv", PLAIN)}
    started = ok(client.post(f"/models/{linear['id']}/scorings", files=files, data=fields))
    job = finish(client, started["id"], "scorings")
    assert (job["without_target_count"], job["unanswered"]) == (1, 2)
    assert scored(client.get(f"/scorings/{job['id']}/predictions").text) == SCORED


def test_a_scored_file_can_be_scored_again(client, linear):
    content = PLAIN
    for column in ("comment", "text"):
        files, fields = {"file": ("a.csv", content)}, {"text_column": column}
        started = ok(client.post(f"/models/{linear['id']}/scorings", files=files, data=fields))
        assert finish(client, started["id"], "scorings")["without_target_count"] == 1
        content = client.get(f"/scorings/{started['id']}/predictions").text
        assert scored(content) == SCORED


def test_an_exported_model_keeps_the_words(client, linear, tmp_path):
    (file := tmp_path / "a.sentikappa").write_bytes(
        client.get(f"/models/{linear['id']}/export").content
    )
    loaded = sentikappa.load(file)
    assert [x.label for x in loaded.predict([MIXED], target="staff")] == ["negative"]
    found = loaded.predict([MIXED], each_target=loaded.info.each_target)
    assert [(x.target, x.label) for x in found] == [("food", "positive"), ("staff", "negative")]

    (texts := tmp_path / "a.csv").write_text(PLAIN)
    words = ["--each-target", "food: pizza*, soup", "--each-target", "staff: waiter"]
    done = subprocess.run(
        [COMMAND, "predict", file, texts, *words],
        capture_output=True,
        text=True,
        env=environment(tmp_path),
        check=True,
    )
    assert scored(done.stdout) == SCORED


def test_a_text_s_rows_are_tested_together_and_downloaded_with_their_targets(client):
    dataset = upload(client, labelled_rows(), each_target=WORDS)
    id = experiment(client, dataset, systems=["linear"], repeats=2, analyses=[])["experiment_id"]
    download = client.get(f"/experiments/{id}/predictions", params={"format": "csv", "split": 0})
    targets = defaultdict(list)
    for row in csv.DictReader(io.StringIO(download.text)):
        targets[row["text"]].append(row["target"])
    assert {tuple(sorted(names)) for names in targets.values()} == {("food", "staff")}


def test_an_added_file_is_split_as_the_first_was(client):
    fields = {"each_target": json.dumps(WORDS), "labels": "negative,positive"}
    dataset = ok(client.post("/datasets", files={"file": ("a.csv", PLAIN)}, data=fields))
    path = f"/datasets/{dataset['id']}/rows"
    ok(client.post(path, files={"file": ("b.csv", PLAIN + "e,Our host spilt the soup\n")}))
    rows = ok(client.get(path, params={"rows": "all"}))["items"]
    assert [(row["id"], row["target"]) for row in rows[3:]] == [("e", "food"), ("e", "staff")]
