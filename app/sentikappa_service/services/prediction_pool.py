"""Runs the predictions that requests wait for: a bounded number at once, and only while wanted."""

import contextvars
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Lock
from typing import Generic, TypeVar

from sentikappa.billing.charges import Trouble
from sentikappa.core.systems import Advance
from sentikappa.errors import QueueFull, Unavailable, UpstreamFailure
from sentikappa.systems.asking import Configured
from sentikappa.systems.choosing import QUICK_SYSTEMS
from sentikappa_service.settings import Settings

T = TypeVar("T")

_FEW_TEXTS, _FEW_CHARACTERS = 10, 2_000
_CHARACTERS_A_WORD = 6
_LEAST_SECONDS_PER_1000_WORDS = 0.01
_SHORT_SECONDS = 2
_LONGEST_WAIT_SECONDS = 120
_MOST_WAITING = 200
_SECONDS_BETWEEN_CHECKS = 0.5


class Abandoned(Exception):
    """Ends a prediction whose client has gone."""


@dataclass(frozen=True)
class PredictionTask(Generic[T]):
    """A request's work, and what decides where it runs."""

    run: Callable[[Advance], T]
    systems: Sequence[Configured]
    """The one that answers, then those that it asks."""
    texts: Sequence[str]
    """One for each answer that it may give."""
    check: Callable[[], object] = lambda: None
    """Raises if the work has lost its point, as when its model is deleted."""

    @property
    def is_instant(self) -> bool:
        """Whether handing it to a thread would take longer than doing it."""
        return (
            self.systems[0].definition.name in QUICK_SYSTEMS
            and len(self.texts) <= _FEW_TEXTS
            and sum(map(len, self.texts)) <= _FEW_CHARACTERS
        )

    @property
    def seconds(self) -> float:
        """A rough estimate of its work on this machine."""
        pace = sum(x.seconds_per_1000_words * x.share_read(options) for x, options in self.systems)
        words = sum(map(len, self.texts)) / _CHARACTERS_A_WORD
        return max(pace, _LEAST_SECONDS_PER_1000_WORDS) * words / 1000


class PredictionPool:
    """Short, long and remote predictions each have their own threads, so none waits for another."""

    def __init__(self, settings: Settings) -> None:
        self._stopping = Event()
        at_once, paid = settings.predictions_at_once, settings.max_paid_requests
        busy = "The server is busy with other predictions (SENTIKAPPA_PREDICTIONS_AT_ONCE)."
        self._short = _Lane(at_once, _MOST_WAITING, busy)
        self._long = _Lane(at_once, _MOST_WAITING, busy)
        self._remote = _Lane(
            paid,
            0,
            f"{paid:,} requests are already waiting on a remote service "
            "(SENTIKAPPA_MAX_PAID_REQUESTS).",
        )

    @property
    def most_requests(self) -> int:
        """How many it may hold at one time."""
        return sum(lane.capacity for lane in (self._short, self._long, self._remote))

    def submit(self, task: PredictionTask[T], abandoned: Event | None = None) -> Future[T]:
        """Raises `QueueFull` if the task would wait too long. Setting `abandoned` stops it."""
        next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS

        def stop_if_unwanted(done: int) -> None:
            nonlocal next_check
            if self._stopping.is_set():
                raise Unavailable("The service is stopping.", "Try again shortly.")
            if abandoned and abandoned.is_set():
                raise Abandoned
            if time.monotonic() > next_check:
                task.check()
                next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS

        def run() -> T:
            stop_if_unwanted(0)
            return task.run(stop_if_unwanted)

        seconds, definitions = task.seconds, [system.definition for system in task.systems]
        is_long = seconds > _SHORT_SECONDS
        works_here = is_long and any(x.seconds_per_1000_words for x in definitions)
        if any(x.is_remote for x in definitions) and not works_here:
            return self._remote.submit(run, 0)
        return (self._long if is_long else self._short).submit(run, seconds)

    def stop(self) -> None:
        """Ends every prediction, running or waiting, with a 503."""
        self._stopping.set()


class _Lane:
    def __init__(self, threads: int, most_waiting: int, when_full: str) -> None:
        self.capacity = threads + most_waiting
        self._threads, self._when_full = threads, when_full
        self._executor = ThreadPoolExecutor(threads, "predict")
        self._unfinished: list[float] = []
        """The estimated seconds of each task that runs or waits."""
        self._lock = Lock()

    def submit(self, run: Callable[[], T], seconds: float) -> Future[T]:
        with self._lock:
            if len(self._unfinished) >= self.capacity or self._wait() > _LONGEST_WAIT_SECONDS:
                advice = "Try again shortly. To label many texts, send them as a file to score."
                raise QueueFull(self._when_full, advice)
            self._unfinished.append(seconds)
        future = self._executor.submit(contextvars.copy_context().run, run)
        future.add_done_callback(lambda _: self._finish(seconds))
        return future

    def _wait(self) -> float:
        """How long a new task waits if the longest ones hold every thread but one."""
        return sum(sorted(self._unfinished, reverse=True)[self._threads - 1 :])

    def _finish(self, seconds: float) -> None:
        with self._lock:
            self._unfinished.remove(seconds)


@contextmanager
def fail_on_timeout() -> Iterator[Callable[[Trouble | None], None]]:
    """Watches a request's remote calls. It has no progress in which to say that they hang."""

    def tell(trouble: Trouble | None) -> None:
        if trouble and trouble.timed_out:
            advice = "The answers so far are cached, so sending the request again resumes here."
            raise UpstreamFailure(trouble.message, advice, code="service_hanging")

    yield tell
