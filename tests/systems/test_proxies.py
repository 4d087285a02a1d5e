"""Calls to this machine go there directly, whatever proxy the environment names."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from sentikappa.systems.remote import chat_client
from sentikappa.systems.remote.proxies import is_loopback
from tests.support.stand_ins import ChatStandIn, WatsonStandIn, chat_reply
from tests.support.systems import ask, build


@pytest.fixture
def proxy(monkeypatch):
    """Records what it is sent, and answers "negative" in the place of any chat model."""
    with ChatStandIn() as stand_in:
        stand_in.script = lambda call: chat_reply("negative")
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, stand_in.url)
        chat_client._connections.cache_clear()
        yield stand_in
        chat_client._connections.cache_clear()


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "LocalHost.",
        "ollama.localhost",
        "127.0.0.1",
        "127.8.9.10",
        "127.1",
        "0.0.0.0",
        "user:word@localhost",
        "[::1]",
        "[0:0:0:0:0:0:0:1]",
        "[::ffff:127.0.0.1]",
    ],
)
def test_every_spelling_of_this_machine_counts(host):
    assert is_loopback(f"http://{host}:11434/v1")


@pytest.mark.parametrize(
    "host", ["localhost.example", "127.0.0.1.example", "localhost@example", "192.0.2.1", "a..b", ""]
)
def test_other_hosts_do_not(host):
    assert not is_loopback(f"http://{host}/localhost")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize(("name", "kind"), [("llm", ChatStandIn), ("watson", WatsonStandIn)])
def test_a_local_service_is_called_directly(proxy, host, name, kind):
    with kind() as server:
        settings = {key: x.replace("127.0.0.1", host) for key, x in server.environment.items()}
        [answer] = ask(build(name, settings), ["good"])
    assert (answer.polarity, proxy.calls) == (1, [])


def test_a_distant_service_is_still_called_through_the_proxy(proxy):
    settings = proxy.environment | {"SENTIKAPPA_LLM_URL": "http://chat.invalid/v1"}
    [answer] = ask(build("llm", settings), ["good"])
    assert (answer.polarity, proxy.calls[0].path) == (-1, "http://chat.invalid/v1/chat/completions")


def test_the_containers_health_check_reaches_the_service(service, proxy):
    lines = (Path(__file__).parents[2] / "Dockerfile").read_text().splitlines()
    [check] = [line for line in lines if "/health" in line]
    _, flag, code = json.loads(check.strip().removeprefix("CMD"))
    code = code.replace(":8000", f":{urlsplit(str(service.client.base_url)).port}")
    assert subprocess.run([sys.executable, flag, code], check=False).returncode == 0
