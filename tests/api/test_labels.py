"""Datasets that grow: rows, labels and versions."""

import csv
import io
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from uuid import uuid4

import httpx
import openpyxl
import pytest

from tests.support.calls import by_name, experiment, finish, metrics, ok, refused, start, upload
from tests.support.labelling import (
    SCALE,
    as_csv,
    comments,
    give,
    indices,
    new_dataset,
    rows,
    truth,
)
from tests.support.service import wait_until


def send_file(client, path, content, file_name="more.csv", **fields):
    return client.post(path, files={"file": (file_name, content)}, data=fields)


def assert_counts_match_rows(client, path):
    dataset, labels = (
        ok(client.get(path)),
        Counter(x["label"] for x in rows(client, path, rows="all")),
    )
    assert dataset["unlabelled_count"] == labels.pop(None, 0)
    assert (dataset["row_count"], +Counter(dataset["label_counts"])) == (labels.total(), labels)


def test_other_columns_and_unlabelled_rows_are_kept_as_written(client):
    file = "text,label,zip,when\nLate,negative,00123,3/4/24\nHm,,1.50,\nGood,positive, x ,NA\n"
    dataset = ok(send_file(client, "/datasets", file))
    path = f"/datasets/{dataset['id']}"
    assert (dataset["row_count"], dataset["unlabelled_count"]) == (2, 1)
    assert (dataset["columns"], dataset["version"]) == (["zip", "when"], 1)
    assert [x["fields"]["zip"] for x in rows(client, path, rows="all")] == ["00123", "1.50", " x "]
    assert (indices(client, path), indices(client, path, rows="unlabelled")) == ([0, 2], [1])


def test_labels_are_added_changed_and_withdrawn_and_each_version_stays(client):
    path = new_dataset(client, 6)
    assert give(client, path, "a", {1: "neutral", 2: "Positive"})["version"] == 2
    assert give(client, path, "A ", {1: "neutral"})["version"] == 2
    give(client, path, "a", {1: "negative", 2: None})
    by_id = {"labeller": "b", "labels": [{"id": "c4", "label": "neutral"}]}
    assert ok(client.post(f"{path}/labels", json=by_id))["row_count"] == 2

    def labels(**query):
        return {row["index"]: row["labels"] for row in rows(client, path, **query)}

    assert labels() == {1: {"a": "negative"}, 4: {"b": "neutral"}}
    assert labels(version=2) == {1: {"a": "neutral"}, 2: {"a": "positive"}}
    assert labels(version=1) == {}
    refused(client.get(f"{path}/rows?version=9"), 404)
    assert_counts_match_rows(client, path)


def test_disputes_are_listed_until_final_settles_them(client):
    path = new_dataset(client, 40)
    assert ok(client.get(f"{path}/agreement"))["alpha"]["value"] is None
    give(client, path, "a", {n: truth(n) for n in range(30)})
    give(client, path, "b", {n: truth(n + (n < 15)) for n in range(10, 40)})
    agreement = ok(client.get(f"{path}/agreement"))
    [pair] = agreement["pairs"]
    assert (pair["a"], pair["b"], pair["row_count"]) == ("a", "b", 20)
    assert agreement["alpha"]["low"] < agreement["alpha"]["value"] < agreement["alpha"]["high"]
    assert indices(client, path, rows="disputed") == [10, 11, 12, 13, 14]
    assert_counts_match_rows(client, path)

    give(client, path, "Final", {10: truth(12)})
    assert indices(client, path, rows="disputed") == [11, 12, 13, 14]
    assert rows(client, path)[10]["label"] == truth(12)
    assert ok(client.get(f"{path}/agreement")) == agreement | {"disputed_count": 4}


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"index": 6, "label": "neutral"}, "Label 2: no row has the index 6"),
        ({"index": 10**30, "label": "neutral"}, "no row has the index"),
        ({"id": "c9", "label": "neutral"}, "no row has the id 'c9'"),
        ({"id": "twice", "label": "neutral"}, "several rows have"),
        ({"index": 1, "label": "mixed"}, "'mixed' is not on the dataset's scale"),
        ({"index": 1}, "Send either"),
        ({"label": "neutral"}, "Send `index` or `id`"),
    ],
)
def test_one_wrong_label_saves_none(client, wrong, words):
    twins = [{"text": text, "id": "twice"} for text in ("one", "two")]
    path = f"/datasets/{upload(client, comments(4) + twins, labels=SCALE)['id']}"
    body = {"labeller": "a", "labels": [{"index": 0, "label": "neutral"}, wrong]}
    assert words in refused(client.post(f"{path}/labels", json=body))["detail"]
    assert ok(client.get(path))["version"] == 1


