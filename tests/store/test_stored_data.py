"""Databases that earlier versions stored, each with what its version answered about it.

`python -m tests.store.test_stored_data NAME` stores one more, from the code as it is now.
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from app.examples import example_rows
from tests.support.calls import experiment, finish, model, ok, start, upload
from tests.support.service import Service

FOLDER = Path(__file__).with_name("stored")


def assert_whole(now, then):
    """A later version may add fields, but not lose or change one."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_whole(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_whole(*pair)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


def ask(client, path, body):
    response = client.request("POST" if body else "GET", path, json=body)
    assert response.is_success, response.text
    return response.text if "csv" in response.headers["content-type"] else response.json()


@pytest.mark.parametrize("file", sorted(FOLDER.iterdir()), ids=lambda file: file.name)
def test_a_stored_database_opens_whole_and_its_waiting_job_runs(tmp_path, file):
    stored = json.loads(gzip.decompress(file.read_bytes()))
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data" / "sentikappa.db")) as database:
        database.executescript(stored["sql"])
    service = Service(tmp_path).start()
    try:
        for path, body, answer in stored["answers"]:
            assert_whole(ask(service.client, path, body), answer)
        assert finish(service.client, stored["waiting"])["status"] == "succeeded"
    finally:
        service.kill()


def fill(client):
    """Stores one of everything, and gives the requests that read it back."""
    rows = [{**row, "id": f"r{place}"} for place, row in enumerate(example_rows()[:60])]
    dataset = upload(client, rows, target="bus", group="transit")
    data, texts = f"/datasets/{dataset['id']}", {"texts": ["Late again.", "Thanks!", "When?"]}
    other = {"file": ("other.txt", "\n".join(row["label"] for row in reversed(rows)))}
    ok(client.post(f"{data}/predictions", files=other, data={"name": "other"}))
    systems = ["random_forest", "linear", "calibrated", "vader"]
    results = experiment(
        client, dataset, systems=[*systems, "uploaded:other"], repeats=3, analyses=["all"]
    )
    run = f"/experiments/{results['experiment_id']}"
    parts = ["", "/metrics", "/analyses", "/predictions", "/predictions?split=1"]
    requests = [(data + part, None) for part in ["", "/rows", "/predictions"]]
    requests += [(run + part, None) for part in parts]
    for system in systems:
        served = (
            f"/models/{model(client, experiment_id=results['experiment_id'], system=system)['id']}"
        )
        requests += [(served, None), (f"{served}/predict", texts)]
    scoring = ok(
        client.post(f"{served}/scorings", files={"file": ("new.csv", "text\nLate again.")})
    )
    finish(client, scoring["id"], "scorings")
    return dataset, [*requests, (f"/scorings/{scoring['id']}/predictions", None)]


def store(name):
    with tempfile.TemporaryDirectory() as folder:
        service = Service(folder).start()
        dataset, requests = fill(service.client)
        answers = [(path, body, ask(service.client, path, body)) for path, body in requests]
        service.stop()
        service = Service(folder, "--no-worker").start()
        waiting = start(service.client, dataset, repeats=2, seed=1)
        service.stop()
        with closing(sqlite3.connect(Path(folder, "data", "sentikappa.db"))) as database:
            stored = {"sql": "\n".join(database.iterdump()), "answers": answers, "waiting": waiting}
    (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode()))


if __name__ == "__main__":
    store(sys.argv[1])
