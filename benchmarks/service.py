"""A server for a benchmark to call."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from tests.support.service import Service


@contextmanager
def running_service(*arguments: str, **settings: object) -> Iterator[Service]:
    """`sentikappa serve` on an empty SQLite database. Use its `client` and `process.pid`."""
    with tempfile.TemporaryDirectory() as folder:
        service = Service(folder, *arguments, **settings).start()
        try:
            yield service
        finally:
            service.stop()
