import csv
import io

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support.calls import by_name, experiment, numbers, ok, refused, start, upload
from tests.support.corpora import jargon


@pytest.fixture(scope="module")
def example(client):
    return upload(client)


@pytest.fixture(scope="module")
def results(client, example):
    return experiment(client, example, preset="quick", repeats=4)


def predictions(client, results, **query):
    path = f"/experiments/{results['experiment_id']}/predictions"
    return ok(client.get(path, params={"limit": 1000, **query}))["items"]


def test_the_main_job(client):
    dataset = upload(client, jargon(300))
    response = client.post("/experiments", json={"dataset_id": dataset["id"], "preset": "quick"})
    assert response.status_code == 202
    ended = ok(client.get(response.headers["location"], params={"wait": 300}))
    assert (ended["status"], ended["progress"]["fraction"], ended["error"]) == (
        "succeeded",
        1,
        None,
    )

    found = ok(client.get(f"{response.headers['location']}/metrics"))
    protocol = {"repeats": 30, "test_size": 0.4, "seed": 0, "metric": "weighted_kappa"}
    assert found["protocol"].items() >= protocol.items()
    assert {name: system["kind"] for name, system in by_name(found).items()} == {
        "random_forest": "trained",
        "linear": "trained",
        "vader": "pretrained",
        "textblob": "pretrained",
    }
    assert len(found["comparisons"]) == 6
    assert found["verdict"]["decision"] == "train"


def test_the_stored_predictions_give_the_reported_scores(client, results):
    def kappa(rows, name):
        said = [row["predictions"][name]["label"] for row in rows]
        return cohen_kappa_score([row["label"] for row in rows], said, labels=results["labels"])

    splits = [predictions(client, results, split=split) for split in range(4)]
    assert by_name(results)["linear"]["kappa"]["value"] == pytest.approx(
        np.mean([kappa(rows, "linear") for rows in splits])
    )
    assert by_name(results)["vader"]["kappa"]["value"] == pytest.approx(
        kappa(predictions(client, results, system="vader"), "vader")
    )


def test_rows_can_be_filtered(client, results):
    def said(row):
        return {one["label"] for one in row["predictions"].values()} - {None}

    def hit(row, name):
        return row["predictions"][name]["label"] == row["label"]

    rows = predictions(client, results)
    for query, wanted in [
        ({"rows": "disagreements"}, lambda row: len(said(row)) > 1),
        ({"rows": "contradicted"}, lambda row: row["label"] not in said(row)),
        ({"label": "neutral"}, lambda row: row["label"] == "neutral"),
        ({"right": "linear", "wrong": "vader"}, lambda r: hit(r, "linear") and not hit(r, "vader")),
    ]:
        assert predictions(client, results, **query) == [*filter(wanted, rows)] != []
    path = f"/experiments/{results['experiment_id']}/predictions?system=watson"
    assert "linear" in refused(client.get(path))["detail"]


def test_exported_text_cannot_become_a_formula(client):
    texts = ['=HYPERLINK("x")', "@bus late", " +1+1", "-2", 'a "b",\nc', "fine"]
    dataset = upload(client, list(zip(texts, [-1, -1, 1, 1, 0, 0], strict=True)))
    id = experiment(client, dataset, systems=["vader"])["experiment_id"]
    exported = client.get(f"/experiments/{id}/predictions?format=csv")
    rows = list(csv.DictReader(io.StringIO(exported.text, newline="")))
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts[:3]] + texts[3:]
    assert rows[0]["label"] == "-1"


def test_the_same_request_gives_the_same_numbers(client, example, results):
    assert numbers(experiment(client, example, preset="quick", repeats=4)) == numbers(results)
    other = experiment(client, example, preset="quick", repeats=4, seed=1)
    assert by_name(other)["linear"]["kappa"] != by_name(results)["linear"]["kappa"]


def test_a_single_split_has_no_interval_and_no_winner(client, example):
    found = experiment(client, example, repeats=1, systems=["linear", "vader"])
    kappa = by_name(found)["linear"]["kappa"]
    assert kappa["value"] > 0 and kappa["low"] is None and "single split" in kappa["reason"]
    assert found["verdict"]["decision"] == "undecided"


def test_stars_can_be_collapsed_to_polarity(client):
    dataset = upload(client, jargon(100, label_count=5))
    native = experiment(client, dataset, systems=["vader"])
    collapsed = experiment(client, dataset, systems=["vader"], scale="polarity")
    assert (len(native["labels"]), native["systems"][0]["mapping"]) == (5, "equal_bands")
    assert "negative = 0, 1; neutral = 2; positive = 3, 4" in collapsed["notes"][0]
    assert collapsed["labels"] == ["negative", "neutral", "positive"]
    assert {row["label"] for row in predictions(client, collapsed)} == set(collapsed["labels"])


