"""The server and the command, for a benchmark to call."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from tests.support.service import COMMAND, Service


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