def test_added_rows_keep_every_index_id_and_column_in_place(client):
    path = new_dataset(client, 990, lambda n: n % 2)
    first = rows(client, path, rows="all")
    lines = [[f"New text {n}", truth(n), truth(n + 1), f"town {n}"] for n in range(1020)]
    file = as_csv([["text", "ann", "bo", "town"], *lines])
    grown = ok(send_file(client, f"{path}/rows", file, label_columns="ann,bo"))
    assert (grown["version"], grown["columns"]) == (2, ["route", "town"])
    assert (grown["added"]["first_index"], grown["added"]["row_count"]) == (990, 1020)
    ok(client.post(f"{path}/rows", json={"rows": comments(3, 5000), "target": "bus"}))

    found = rows(client, path, rows="all")
    assert found[:990] == [row | {"fields": row["fields"] | {"town": ""}} for row in first]
    assert [
        [x["text"], x["labels"]["ann"], x["labels"]["bo"], x["fields"]["town"]]
        for x in found[990:2010]
    ] == lines
    assert {(x["id"], x["target"], x["fields"]["route"]) for x in found[990:2010]} == {
        (None, None, "")
    }
    assert [(x["id"], x["target"]) for x in found[2010:]] == [(f"c500{n}", "bus") for n in range(3)]
    assert rows(client, path, rows="all", version=1) == first
    assert_counts_match_rows(client, path)


def test_an_added_file_is_read_like_the_first(client):
    first = "id,title,said,stars\n1,Bus,It was late,1\n2,Tram,It was good,5\n"
    options = {
        "text_column": "said",
        "label_map": '{"1": "bad", "5": "good"}',
        "labels": "bad,good",
    }
    path = f"/datasets/{ok(send_file(client, '/datasets', first, **options))['id']}"
    grown = ok(send_file(client, f"{path}/rows", first + "3,A long title of many words,Fine,5\n"))
    assert (grown["added"]["row_count"], grown["added"]["known_count"]) == (1, 2)
    ok(send_file(client, f"{path}/rows", "comment\nNo label and another header\n"))
    assert [(x["text"], x["label"]) for x in rows(client, path, rows="all", offset=2)] == [
        ("Fine", "good"),
        ("No label and another header", None),
    ]
    refused(send_file(client, f"{path}/rows", first), 409)
    assert "3" in refused(send_file(client, f"{path}/rows", "said,stars\nSo so,3\n"))["detail"]


def test_a_retry_adds_no_rows_twice(client):
    path, headers = new_dataset(client, 5), {"Idempotency-Key": uuid4().hex}

    def add(text):
        return client.post(f"{path}/rows", json={"rows": [{"text": text}]}, headers=headers)

    with ThreadPoolExecutor(3) as pool:
        assert {ok(x)["unlabelled_count"] for x in pool.map(add, ["Again"] * 3)} == {6}
    refused(add("Another"))


def test_an_experiment_and_its_later_studies_keep_their_version(client):
    path = new_dataset(client, 150, lambda n: n % 5)
    dataset = ok(client.get(path))
    answers = "\n".join(truth(n) for n in range(150))
    ok(send_file(client, f"{path}/predictions", answers, "answers.txt", name="tool"))
    request = {"systems": ["linear", "uploaded:tool"], "repeats": 2}
    with_study = experiment(client, dataset, **request, analyses=["learning_curve"])
    old = f"/experiments/{start(client, dataset, **request)}"

    give(client, path, "final", {n: truth(n + 1) for n in range(60)})
    ok(client.post(f"{path}/rows", json={"rows": comments(30, 150, lambda n: True)}))
    results = metrics(client, old.rpartition("/")[2])
    assert (results["dataset_version"], results["row_count"]) == (1, 120)
    assert by_name(results)["uploaded:tool"]["accuracy"]["value"] == 1
    predicted = ok(client.get(f"{old}/predictions?limit=500"))["items"]
    assert [(x["id"], x["label"]) for x in predicted] == [
        (f"c{n}", truth(n)) for n in range(150) if n % 5
    ]
    study = ok(client.post(f"{old}/analyses", json={"analyses": ["learning_curve"]}))
    finish(client, study["id"], "study-jobs")
    curves = [
        ok(client.get(f"{x}/analyses/learning_curve")) | {"experiment_id": None}
        for x in (old, f"/experiments/{with_study['experiment_id']}")
    ]
    assert curves[0] == curves[1]

    new = experiment(client, dataset, **request)
    tool = by_name(new)["uploaded:tool"]
    assert (new["dataset_version"], new["row_count"]) == (3, 162)
    assert tool["coverage"] == pytest.approx(132 / 162)
    assert new["provenance"]["data_sha256"] != results["provenance"]["data_sha256"]


