"""Checking a scored file by labelling some of its rows."""

import csv
import io

import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support.calls import finish, model, ok, refused, upload
from tests.support.changes import add, counts, download, return_sheet, send
from tests.support.labelling import SCALE, as_csv, comments, draw, give, indices, rows, truth


@pytest.fixture
def served(client):
    dataset = upload(client, comments(90, labelled=lambda n: True), target=["bus", "coach"])
    return model(client, dataset_id=dataset["id"], system="linear")


def score(client, served, lines, **fields):
    files = {"file": ("June.csv", as_csv(lines))}
    id = ok(client.post(f"/models/{served['id']}/scorings", files=files, data=fields))["id"]
    assert finish(client, id, "scorings")["status"] == "succeeded"
    return f"/scorings/{id}"


def june(count=60):
    """Every seventh row has no text, so a row's index there is not its place in the file."""
    lines = [
        [x["text"] if n % 7 else "", "vendor's", n] for n, x in enumerate(comments(count, 200))
    ]
    return [["text", "sentiment", "place"], *lines]


def test_the_file_becomes_one_dataset_of_its_own_and_the_model_is_judged_there(client, served):
    scoring = score(client, served, june())
    assert ok(client.get(scoring))["checked"] is None
    first, batch = (ok(client.post(f"{scoring}/batches", json={"size": n})) for n in (5, 30))
    assert first["dataset_id"] == batch["dataset_id"] != served["dataset_id"]
    assert ok(client.get(f"/datasets/{served['dataset_id']}"))["version"] == 1
    path = f"/datasets/{batch['dataset_id']}"
    dataset = ok(client.get(path))
    assert (dataset["name"], dataset["labels"]) == ("June.csv", SCALE)
    assert dataset["target"] == ["bus", "coach"]
    assert (dataset["row_count"], dataset["unlabelled_count"]) == (0, 51)
    assert ok(client.get(scoring))["checked"] is None

    places = {row["index"]: int(row["fields"]["place"]) for row in rows(client, path, rows="all")}
    drawn = [row["index"] for row in rows(client, f"/batches/{batch['id']}")]
    given = {index: truth(200 + places[index] + (index % 4 == 0)) for index in drawn}
    give(client, path, "a", given)
    ok(client.post(f"{path}/rows", json={"rows": [{"text": "Added since", "label": "neutral"}]}))
    scored = list(csv.DictReader(io.StringIO(client.get(f"{scoring}/predictions").text)))
    pairs = [(label, scored[places[index]]["label"]) for index, label in given.items()]
    checked = ok(client.get(scoring))["checked"]
    accuracy = checked["accuracy"]
    assert checked["row_count"] == 30
    assert accuracy["value"] == pytest.approx(sum(a == b for a, b in pairs) / 30)
    assert accuracy["low"] < accuracy["value"] < accuracy["high"]
    assert checked["kappa"]["value"] == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))
    assert checked["whole_file"]["accuracy"]["value"] == pytest.approx(accuracy["value"])
    assert "were expected" in client.get(f"/ui{scoring}").text
    assert ok(client.get(score(client, served, june())))["checked"] == checked

    client.delete(scoring).raise_for_status()
    assert ok(client.get(path))["row_count"] == 31


def test_rows_that_the_model_left_out_are_counted_apart_and_the_check_can_start_again(
    client, served
):
    unknown = [[f"zzz qqq {n}", "", ""] for n in range(4)]
    unknown[0][0] += " zzz,\n" * 30_000
    scoring = score(client, served, [*june(10), *unknown], min_confidence=0.75)
    unanswered = ok(client.get(scoring))["unanswered"] - 2  # Two rows have no text.
    batch = ok(client.post(f"{scoring}/batches", json={}))
    path = f"/datasets/{batch['dataset_id']}"
    give(client, path, "a", dict.fromkeys(range(12), "neutral"))
    checked = ok(client.get(scoring))["checked"]
    assert unanswered > 0
    assert (checked["row_count"], checked["unanswered_count"]) == (12 - unanswered, unanswered)
    refused(client.post(f"{scoring}/batches", json={}), 409)

    client.delete(path).raise_for_status()
    assert ok(client.get(scoring))["checked_dataset_id"] is None
    assert ok(client.post(f"{scoring}/batches", json={}))["size"] == 12


def test_a_text_is_checked_once_for_each_target_that_it_mentions(client):
    labelled = [row | {"target": "bus"} for row in comments(60, labelled=lambda n: True)]
    served = model(client, dataset_id=upload(client, labelled)["id"], system="linear")
    lines = [["text"], ["The bus and the tram were late"], ["Nothing of note"], ["A lovely tram"]]
    scoring = score(client, served, lines, each_target='["bus", "tram"]')
    path = f"/datasets/{ok(client.post(f'{scoring}/batches', json={}))['dataset_id']}"
    assert [row["target"] for row in rows(client, path, rows="all")] == ["bus", "tram", "tram"]
    give(client, path, "a", dict.fromkeys(range(3), "neutral"))
    assert ok(client.get(scoring))["checked"]["row_count"] == 3


