"""The installed `sentikappa` command, run as a user would run it."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from uuid import uuid4

import httpx
import psutil

from tests.support.tiny_encoder import tiny_environment

COMMAND = Path(sys.executable).with_name("sentikappa")
_SETTINGS = ("SENTIKAPPA_", "NATURAL_LANGUAGE_UNDERSTANDING_", "HF_HUB_CACHE")


def environment(folder, **settings):
    """None of the developer's own settings, credentials or models reach the service.

    It downloads nothing: its language models are a tiny random one, unless `settings` say more.
    """
    inherited = {name: x for name, x in os.environ.items() if not name.startswith(_SETTINGS)}
    given = {name: str(value) for name, value in settings.items()}
    own = {"SENTIKAPPA_DATA_DIR": f"{folder}/data", "HF_HOME": f"{folder}/models"}
    return {**inherited, **own, "HF_HUB_OFFLINE": "1", **tiny_environment(), **given}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


def gone(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))


class Process:
    """`sentikappa ARGUMENTS`, with its data and its log in `folder`."""

    def __init__(self, folder, *arguments, command=COMMAND, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._command = [command, *arguments]
        self.environment = environment(folder, **settings)
        self._log = self.folder / f"{arguments[0]}-{uuid4().hex[:6]}.log"

    def launch(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        return self

    def start(self):
        return self.launch().ready()

    def ready(self):
        wait_until(lambda: self.process.poll() is not None or self._is_ready(), 240)
        assert self.process.poll() is None, self.log
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    @property
    def log(self):
        return self._log.read_text()

    def _is_ready(self):
        return "worker is ready" in self.log


class Service(Process):
    """`sentikappa serve` on a free port. `client` sends the key, where one is set."""

    def __init__(self, folder, *arguments, **settings):
        port = free_port()
        super().__init__(folder, "serve", "--port", str(port), *arguments, **settings)
        self.url = f"http://127.0.0.1:{port}"
        key = settings.get("SENTIKAPPA_API_KEY")
        headers = {"Authorization": f"Bearer {key}"} if key else None
        self.client = httpx.Client(base_url=self.url, headers=headers, timeout=None)

    def _is_ready(self):
        try:
            return self.client.get("/health").is_success
        except httpx.TransportError:
            return False
