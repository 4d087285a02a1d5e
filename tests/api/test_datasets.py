from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from sentikappa_service.examples import EXAMPLE
from tests.support.calls import experiment, ok, refused, start, upload
from tests.support.corpora import jargon

FILE = {"file": ("example.csv", EXAMPLE.read_bytes())}


def count(client):
    return ok(client.get("/datasets"))["total"]


def test_a_dataset_is_created_listed_read_and_deleted(client):
    response = client.post("/datasets", files=FILE, data={"target": "@bus,bus", "group": "transit"})
    dataset, path = response.json(), response.headers["location"]
    assert response.status_code == 201
    assert (dataset["name"], dataset["target"]) == ("example.csv", ["@bus", "bus"])
    assert dataset["label_counts"] == {"negative": 80, "neutral": 70, "positive": 70}
    assert ok(client.get(path)) == dataset == ok(client.get("/datasets?limit=1"))["items"][0]

    page = ok(client.get(f"{path}/rows?offset=218&limit=5"))
    assert ([row["index"] for row in page["items"]], page["total"]) == ([218, 219], 220)
    assert ok(client.get(f"{path}/rows?offset=999"))["items"] == []

    assert client.delete(path).status_code == 204
    refused(client.get(path), 404)
    refused(client.delete(path), 404)


def test_deleting_a_dataset_takes_its_running_experiments_along(client):
    dataset = upload(client, jargon(2000))
    id = start(client, dataset, repeats=10_000)
    assert client.delete(f"/datasets/{dataset['id']}").status_code == 204
    refused(client.get(f"/experiments/{id}"), 404)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({}, "-F file=@PATH"),
        ({"data": {"file": "example.csv"}}, "-F file=@PATH"),
        ({"files": FILE, "data": {"lable_column": "2"}}, "`lable_column`: No such field"),
        ({"files": FILE, "data": {"text_column": ["1", "2"]}}, "sent twice"),
        ({"files": FILE, "data": {"labels": "negative,positive"}}, "neutral"),
        ({"files": {**FILE, "other": ("b.csv", b"a")}}, "takes no further file"),
        ({"json": {"rows": "none"}}, "`rows`"),
        ({"json": {"rows": []}, "params": {"labels": "1,2"}}, "`labels`: No such field"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(client, request_, words):
    before = count(client)
    assert words in refused(client.post("/datasets", **request_))["detail"]
    assert count(client) == before


@pytest.mark.parametrize(
    "path", ["/datasets/%00", "/experiments/%00", "/experiments/x/metrics", "/x"]
)
def test_what_does_not_exist_is_a_404(client, path):
    refused(client.get(path), 404)


def test_a_retried_post_makes_nothing_new(client):
    headers, before = {"Idempotency-Key": uuid4().hex}, count(client)
    with ThreadPoolExecutor(4) as pool:
        sent = pool.map(lambda _: client.post("/datasets", files=FILE, headers=headers), range(4))
    (id,) = {ok(response)["id"] for response in sent}
    assert count(client) == before + 1
    other = client.post("/datasets", files=FILE, data={"name": "other"}, headers=headers)
    assert "Idempotency-Key" in refused(other)["detail"]

    body = {"dataset_id": id, "systems": ["vader"]}
    first, again = (ok(client.post("/experiments", json=body, headers=headers)) for _ in range(2))
    assert first["id"] == again["id"]
    refused(client.post("/experiments", json={**body, "seed": 1}, headers=headers))
    assert ok(client.get(f"/experiments?dataset_id={id}"))["total"] == 1


def test_twenty_clients_at_once_all_get_their_results(client):
    def whole_job(seed):
        dataset = upload(client, jargon(100, seed=seed))
        results = experiment(client, dataset, systems=["random_forest"], repeats=2)
        ok(client.get("/experiments"))
        assert client.delete(f"/datasets/{dataset['id']}").status_code == 204
        return results["dataset_id"] == dataset["id"]

    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(whole_job, range(20)))
