"""Has one version of the service store one of everything, for `test_stored_data` to open later.

python -m tests.store.record_stored_data NAME CHECKOUT
python -m tests.support.postgres python -m tests.store.record_stored_data NAME CHECKOUT
"""

import base64
import gzip
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from sentikappa_service.examples import example_rows
from tests.conftest import POSTGRES
from tests.store.test_stored_data import FOLDER, ask, providers
from tests.support.calls import experiment, finish, model, ok, start, upload
from tests.support.service import Service
from tests.support.tiny_encoder import tiny_encoder
from tests.support.tiny_models import tiny_model

PAID = [{"name": name, "max_calls": 100} for name in ("watson", "llm")]
FREE = ["random_forest", "linear", "hybrid", "calibrated", "vader", "textblob"]
TEXTS = {"texts": ["The bus is bad and late again.", "Thanks, a good bus!", "A good bus, bad fare"]}


def comments(client):
    rows = [{**row, "id": f"r{place}"} for place, row in enumerate(example_rows()[:60])]
    dataset = upload(client, rows, target="bus", group="transit")
    other = {"file": ("other.txt", "\n".join(row["label"] for row in reversed(rows)))}
    ok(client.post(f"/datasets/{dataset['id']}/predictions", files=other, data={"name": "other"}))
    return dataset


def stars(client, count):
    words = ["bad awful", "bad", "fine", "good", "good great"]
    rows = [
        {"text": f"{words[n % 5]} number {n}", "label": n % 5 + 1, "target": ["acme", None][n % 2]}
        for n in range(count)
    ]
    return upload(client, rows)


def serve_all(client, dataset, systems, **fields):
    """Runs an experiment and serves each system. Gives the requests that read them back."""
    results = experiment(client, dataset, systems=systems, repeats=3, **fields)
    id = results["experiment_id"]
    parts = ["", "/metrics", "/analyses", "/predictions", "/predictions?split=1"]
    requests = [(f"/experiments/{id}{part}", None) for part in parts]
    for name in [system["name"] for system in results["systems"] if ":" not in system["name"]]:
        served = f"/models/{model(client, experiment_id=id, system=name)['id']}"
        requests += [(served, None), (f"{served}/predict", TEXTS)]
    return requests


def fill(client):
    small, few, many = comments(client), stars(client, 40), stars(client, 2_100)
    requests = [
        (f"/datasets/{dataset['id']}{part}", None)
        for dataset in (small, few, many)
        for part in ["", "/rows", "/rows?offset=995&limit=10", "/rows?offset=2090", "/predictions"]
    ]
    requests += serve_all(client, small, [*PAID, "transformer", "zero_shot"])
    for inner in ("transformer", PAID[0]):
        requests += serve_all(client, small, [{"name": "calibrated", "system": inner}])
    requests += serve_all(client, few, ["linear", "vader", "transformer", *PAID])
    requests += serve_all(client, small, ["uploaded:other", *FREE], analyses=["all"])
    file = {"file": ("new.csv", "id,text\na,Late again and bad.\nb,=Great!")}
    scoring = ok(client.post(requests[-2][0] + "/scorings", files=file))["id"]
    finish(client, scoring, "scorings")
    return small, requests + [(f"/scorings/{scoring}{x}", None) for x in ["", "/predictions"]]


def dump(folder):
    if not POSTGRES:
        with closing(sqlite3.connect(folder / "data" / "sentikappa.db")) as database:
            return "\n".join(database.iterdump())
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", POSTGRES]
    sql = subprocess.check_output(command, text=True)
    # Only psql knows the first, and only PostgreSQL 17 the second.
    return re.sub(r"(?m)^(\\(un)?restrict |SET transaction_timeout).*", "", sql)


def record(name, checkout):
    with tempfile.TemporaryDirectory() as temporary, providers() as (settings, _):
        folder = Path(temporary)
        tiny_encoder(folder / "encoder")
        tiny_model(folder / "classifier", ["negative", "neutral", "positive"])
        tiny_model(folder / "entailment", ["entailment", "neutral", "contradiction"])
        files = {
            str(path.relative_to(folder)): base64.b64encode(path.read_bytes()).decode()
            for path in folder.rglob("*.*")
        }
        settings |= {"PYTHONPATH": Path(checkout).resolve()}
        settings |= {"SENTIKAPPA_DATABASE_URL": POSTGRES} if POSTGRES else {}
        service = Service(folder, **settings).start()
        try:
            dataset, requests = fill(service.client)
            answers = [(path, body, ask(service.client, path, body)) for path, body in requests]
            service.stop()
            service = Service(folder, "--no-worker", **settings).start()
            waiting = start(service.client, dataset, systems=["linear", "watson", "llm"], seed=1)
        finally:
            service.stop()
        stored = {"sql": dump(folder), "files": files, "answers": answers, "waiting": waiting}
    path = FOLDER / f"{name}-{'postgres' if POSTGRES else 'sqlite'}.json.gz"
    path.write_bytes(gzip.compress(json.dumps(stored).encode()))


if __name__ == "__main__":
    record(*sys.argv[1:])
