"""Where paid answers and language models' vectors are kept when there is no service."""

import json
import sqlite3
import time
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import ClassVar, TypeAlias

from sentikappa.billing.charges import AnswerCache
from sentikappa.core.systems import Answer, MemoryVectors
from sentikappa.errors import InvalidInput
from sentikappa.settings import Settings
from sentikappa.systems.definition import SystemContext

Cache: TypeAlias = str | PathLike[str] | AnswerCache | None
"""A file for paid answers, or a cache of your own. None is `answers.db` in the data folder."""

_MOST_RECENT_VECTORS = 40_000
"""Those of `hybrid` for 20,000 English texts."""


def local_context(cache: Cache = None, settings: Settings | None = None) -> SystemContext:
    """For work in this process. Whoever reads the dataset replaces `language` and `scale`."""
    settings = settings or Settings.from_environment()
    cache = settings.data_dir / "answers.db" if cache is None else cache
    answers = FileCache(Path(cache).expanduser()) if isinstance(cache, str | PathLike) else cache
    return SystemContext(settings, "en", answers, _PACER, _RecentVectors())


@dataclass(frozen=True)
class FileCache:
    """One file, made when a paid system is first named. It holds hashes, and no text."""

    path: Path

    def known(self, keys: Sequence[str]) -> set[str]:
        return set(self.get(keys))

    def get(self, keys: Sequence[str]) -> dict[str, Answer]:
        query = "SELECT key, answer FROM answers WHERE key IN (SELECT value FROM json_each(?))"
        with self._opened() as file:
            found = file.execute(query, [json.dumps(list(keys))])
            return {key: Answer(**json.loads(answer)) for key, answer in found}

    def put(self, system: str, answers: Mapping[str, Answer]) -> None:
        rows = [(key, system, json.dumps(answer._asdict())) for key, answer in answers.items()]
        with self._opened() as file:
            file.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, datetime())", rows)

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
                field="cache",
            ) from error


class _RecentVectors(MemoryVectors):
    """The newest also outlast the run, so `fit` after `compare` does not read the texts again."""

    _recent: ClassVar = OrderedDict[str, bytes]()
    _lock: ClassVar = Lock()

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        with self._lock:
            self.stored.update({key: self._recent[key] for key in keys if key in self._recent})
        return super().get(keys)

    def put(self, vectors: Mapping[str, bytes]) -> None:
        super().put(vectors)
        with self._lock:
            self._recent.update(vectors)
            while len(self._recent) > _MOST_RECENT_VECTORS:
                self._recent.popitem(last=False)


@dataclass(frozen=True)
class _LocalPacer:
    """Keeps to a provider's rate across the threads of this process."""

    booked_until: dict[str, float] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)

    def reserve(self, system: str, seconds: float) -> float:
        with self.lock:
            now = time.monotonic()
            start = max(now, self.booked_until.get(system, now))
            self.booked_until[system] = start + seconds
        return start - now


_PACER = _LocalPacer()
