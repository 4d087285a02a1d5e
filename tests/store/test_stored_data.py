"""Databases that earlier versions stored, each with what its version answered about it.

`record_stored_data` makes one more.
"""

import base64
import csv
import gzip
import io
import json
import sqlite3
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.conftest import POSTGRES
from tests.support.calls import by_name, metrics, ok
from tests.support.service import Service, wait_until
from tests.support.stand_ins import ChatStandIn, WatsonStandIn

FOLDER = Path(__file__).with_name("stored")
FILES = sorted(FOLDER.glob(f"*-{'postgres' if POSTGRES else 'sqlite'}.json.gz"))
WITHDRAWAL = {"id": "r0", "label": None}
CHAT_PORT = 21450
"""Fixed, because the keys of a chat model's cached answers hold its URL."""


@contextmanager
def providers():
    """The service's settings, and the stand-ins that they name."""

    def chat_stand_in():
        with suppress(OSError):  # Another run of this test has the port.
            return ChatStandIn(port=CHAT_PORT)

    with WatsonStandIn() as watson, wait_until(chat_stand_in, 600) as chat:
        models = {
            "SENTIKAPPA_EMBEDDING_MODEL": "./encoder",
            "SENTIKAPPA_TRANSFORMER_MODELS": "./classifier",
            "SENTIKAPPA_ZERO_SHOT_MODELS": "./entailment",
            "HF_HUB_OFFLINE": "1",
        }
        yield watson.environment | chat.environment | models, (watson, chat)


def ask(client, path, body):
    """A CSV comes as its columns."""
    response = client.request("POST" if body else "GET", path, json=body)
    if not response.is_success:
        return {"refused": response.text}
    if "csv" not in response.headers["content-type"]:
        return response.json()
    return {
        name: cells for name, *cells in zip(*csv.reader(io.StringIO(response.text)), strict=True)
    }


def differences(now, then, place):
    """A later version may add fields and columns, but not lose or change one."""
    if isinstance(then, dict) and isinstance(now, dict) and then.keys() <= now.keys():
        for name, value in then.items():
            yield from differences(now[name], value, f"{place}.{name}")
    elif isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        for at, pair in enumerate(zip(now, then, strict=True)):
            yield from differences(*pair, f"{place}[{at}]")
    elif now != (pytest.approx(then, abs=1e-5) if isinstance(then, float) else then):
        yield f"{place} was {then!r:.300}, and is {now!r:.300}"


def still_due(answer):
    """A model that answered under half of the rows no longer claims a score."""
    if (expected := answer.get("expected")) and expected["coverage"] < 0.5:
        return answer | {"expected": {"coverage": expected["coverage"]}}
    return answer


def restore(stored, database_url, folder):
    for name, content in stored["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(base64.b64decode(content))
    if POSTGRES:
        with psycopg.connect(database_url) as database:
            database.execute(stored["sql"])
    else:
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as database:
            database.executescript(stored["sql"])


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_a_stored_database_opens_whole_and_answers_as_before(file, database_url, tmp_path):
    stored = json.loads(gzip.decompress(file.read_bytes()))
    restore(stored, database_url, tmp_path)
    with providers() as (settings, stand_ins), ExitStack() as stack:
        service = Service(tmp_path, SENTIKAPPA_DATABASE_URL=database_url, **settings)
        stack.callback(service.launch().kill)
        client = service.ready().client
        changed = [
            difference
            for path, body, answer in stored["answers"]
            for difference in differences(ask(client, path, body), still_due(answer), path)
        ]
        assert not changed, "\n".join(changed[:30])

        waited = metrics(client, stored["waiting"])
        assert set(by_name(waited)) >= {"linear", "watson", "llm"}
        assert [stand_in.calls for stand_in in stand_ins] == [[], []]

        for path, _, _ in stored["answers"]:
            if path.endswith("/metrics"):
                assert client.get(path.replace("/metrics", "/report")).is_success
            elif path.count("/") == 2:
                assert client.get(f"/ui{path}").is_success, path

        data = f"/datasets/{waited['dataset_id']}"
        before = ok(client.get(f"{data}/rows"))["items"]
        ok(client.post(f"{data}/labels", json={"labeller": "file", "labels": [WITHDRAWAL]}))
        assert ok(client.get(f"{data}/rows"))["items"] == before[1:]
