"""Looks after a SQLite file: who may read it, what a delete leaves, a full disk, and backups."""

import os
import shutil
import sqlite3
import stat
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread

from sentikappa.errors import InvalidInput

_RESERVE_BYTES = 4 * 2**20
_PAGES_A_STEP = 64
_ROWS_A_STEP = 32
"""A step's share of the log must fit in the reserve many times over."""
_SECONDS_FOR_READERS = 0.1
"""Emptying the log keeps writers out, so it waits no longer than this."""
_SECONDS_BETWEEN_TRIES = 0.5
_INCREMENTAL = 2
_LINK_BYTES = 4


@dataclass
class SqliteFile:
    path: Path
    _log_is_due: Event = field(default_factory=Event)
    _retrying: Lock = field(default_factory=Lock)

    def keep_private(self) -> None:
        """Makes the file, for its owner alone. SQLite gives its log the same mode."""
        with suppress(OSError):
            # An existing file is not opened: closing it would drop this process's locks on it.
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
        for path in map(self._beside, ("", "-wal", "-shm")):
            with suppress(OSError):
                if path.stat().st_mode & stat.S_IROTH:
                    path.chmod(0o600)

    @property
    def disk_is_full(self) -> bool:
        return shutil.disk_usage(self.path.parent).free < _RESERVE_BYTES // 16

    def hold_reserve(self) -> None:
        """Sets aside the room that a delete needs, if the disk can spare it."""
        reserve = self._beside(".reserve")
        with suppress(OSError):
            if not reserve.exists() and shutil.disk_usage(reserve.parent).free > _RESERVE_BYTES:
                reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # Zeros might be compressed.

    def free_reserve(self) -> None:
        self._beside(".reserve").unlink(missing_ok=True)
        self._truncate_log()

    def empty_log(self) -> None:
        """The log holds copies of deleted rows. While another connection reads, it cannot be
        emptied, so that is tried again in the background."""
        if self._truncate_log():
            return
        self._log_is_due.set()
        if self._retrying.acquire(blocking=False):
            Thread(target=self._keep_trying, name="empty-log", daemon=True).start()

    def drop_rows(self, table: str) -> None:
        """Empties a table in steps that need almost no room."""
        some = f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} LIMIT ?)"
        with self._connected() as connection:
            connection.execute("PRAGMA secure_delete=FAST")
            while connection.execute(some, [_ROWS_A_STEP]).rowcount:
                self._truncate_log()

    def clear_free_pages(self) -> None:
        """Gives unused pages back to the disk, and with them what a delete left in them.

        A file made by version 0.1 cannot shrink, so its pages are filled with zeros instead.
        """
        with self._connected() as connection:
            shrinks = connection.execute("PRAGMA auto_vacuum").fetchone()[0] == _INCREMENTAL
            connection.execute("PRAGMA secure_delete=FAST")
            page_bytes = connection.execute("PRAGMA page_size").fetchone()[0]
            while free := connection.execute("PRAGMA freelist_count").fetchone()[0]:
                pages = min(free, _PAGES_A_STEP)
                # Half a page stays in the row, so that each of the others is written to its end.
                size = (pages - 1) * (page_bytes - _LINK_BYTES) + page_bytes // 2
                connection.executescript(
                    f"PRAGMA incremental_vacuum({pages})"
                    if shrinks
                    else "CREATE TABLE IF NOT EXISTS zeros (data);"
                    f"INSERT INTO zeros VALUES (zeroblob({size}))"
                )
                self._truncate_log()
            connection.execute("DROP TABLE IF EXISTS zeros")

    def back_up(self, out: Path) -> None:
        """One moment's state, whatever is written meanwhile. `out` appears whole or not at all."""
        if not self.path.is_file():
            raise InvalidInput(
                f"There is no database at {self.path}.", "Check SENTIKAPPA_DATA_DIR."
            )
        if out.exists():
            raise InvalidInput(f"{out} exists already.", "Give the name of a new file.")
        try:
            with TemporaryDirectory(".partial", out.name, out.parent) as folder:
                partial = Path(folder, out.name).resolve()
                with self._connected() as connection:
                    connection.execute("VACUUM INTO ?", [str(partial)])
                partial.chmod(0o600)
                with partial.open("r+b") as copy:
                    os.fsync(copy.fileno())
                partial.rename(out)
        except (OSError, sqlite3.Error) as error:
            raise InvalidInput(f"The backup cannot be written to {out}: {error}.") from error

    def _keep_trying(self) -> None:
        while self._log_is_due.wait():
            time.sleep(_SECONDS_BETWEEN_TRIES)
            self._log_is_due.clear()
            if self.path.exists() and not self._truncate_log():
                self._log_is_due.set()

    def _truncate_log(self) -> bool:
        with suppress(sqlite3.OperationalError), self._connected(_SECONDS_FOR_READERS) as file:
            return not file.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        return False

    def _connected(self, seconds: float = 60) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.path, timeout=seconds, isolation_level=None))

    def _beside(self, ending: str) -> Path:
        return self.path.with_name(self.path.name + ending)
