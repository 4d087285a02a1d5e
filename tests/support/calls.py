"""The calls that most API tests and benchmarks begin with."""

from pathlib import Path

from sentikappa_service.examples import EXAMPLE


def ok(response):
    assert response.is_success, response.text
    return response.json()


def refused(response, status=422):
    """The problem document of a response that must have that status."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()


def upload(client, source=EXAMPLE, **fields):
    """A dataset from a file's path, or from (text, label) pairs or row objects."""
    if isinstance(source, Path):
        files = {"file": (source.name, source.read_bytes())}
        return ok(client.post("/datasets", files=files, data=fields))
    rows = [row if isinstance(row, dict) else {"text": row[0], "label": row[1]} for row in source]
    return ok(client.post("/datasets", json={"rows": rows, **fields}))


def start(client, dataset, **fields):
    """The id of a new experiment."""
    return ok(client.post("/experiments", json={"dataset_id": dataset["id"], **fields}))["id"]


def finish(client, id, collection="experiments"):
    """The job once it has ended, however it ended."""
    return ok(client.get(f"/{collection}/{id}", params={"wait": 1800}))


def metrics(client, id):
    return ok(client.get(f"/experiments/{id}/metrics", params={"wait": 3600}))


def experiment(client, dataset, **fields):
    """The metrics document of a new experiment."""
    return metrics(client, start(client, dataset, **fields))


def by_name(results):
    return {system["name"]: system for system in results["systems"]}


def numbers(results):
    """A metrics document without what differs between runs of one request."""
    systems = [{**system, "seconds": None} for system in results["systems"]]
    return {**results, "experiment_id": None, "dataset_id": None, "systems": systems}


def model(client, **fields):
    """A new model, once it has succeeded."""
    made = finish(client, ok(client.post("/models", json=fields))["id"], "models")
    assert made["status"] == "succeeded", made["error"]
    return made


def predict(client, model, texts, **fields):
    body = {"texts": texts, **fields}
    return ok(client.post(f"/models/{model['id']}/predict", json=body))["predictions"]
