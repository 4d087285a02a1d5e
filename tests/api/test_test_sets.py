"""Fixed test sets, and systems from a column or a stored model."""

import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support.calls import by_name, experiment, finish, model, ok, predict, refused, upload
from tests.support.corpora import jargon

TRAIN, TEST = jargon(150), jargon(80, seed=1)


@pytest.fixture(scope="module")
def train(client):
    return upload(client, TRAIN, language="en")


@pytest.fixture(scope="module")
def served(client, train):
    return model(client, dataset_id=train["id"], system="linear")


def served_kappa(client, served, pairs):
    texts, labels = zip(*pairs, strict=True)
    return cohen_kappa_score(labels, [int(x["label"]) for x in predict(client, served, texts)])


def test_a_test_dataset_gives_the_served_models_score_and_its_own_rows(client, train, served):
    rows = [{"text": "no label yet"}] + [
        {"text": text, "label": label, "fields": {"tool": label}} for text, label in TEST
    ]
    tested = upload(client, rows, language="en")
    systems = ["linear", "column:tool"]
    results = experiment(client, train, test_dataset_id=tested["id"], systems=systems)
    scores = by_name(results)
    assert scores["linear"]["kappa"]["value"] == pytest.approx(served_kappa(client, served, TEST))
    assert (scores["column:tool"]["kappa"]["value"], scores["column:tool"]["coverage"]) == (1, 1)

    run = f"/experiments/{results['experiment_id']}"
    listed = ok(client.get(f"{run}/predictions"))["items"]
    assert [(x["index"], x["text"]) for x in listed] == [*enumerate((x for x, _ in TEST), 1)]
    added = ok(client.post(f"{run}/analyses", json={"analyses": ["all"]}))
    assert finish(client, added["id"], "study-jobs")["status"] == "succeeded"
    assert client.get(f"{run}/report").is_success

    path = f"/datasets/{tested['id']}"
    problem = refused(client.delete(path), 409)
    assert run.rpartition("/")[2] in problem["detail"] and train["name"] in problem["detail"]
    assert len(problem["experiments"]) == 1
    unconfirmed = client.post(f"/ui{path}/delete")
    assert f'href="/ui{run}"' in unconfirmed.text and client.get(run).is_success
    client.delete(f"{path}?cascade=true").raise_for_status()
    refused(client.get(run), 404)  # Its studies quote the deleted texts.


def test_a_test_dataset_on_another_scale_is_refused(client, train):
    words = [(text, ["bad", "ok", "good"][label]) for text, label in TEST]
    for tested in (upload(client, words), train):
        body = {"dataset_id": train["id"], "test_dataset_id": tested["id"], "systems": ["linear"]}
        assert refused(client.post("/experiments", json=body))["field"] == "test_dataset_id"


def test_a_stored_model_is_judged_without_copies_of_its_training_rows(client, served):
    copies = [(f"RT @someone: {text}!", label) for text, label in TRAIN[:20]]
    dataset = upload(client, copies + TEST, language="en")
    (found,) = experiment(client, dataset, systems=[f"model:{served['id']}"])["systems"]
    assert (found["kind"], found["coverage"]) == ("pretrained", 0.8)
    assert found["kappa"]["value"] == pytest.approx(served_kappa(client, served, TEST))


def test_a_model_that_does_not_exist_is_refused(client, train):
    body = {"dataset_id": train["id"], "systems": ["model:none"]}
    assert refused(client.post("/experiments", json=body))["field"] == "systems"
