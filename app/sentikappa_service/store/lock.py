"""SQLite serves one machine: one server and one worker for each database file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from filelock import FileLock, Timeout

from sentikappa.errors import CannotStart
from sentikappa_service.store.database import Database


@contextmanager
def exclusive_lock(role: Literal["server", "worker"], database: Database) -> Iterator[None]:
    if not database.is_sqlite:
        yield
        return
    try:
        held = FileLock(f"{database.url.database}.{role}.lock").acquire(blocking=False)
    except Timeout:
        raise CannotStart(
            f"Another sentikappa {role} is using {database.url.database}.",
            "Stop it, choose another SENTIKAPPA_DATA_DIR, or run several on Postgres with "
            "SENTIKAPPA_DATABASE_URL.",
        ) from None
    with held:
        yield