def test_english_systems_are_left_out_of_other_languages(client):
    dataset = upload(client, jargon(60), language="es")
    found = experiment(client, dataset, preset="quick", repeats=2)
    assert list(by_name(found)) == ["random_forest", "linear"]
    assert found["verdict"]["decision"] is None
    assert "VADER was left out" in found["notes"][0]
    named = client.post("/experiments", json={"dataset_id": dataset["id"], "systems": ["vader"]})
    assert "'es'" in refused(named)["detail"]


def test_odd_texts_and_a_label_with_one_row_run_on_every_default_system(client):
    rows = [*jargon(30, label_count=2), ("😀", 0), ("so very good " * 16_000, 1), ("\0 alone", 2)]
    found = experiment(client, upload(client, rows), repeats=3)
    assert [system["coverage"] for system in found["systems"]] == [1] * 6


def test_fields_beside_the_thesis_preset_win(client, example):
    body = {"dataset_id": example["id"], "preset": "thesis"}
    preset = ok(client.post("/experiments/quote", json=body))
    assert (preset["protocol"]["repeats"], preset["protocol"]["metric"]) == (
        1000,
        "penalized_kappa",
    )
    assert [system["name"] for system in preset["systems"]] == [
        "random_forest",
        "vader",
        "textblob",
    ]
    assert preset["analyses"] == []

    body |= {"repeats": 5, "systems": [{"name": "random_forest", "trees": 3}]}
    changed = ok(client.post("/experiments/quote", json=body))
    assert changed["protocol"]["repeats"] == 5
    assert changed["systems"][0]["options"].items() >= {"trees": 3, "recipe": "thesis"}.items()


def test_cancel_and_retry(client, results):
    dataset = upload(client, jargon(2000))
    path = f"/experiments/{start(client, dataset, preset='quick', repeats=10_000)}"
    assert "still" in refused(client.get(f"{path}/metrics"), 409)["detail"]
    refused(client.post(f"{path}/retry"), 409)
    assert ok(client.get(f"{path}?wait=0.1"))["status"] in ("queued", "running")

    assert ok(client.post(f"{path}/cancel"))["status"] == "cancelled"
    assert "cancelled" in refused(client.get(f"{path}/metrics"), 409)["detail"]
    assert ok(client.post(f"{path}/retry"))["status"] == "queued"
    assert client.delete(path).status_code == 204
    refused(client.post(f"/experiments/{results['experiment_id']}/cancel"), 409)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"repeets": 3}, "`repeets`: No such field"),
        ({"repeats": 10_001}, "at most 10,000"),
        ({"test_size": 1}, "`test_size`"),
        ({"metric": "auc"}, "weighted_kappa"),
        ({"systems": []}, "`systems`"),
        ({"systems": ["vadar"]}, "The systems are"),
        ({"systems": ["vader", "vader"]}, '"as"'),
        ({"systems": [{"name": "random_forest", "treees": 5}]}, "treees`: No such field"),
        ({"systems": ["watson"]}, "NATURAL_LANGUAGE_UNDERSTANDING_APIKEY"),
        ({"analyses": ["magic"]}, "no study 'magic'"),
    ],
)
def test_bad_requests_name_their_cause_and_start_nothing(client, example, fields, words):
    before = ok(client.get("/experiments"))["total"]
    response = client.post("/experiments", json={"dataset_id": example["id"], **fields})
    assert words in refused(response)["detail"]
    assert ok(client.get("/experiments"))["total"] == before


def test_a_dataset_too_small_to_split_is_refused(client):
    dataset = upload(client, [("good", 1), ("bad", 0)])
    response = client.post("/experiments", json={"dataset_id": dataset["id"]})
    assert "too small" in refused(response)["detail"]


def test_a_pretrained_system_answers_in_order(client):
    texts = ["I love it", "I hate it", "A table", "I love it"]
    answers = ok(client.post("/systems/vader/predict", json={"texts": texts}))["predictions"]
    assert [one["label"] for one in answers] == ["positive", "negative", "neutral", "positive"]
    assert (
        "POST /models"
        in refused(client.post("/systems/linear/predict", json={"texts": texts}))["detail"]
    )
    listed = {system["name"]: system for system in ok(client.get("/systems"))["items"]}
    assert listed["vader"]["available"] and not listed["watson"]["available"]


def test_a_doubt_about_the_order_of_the_labels_reaches_the_verdict(client):
    dataset = upload(client, labels="positive,neutral,negative")
    caveats = experiment(client, dataset, systems=["vader"])["verdict"]["caveats"]
    assert caveats[0] in [finding["cause"] for finding in dataset["audit"]["findings"]]
