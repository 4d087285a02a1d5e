"""The server and the command, for a benchmark to call."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub.constants import HF_HOME

from tests.support.service import COMMAND, Service
from tests.support.tiny_encoder import tiny_environment

REAL_MODELS = dict.fromkeys(tiny_environment(), "") | {"HF_HOME": HF_HOME, "HF_HUB_OFFLINE": "0"}
"""Settings that give a test's server the real language models."""


@contextmanager
def running_service(*arguments: str, **settings: object) -> Iterator[Service]:
    """`sentikappa serve` on an empty SQLite database. Use its `client` and `process.pid`."""
    with tempfile.TemporaryDirectory() as folder:
        service = Service(folder, *arguments, **settings).start()
        try:
            yield service
        finally:
            service.stop()


def compare(path, *options):
    """The metrics from `sentikappa compare`, with its data folder new and its report written."""
    with tempfile.TemporaryDirectory() as folder:
        command = [COMMAND, "compare", path, "--json", "--report", "report.html", *options]
        settings = os.environ | {"SENTIKAPPA_DATA_DIR": folder}  # With the real language models.
        ended = subprocess.run(command, cwd=folder, env=settings, capture_output=True)
    assert not ended.returncode, ended.stderr
    return json.loads(ended.stdout)