def test_the_audit_follows_the_labels(client):
    path = new_dataset(client, 60, lambda n: n < 6)

    def findings():
        return {finding["kind"] for finding in ok(client.get(path))["audit"]["findings"]}

    assert "rare_labels" in findings()
    give(client, path, "a", {n: truth(n) for n in range(60)})
    assert "rare_labels" not in findings() | findings()


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_rows_go_out_as_a_sheet_and_corrected_labels_come_back(client, format):
    texts = ["=1+1", "Señor, the bus", "two\nlines", "@bus late"]
    sent = [{"text": x, "label": "neutral", "fields": {"index": "007"}} for x in texts]
    sent[0]["label"] = "negative"
    dataset = upload(client, sent, labels=SCALE, name="My bus.csv")
    path = f"/datasets/{dataset['id']}"
    response = client.get(f"{path}/rows?format={format}")
    assert f"My-bus-rows.{format}" in response.headers["content-disposition"]
    if format == "csv":
        lines = list(csv.reader(io.StringIO(response.text)))
    else:
        sheet = openpyxl.load_workbook(io.BytesIO(response.content)).active
        lines = [list(line) for line in sheet.values]
    assert lines[0] == ["index", "id", "text", "label", "target", "source_index"]
    assert [line[2].removeprefix("'") for line in lines[1:]] == texts
    assert lines[1][5] == "007"

    lines[2][3], lines[3][3] = "positive", None
    assert refused(send_file(client, f"{path}/labels", as_csv(lines)))["field"] == "labeller"
    assert (
        ok(send_file(client, f"{path}/labels", as_csv(lines), labeller="file"))["saved_count"] == 1
    )
    assert [x["label"] for x in rows(client, path)] == [
        "negative",
        "positive",
        "neutral",
        "neutral",
    ]


def test_a_sheet_whose_texts_belong_to_other_rows_is_refused(client):
    path = new_dataset(client, 20)
    lines = [[19 - n, row["text"], truth(n)] for n, row in enumerate(comments(20))]
    file = as_csv([["index", "text", "label"], *lines])
    assert "sorted" in refused(send_file(client, f"{path}/labels", file, labeller="a"))["detail"]


def test_a_sheet_may_name_rows_by_id_and_hold_several_labellers(client):
    path = new_dataset(client, 5)
    file = "id,labeller,label\nc3,a,neutral\nc3,b,neutral\nc1,b,positive\n"
    assert ok(send_file(client, f"{path}/labels", file))["saved_count"] == 3
    assert [x["labels"] for x in rows(client, path)] == [
        {"b": "positive"},
        {"a": "neutral", "b": "neutral"},
    ]


def test_rows_can_be_searched(client):
    path = new_dataset(client, 30, lambda n: n < 15)
    assert indices(client, path, search="LOVELY") == [2, 5, 8, 11, 14]
    assert indices(client, path, search="c29", rows="all") == [29]
    assert ok(client.get(f"{path}/rows?search=%25&rows=all")) == {"items": [], "total": 0}


def test_a_dataset_can_be_renamed_and_sheets_get_names_of_their_own(client):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet in (book.active, book.create_sheet("May")):
        for line in [["text", "label"], ["Late", "negative"], ["Good", "positive"]]:
            sheet.append(line)
    book.save(file)
    dataset = ok(
        send_file(client, "/datasets", file.getvalue(), "bus.xlsx", sheet="May", group="x")
    )
    assert dataset["name"] == "bus.xlsx (May)"
    path = f"/datasets/{dataset['id']}"
    assert ok(client.patch(path, json={"name": "Spring"})) == dataset | {"name": "Spring"}
    ok(client.patch(path, json={"group": None}))
    assert ok(client.get(path)) == dataset | {"name": "Spring", "group": None}


def test_no_label_is_lost_to_other_labellers_or_to_a_kill(start_service):
    service = start_service("--no-worker")
    path, acknowledged = new_dataset(service.client, 900), set()

    def label(labeller):
        with suppress(httpx.TransportError):
            for index in range(900):
                give(service.client, path, labeller, {index: truth(index)})
                acknowledged.add((index, labeller))

    with ThreadPoolExecutor(4) as pool:
        labelling = pool.map(label, "abcd")
        try:
            wait_until(lambda: len(acknowledged) > 150)
        finally:
            service.kill()
        list(labelling)
    client = start_service("--no-worker").client
    stored = {(row["index"], name) for row in rows(client, path) for name in row["labels"]}
    assert acknowledged <= stored and len(stored) <= len(acknowledged) + 4
    assert ok(client.get(path))["version"] == len(stored) + 1
    assert_counts_match_rows(client, path)
