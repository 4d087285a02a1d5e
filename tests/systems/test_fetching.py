"""The model fetcher with the real client, against a stand-in for Hugging Face."""

import errno
import hashlib
import json
import os
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from huggingface_hub import constants, file_download

from sentikappa.core.progress import Progress
from sentikappa.errors import UpstreamFailure
from sentikappa.systems.language_models.catalogue import KNOWN_MODELS, SMALL_DEBERTA
from sentikappa.systems.registry import SYSTEMS
from tests.support.systems import ask, build, context_for
from tests.support.tiny_encoder import tiny_deberta

PINNED = KNOWN_MODELS[SMALL_DEBERTA].revision
ZERO_SHOT = SYSTEMS["zero_shot"]
OPTIONS = ZERO_SHOT.options()


class Hub(BaseHTTPRequestHandler):
    """Has the small model at its pinned revision, and nothing else."""

    def do_HEAD(self):
        files, path = self.server.files, self.path.partition("?")[0]
        self.server.paths.append(path)
        listing = [
            {"type": "file", "path": name, "size": len(content), "oid": "0" * 40}
            for name, content in files.items()
        ]
        about = {"id": SMALL_DEBERTA, "sha": PINNED, "siblings": [{"rfilename": x} for x in files]}
        body = {
            f"/api/models/{SMALL_DEBERTA}/tree/{PINNED}": json.dumps(listing).encode(),
            f"/api/models/{SMALL_DEBERTA}/revision/{PINNED}": json.dumps(about).encode(),
            **{f"/{SMALL_DEBERTA}/resolve/{PINNED}/{name}": files[name] for name in files},
        }.get(path, b"")
        if self.server.status:
            body = b'{"error": "Refused."}'
        self.send_response(self.server.status or (200 if body else 404))
        self.send_header("Retry-After", "0")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", PINNED)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {x.name: x.read_bytes() for x in tiny_deberta(tmp_path / "hub").iterdir()}
        server.files |= {"own.py": b"code", "pytorch_model.bin": b"pickle", "onnx/a.json": b"{}"}
        server.paths, server.status = [], None
        # The client reads its variables on import, so what it made of them is changed instead.
        address = f"http://127.0.0.1:{server.server_port}"
        files = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_model_is_quoted_then_fetched_once_at_its_revision(hub, capfd):
    context, reports = context_for(), []
    size = ZERO_SHOT.download_bytes(OPTIONS, context)[SMALL_DEBERTA]
    assert not hub.paths
    ZERO_SHOT.fetch(OPTIONS, context, Progress(lambda *report: reports.append(report)))
    fetched = {path.rpartition(f"{PINNED}/")[2] for path in hub.paths if "/resolve/" in path}
    assert fetched == {"config.json", "model.safetensors", "tokenizer.json"}
    assert reports[-1] == (
        pytest.approx(sum(len(hub.files[name]) for name in fetched) / size),
        f"downloading {SMALL_DEBERTA}",
    )
    hub.paths.clear()
    assert ZERO_SHOT.download_bytes(OPTIONS, context) == {}
    ZERO_SHOT.fetch(OPTIONS, context, Progress())
    assert not hub.paths
    assert capfd.readouterr() == ("", "")


def test_a_download_stops_when_told_and_is_not_taken_for_whole(hub):
    def stop(fraction, stage):
        if fraction:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        ZERO_SHOT.fetch(OPTIONS, context_for(), Progress(stop))
    assert ZERO_SHOT.download_bytes(OPTIONS, context_for())


@pytest.mark.parametrize("entry", ["no/model", f"{SMALL_DEBERTA}@other", "/no/such/folder"])
def test_a_failed_fetch_names_the_setting(hub, entry):
    with pytest.raises(UpstreamFailure, match="set SENTIKAPPA_ENTAILMENT_MODEL to") as failure:
        ask(build("zero_shot", {"SENTIKAPPA_ENTAILMENT_MODEL": entry}), ["good"])
    assert failure.value.code == "model_not_fetched"
    assert "Check the name" in failure.value.detail


def failure_to_fetch():
    with pytest.raises(UpstreamFailure) as failure:
        ZERO_SHOT.fetch(OPTIONS, context_for(), Progress())
    assert "Check the name" not in failure.value.detail
    return failure.value.detail


@pytest.mark.parametrize(
    ("status", "words"),
    [(429, "limits how often.*HF_TOKEN"), (403, "refused access.*HF_TOKEN"), (503, "answered 503")],
)
def test_a_refusal_by_the_hub_is_named(hub, monkeypatch, status, words):
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # The client waits and tries again.
    hub.status = status
    assert re.search(words, failure_to_fetch())


def test_being_set_offline_is_named(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in failure_to_fetch()


def test_a_hub_that_is_away_is_named(hub, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub.shutdown()
    hub.server_close()
    assert "could not be reached" in failure_to_fetch()


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_cannot_take_the_model_is_named(hub, monkeypatch, number):
    def write(*arguments, **options):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(file_download, "http_get", write)
    assert re.search(f"{os.strerror(number)}.*HF_HOME", failure_to_fetch())