def test_the_whole_files_figure_weighs_groups_and_leaves_out_rows_labelled_by_choice(
    client, served
):
    lines = [[x["text"], x["fields"]["route"]] for x in comments(200, 200)]
    scoring = score(client, served, [["text", "route"], *lines])
    scored = list(csv.DictReader(io.StringIO(client.get(f"{scoring}/predictions").text)))
    batch = ok(client.post(f"{scoring}/batches", json={"size": 20, "by": ["route"]}))
    path = f"/datasets/{batch['dataset_id']}"
    drawn = [row["index"] for row in rows(client, f"/batches/{batch['id']}")]

    def label(index, is_right):
        return truth(SCALE.index(scored[index]["label"]) + (not is_right))

    give(client, path, "a", {drawn[-1]: label(drawn[-1], True)})
    assert ok(client.get(scoring))["checked"]["whole_file"] is None
    # The model is wrong on the tenth of the rows that make up half of the batch.
    give(client, path, "a", {n: label(n, scored[n]["route"] == "main") for n in drawn})
    checked = ok(client.get(scoring))["checked"]
    whole = checked["whole_file"]["accuracy"]
    assert (checked["accuracy"]["value"], whole["value"]) == pytest.approx((0.5, 0.9))
    assert whole["low"] < 0.9 < whole["high"]

    chosen = [n for n in range(200) if n not in drawn and scored[n]["route"] == "rare"][:5]
    give(client, path, "a", {n: label(n, False) for n in chosen})
    checked = ok(client.get(scoring))["checked"]
    assert (checked["row_count"], checked["accuracy"]["value"]) == (25, pytest.approx(0.4))
    assert checked["whole_file"]["accuracy"]["value"] == pytest.approx(0.9)
    page = client.get(f"/ui{scoring}").text
    assert "on 90 of 100" in page and "the 20 rows that you labelled at random" in page


def test_rows_that_a_newer_model_learnt_from_the_check_do_not_check_it(client, served):
    texts = [f"{a} {b} {c}" for a in "abcd" for b in "efgh" for c in ("ijk", "lmn", "opq", "rst")]
    lines = [["text"], *zip(texts)]
    first = score(client, served, lines)
    batch = ok(client.post(f"{first}/batches", json={"size": 20}))
    path, drawn = f"/datasets/{batch['dataset_id']}", indices(client, f"/batches/{batch['id']}")
    give(client, path, "a", {index: truth(index) for index in drawn})
    add(client, f"/datasets/{served['dataset_id']}", download(client, path))
    newer = model(client, dataset_id=served["dataset_id"], system="linear")
    second = score(client, newer, lines)
    assert counts(ok(client.get(second)), "checked", "learnt_count") == (None, 20)
    assert "has learnt from 20 rows" in client.get(f"/ui{second}").text

    more = indices(client, draw(client, path, size=15))
    give(client, path, "a", {index: truth(index) for index in more})
    scored = list(csv.DictReader(io.StringIO(client.get(f"{second}/predictions").text)))
    accuracy = sum(scored[index]["label"] == truth(index) for index in more) / 15
    checked = ok(client.get(second))["checked"]
    assert counts(checked, "row_count", "unanswered_count") == (15, 0)
    assert checked["whole_file"]["accuracy"]["value"] == pytest.approx(accuracy)
    assert ok(client.get(first))["checked"]["row_count"] == 35


def test_the_labels_that_a_model_learnt_do_not_check_it_when_they_are_sent_again(client, served):
    lines = [["text"], *([x["text"]] for x in comments(200))]
    scoring = score(client, served, lines)
    batch = ok(client.post(f"{scoring}/batches", json={}))
    path, drawn = f"/datasets/{batch['dataset_id']}", indices(client, f"/batches/{batch['id']}")
    learnt = [index for index in range(90) if index != drawn[0]]
    give(client, path, "a", {index: truth(index) for index in learnt})
    assert counts(ok(client.get(scoring)), "checked", "learnt_count") == (None, len(learnt))


def test_a_scored_file_is_no_sheet_of_a_persons_labels(client, served):
    scoring = score(client, served, [line for line in june() if line[0]])
    path = f"/datasets/{ok(client.post(f'{scoring}/batches', json={}))['dataset_id']}"
    header, *lines = csv.reader(io.StringIO(client.get(f"{scoring}/predictions").text))
    for labeller in ("ann", "final"):
        sent = send(client, f"{path}/labels", [header, *lines], labeller=labeller)
        assert counts(refused(sent), "code", "field") == ("model_labels", "label_column")
    kept = [at for at, name in enumerate(header) if name not in ("target", "reason")]
    trimmed = [[line[at] for at in kept] for line in [header, *lines]]
    for route, fields in [
        (f"{path}/labels", {"labeller": "ann"}),
        (f"/datasets/{served['dataset_id']}/rows", {}),
        ("/datasets", {}),
    ]:
        assert refused(send(client, route, trimmed, **fields))["code"] == "model_labels"
    ok(send(client, "/datasets", trimmed, label_column="label"))
    own = [[*header, "mine"], *([*line, "neutral"] for line in lines)]
    assert return_sheet(client, path, own, labeller="ann", label_column="mine")["new_labels"] == 51
    assert ok(client.get(path))["label_counts"]["neutral"] == 51
    assert ok(client.get(path))["skipped"]["count"] == 0


def test_the_checked_dataset_counts_the_rows_without_a_text(client, served):
    batch = ok(client.post(f"{score(client, served, june())}/batches", json={}))
    [reason] = ok(client.get(f"/datasets/{batch['dataset_id']}"))["skipped"]["reasons"]
    assert counts(reason, "reason", "count") == ("no text", 9)
