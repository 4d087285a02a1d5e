"""Paid answers in a SQLite file of their own, for those who have no service."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

from sentikappa.core.systems import Answer
from sentikappa.errors import InvalidInput
from sentikappa.settings import Settings

_WITH_KEYS = "FROM answers WHERE key IN (SELECT value FROM json_each(?))"


class DatedAnswer(NamedTuple):
    system: str
    answer: Answer
    answered_at: datetime


@dataclass(frozen=True)
class AnswerFile:
    """It holds hashes, and no text."""

    path: Path

    @classmethod
    def in_data_folder(cls, settings: Settings) -> Self:
        return cls(settings.data_dir / "answers.db")

    def known(self, keys: Sequence[str]) -> set[str]:
        return set(self.get(keys))

    def get(self, keys: Sequence[str]) -> dict[str, Answer]:
        return {key: dated.answer for key, dated in self.dated_answers(keys).items()}

    def put(self, system: str, answers: Mapping[str, Answer]) -> None:
        rows = [(key, system, json.dumps(answer._asdict())) for key, answer in answers.items()]
        with self._opened() as file:
            file.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, datetime())", rows)

    def dated_answers(self, keys: Sequence[str]) -> dict[str, DatedAnswer]:
        """Makes the file if need be, so that a wrong path shows before anything is paid."""
        query = f"SELECT key, system, answer, answered_at {_WITH_KEYS}"
        with self._opened() as file:
            rows = file.execute(query, [json.dumps(list(keys))]).fetchall()
        return {
            key: DatedAnswer(
                system,
                Answer(**json.loads(answer)),
                datetime.fromisoformat(answered_at).replace(tzinfo=UTC),
            )
            for key, system, answer, answered_at in rows
        }

    def delete(self, keys: Sequence[str]) -> None:
        with self._opened() as file:
            file.execute("PRAGMA secure_delete=ON")
            file.execute(f"DELETE {_WITH_KEYS}", [json.dumps(list(keys))])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as file, file:
                file.execute(
                    "CREATE TABLE IF NOT EXISTS answers "
                    "(key TEXT PRIMARY KEY, system TEXT, answer TEXT, answered_at TEXT)"
                )
                yield file
        except (OSError, sqlite3.Error) as error:
            raise InvalidInput(
                f"Paid answers cannot be kept in {self.path}: {error}.",
                "Give another path as $cache.",
                code="unusable_cache",
                field="cache",
            ) from error
