"""What systems work with outside the service: paid answers, recent vectors and a pace of calls."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import ClassVar, TypeAlias

from cachetools import LRUCache

from sentikappa.billing.answer_cache import SharedAnswers
from sentikappa.billing.answer_file import AnswerFile
from sentikappa.billing.charges import AnswerCache
from sentikappa.core.systems import MemoryVectors
from sentikappa.settings import Settings
from sentikappa.systems.definition import SystemContext

Cache: TypeAlias = str | PathLike[str] | AnswerCache | None
"""A file for paid answers, or a cache of your own. None is the cache that the service uses."""

_RECENT_VECTOR_BYTES = 110 * 10**6
"""At least those of `hybrid` for 20,000 English texts."""


def local_context(cache: Cache = None, settings: Settings | None = None) -> SystemContext:
    """For work in this process. Whoever reads the dataset replaces `language` and `scale`."""
    settings = settings or Settings.from_environment()
    return SystemContext(settings, "en", _answer_cache(cache, settings), _PACER, _RecentVectors())


def _answer_cache(cache: Cache, settings: Settings) -> AnswerCache:
    if cache is None:
        return SharedAnswers(settings)
    if isinstance(cache, str | PathLike):
        return AnswerFile(Path(cache).expanduser())
    return cache


class _RecentVectors(MemoryVectors):
    """The newest also outlast the run, so `fit` after `compare` does not read the texts again."""

    _recent: ClassVar = LRUCache[str, bytes](_RECENT_VECTOR_BYTES, getsizeof=len)
    _lock: ClassVar = Lock()

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        with self._lock:
            self.stored.update({key: self._recent[key] for key in keys if key in self._recent})
        return super().get(keys)

    def put(self, vectors: Mapping[str, bytes]) -> None:
        super().put(vectors)
        with self._lock:
            self._recent.update(vectors)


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
