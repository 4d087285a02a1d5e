"""What earlier releases stored, as `tests.store.record_stored_data` recorded it."""

import base64
import csv
import gzip
import io
import json
import sqlite3
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

from sentikappa.systems.language_models.classifier import missing_extra
from tests.conftest import POSTGRES
from tests.support.service import wait_until
from tests.support.stand_ins import ChatStandIn, WatsonStandIn

FOLDER = Path(__file__).parents[1] / "store" / "stored"
DATABASES = sorted(FOLDER.glob(f"*-{'postgres' if POSTGRES else 'sqlite'}.json.gz"))
CHAT_PORT = 21450
"""Fixed, because the keys of a chat model's cached answers hold its URL."""


@contextmanager
def providers(settings):
    """The settings that a recording was made with, and the stand-ins that they name."""

    def chat_stand_in():
        with suppress(OSError):  # Another run of this test has the port.
            return ChatStandIn(port=CHAT_PORT)

    with WatsonStandIn() as watson, wait_until(chat_stand_in, 600) as chat:
        # A kept connection would outlive this stand-in, and be taken for the next on its port.
        chat.script = lambda call: replace(chat.answer(call), headers={"Connection": "close"})
        models = {
            "SENTIKAPPA_EMBEDDING_MODEL": "./encoder",
            "SENTIKAPPA_TRANSFORMER_MODELS": "./classifier",
            "SENTIKAPPA_ZERO_SHOT_MODELS": "./entailment",
            "HF_HUB_OFFLINE": "1",
        }
        yield watson.environment | chat.environment | models | settings, (watson, chat)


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


def differences(now, then, place, tolerance=1e-5):
    """A later version may add fields and columns, but not lose or change one."""
    if isinstance(then, dict) and isinstance(now, dict) and then.keys() <= now.keys():
        for name, value in then.items():
            yield from differences(now[name], value, f"{place}.{name}", tolerance)
    elif isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        for at, pair in enumerate(zip(now, then, strict=True)):
            yield from differences(*pair, f"{place}[{at}]", tolerance)
    elif now != (pytest.approx(then, abs=tolerance) if isinstance(then, float) else then):
        yield f"{place} was {then!r:.300}, and is {now!r:.300}"


def lacks_pytorch(refusal):
    """A plain install opens a model that rests on PyTorch, and says what it needs to run it."""
    return missing_extra() is not None and "[transformers]" in refusal


def unpack(file, folder):
    """A recording, whose files are written to the folder."""
    stored = {"settings": {}} | json.loads(gzip.decompress(file.read_bytes()))
    for name, content in stored["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(base64.b64decode(content))
    return stored


def restore(stored, database_url):
    if POSTGRES:
        with psycopg.connect(database_url) as database:
            database.execute(stored["sql"])
    else:
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as database:
            database.executescript(stored["sql"])
