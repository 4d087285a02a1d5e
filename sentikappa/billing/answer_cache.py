"""The library's way into the one cache of paid answers, which is a table of the service's database.

Only the service and the commands make or migrate that database. Until one has, answers wait in
`answers.db` in the data folder, from which the service takes them over as it needs them.
"""

import json
import re
import sqlite3
import weakref
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from sentikappa.billing.answer_file import AnswerFile
from sentikappa.core.systems import Answer
from sentikappa.errors import InvalidInput
from sentikappa.settings import Settings

if TYPE_CHECKING:
    import psycopg

_SELECT = "SELECT key, polarity, score, reason, label FROM cached_answers"
_INSERT = "INSERT INTO cached_answers (key, system, answered_at, polarity, score, reason, label)"

Row = tuple[Any, ...]


@dataclass(frozen=True)
class SharedAnswers:
    """Opens nothing until a paid system is named."""

    settings: Settings

    def known(self, keys: Sequence[str]) -> set[str]:
        return set(self.get(keys))

    def get(self, keys: Sequence[str]) -> dict[str, Answer]:
        file = AnswerFile.in_data_folder(self.settings)
        if self._table is None:
            return file.get(keys)
        found = {key: Answer(*answer) for key, *answer in self._table.select(keys)}
        if file.path.exists() and (missing := [key for key in keys if key not in found]):
            found |= file.get(missing)
        return found

    def put(self, system: str, answers: Mapping[str, Answer]) -> None:
        if self._table is None:
            AnswerFile.in_data_folder(self.settings).put(system, answers)
            return
        now = datetime.now(UTC).replace(tzinfo=None).isoformat(" ")
        # Sorted, so that two writers with the same answers cannot deadlock.
        self._table.insert([(key, system, now, *answers[key]) for key in sorted(answers)])

    @cached_property
    def _table(self) -> "_SqliteTable | _PostgresTable | None":
        table: _SqliteTable | _PostgresTable
        if self.settings.database_url is None:
            table = _SqliteTable(self.settings.default_database_file)
        else:
            scheme, _, rest = self.settings.database_url.get_secret_value().partition("://")
            if scheme.startswith("sqlite"):
                table = _SqliteTable(Path(re.sub(r"^/|\?.*", "", rest)))
            else:
                table = _PostgresTable(f"postgresql://{rest}")
        return table if table.is_ready() else None


@dataclass(frozen=True)
class _SqliteTable:
    path: Path

    def is_ready(self) -> bool:
        """Whether the table is there with its newest column."""
        query = "SELECT 1 FROM pragma_table_info('cached_answers') WHERE name = 'label'"
        return self.path.is_file() and bool(self._run(query, [()]))

    def select(self, keys: Sequence[str]) -> list[Row]:
        query = f"{_SELECT} WHERE key IN (SELECT value FROM json_each(?))"
        return self._run(query, [(json.dumps(list(keys)),)])

    def insert(self, rows: Sequence[Row]) -> None:
        self._run(f"{_INSERT} VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", rows)

    def _run(self, statement: str, values: Sequence[Row]) -> list[Row]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                return [found for row in values for found in database.execute(statement, row)]
        except sqlite3.Error as error:
            raise _unusable(f"{self.path}: {error}") from error


class _PostgresTable:
    """All threads share one connection, since a run may have more of them than a server allows."""

    def __init__(self, url: str) -> None:
        self._url, self._lock = url, Lock()
        self._connection: psycopg.Connection[Row] | None = None

    def is_ready(self) -> bool:
        """Whether the table is there with its newest column."""
        query = (
            "SELECT 1 FROM pg_attribute "
            "WHERE attrelid = to_regclass('cached_answers') AND attname = 'label'"
        )
        return bool(self._run(query, [()]))

    def select(self, keys: Sequence[str]) -> list[Row]:
        return self._run(f"{_SELECT} WHERE key = ANY(%s)", [(list(keys),)])

    def insert(self, rows: Sequence[Row]) -> None:
        self._run(f"{_INSERT} VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING", rows)

    def _run(self, statement: str, values: Sequence[Row]) -> list[Row]:
        import psycopg

        with self._lock:
            try:
                try:
                    return self._execute(statement, values)
                except psycopg.OperationalError:
                    self._connection = None  # The server may have closed it while it was idle.
                    return self._execute(statement, values)
            except psycopg.Error as error:
                # Not quoted or chained: the error of a wrong URL repeats the password.
                raise _unusable(f"SENTIKAPPA_DATABASE_URL ({type(error).__name__})") from None

    def _execute(self, statement: str, values: Sequence[Row]) -> list[Row]:
        import psycopg

        if self._connection is None:
            # A pooler such as PgBouncer loses prepared statements.
            self._connection = psycopg.connect(
                self._url, autocommit=True, connect_timeout=5, prepare_threshold=None
            )
            weakref.finalize(self, self._connection.close)
        with self._connection.cursor() as cursor:
            if len(values) == 1:
                cursor.execute(statement, values[0])
            else:
                cursor.executemany(statement, values)
            return cursor.fetchall() if cursor.description else []


def _unusable(where: str) -> InvalidInput:
    return InvalidInput(
        f"Paid answers cannot be kept in the service's database, at {where}.",
        "Mend that, or give a file of your own as $cache.",
        code="unusable_cache",
        field="cache",
    )
