"""Many calls to one service: concurrent, paced, retried, and committed as they arrive."""

import random
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Any, TypeAlias

from sentikappa.core.systems import Answer
from sentikappa.errors import UpstreamFailure
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.remote.faults import TransientError

Body: TypeAlias = Mapping[str, Any]

_BOOKING_SECONDS = 0.5
_STALE_SLOT_SECONDS = 0.05
_REPORT_SECONDS = 0.2
_GRACE_SECONDS = 1.0
_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_BACKOFF_SECONDS = 8.0
_LONGEST_RETRY_AFTER_SECONDS = 120.0


@dataclass(frozen=True)
class Endpoint:
    send: Callable[[Body], Answer]
    """One attempt, from any thread. Raises `TransientError` or `UpstreamFailure`."""
    rate: float
    """Calls a second, over all workers."""
    calls_at_once: int


class Calls:
    """One run through `bodies`, which are under their cache keys."""

    def __init__(
        self, system: str, endpoint: Endpoint, context: SystemContext, bodies: Mapping[str, Body]
    ) -> None:
        self._system = system
        self._endpoint = endpoint
        self._context = context
        self._waiting = deque(bodies.items())
        self._total = self._unsent = len(bodies)
        self._answers: dict[str, Answer] = {}
        self._outcomes: SimpleQueue[tuple[str, Answer] | Exception] = SimpleQueue()
        self._stopped = Event()
        self._threads: list[Thread] = []
        self._slots: deque[float] = deque()
        self._pacing = Lock()
        self._uncommitted: deque[tuple[str, Answer]] = deque()
        self._committing = Lock()

    def make(self, report: Callable[[list[str]], None]) -> dict[str, Answer]:
        """`report` hears of finished keys, or of none, several times a second. It may raise."""
        try:
            # The first call goes alone, so that a refusal costs one call.
            self._hire(1)
            while len(self._answers) < self._total:
                report(self._collect())
                if self._answers:
                    self._hire(min(self._endpoint.calls_at_once, self._total - 1))
        finally:
            self._stopped.set()
            # Calls in flight are paid for. A thread that outlasts this still commits its answer.
            deadline = time.monotonic() + _GRACE_SECONDS
            for thread in self._threads:
                thread.join(max(0, deadline - time.monotonic()))
        return self._answers

    def _hire(self, count: int) -> None:
        while len(self._threads) < count:
            thread = Thread(target=self._work, name=f"{self._system}-call", daemon=True)
            thread.start()
            self._threads.append(thread)

    def _collect(self) -> list[str]:
        try:
            outcome = self._outcomes.get(timeout=_REPORT_SECONDS)
        except Empty:
            return []
        if isinstance(outcome, Exception):
            raise outcome
        key, answer = outcome
        self._answers[key] = answer
        return [key]

    def _work(self) -> None:
        while not self._stopped.is_set():
            try:
                key, body = self._waiting.popleft()
            except IndexError:
                return
            try:
                if answer := self._ask(key, body):
                    self._outcomes.put((key, answer))
            except Exception as error:
                self._stopped.set()
                self._outcomes.put(error)

    def _ask(self, key: str, body: Body) -> Answer | None:
        """None if the run stops first."""
        backoff = _FIRST_BACKOFF_SECONDS
        failures, answered = 0, len(self._answers)
        while self._wait_for_slot():
            # Another run over the same texts may have paid for it by now.
            if cached := self._context.answers.get([key]):
                return cached[key]
            try:
                answer = self._endpoint.send(body)
            except TransientError as fault:
                # While other calls get through, the service is up and this one keeps its turn.
                failures = failures + 1 if answered == len(self._answers) else 1
                answered = len(self._answers)
                self._give_up_if_hopeless(fault, failures)
                self._stopped.wait(max(fault.wait, backoff * random.uniform(0.5, 1)))
                backoff = min(2 * backoff, _LONGEST_BACKOFF_SECONDS)
            else:
                self._commit(key, answer)
                return answer
        return None

    def _give_up_if_hopeless(self, fault: TransientError, failures: int) -> None:
        if fault.wait > _LONGEST_RETRY_AFTER_SECONDS:
            cause = f"asks for a pause of {fault.wait:,.0f} seconds. It {fault}"
        elif failures >= self._context.settings.remote_attempts:
            cause = f"keeps failing. The last time, it {fault}"
        else:
            return
        raise UpstreamFailure(
            f"`{self._system}` {cause}. The answers so far are cached, so a retry resumes here."
        ) from None

    def _wait_for_slot(self) -> bool:
        """Whether to go ahead. Threads queue at the lock, so little time is booked ahead."""
        with self._pacing:
            if self._stopped.is_set():
                return False
            # Slots that went by unused would come out as a burst.
            while self._slots and self._slots[0] < time.monotonic() - _STALE_SLOT_SECONDS:
                self._slots.popleft()
            if not self._slots:
                self._book_slots()
            self._unsent -= 1
            return not self._stopped.wait(self._slots.popleft() - time.monotonic())

    def _book_slots(self) -> None:
        """A booking is a database write, so one covers several calls."""
        rate = self._endpoint.rate
        count = max(1, min(self._unsent, int(rate * _BOOKING_SECONDS)))
        start = self._context.pacer.reserve(self._system, count / rate) + time.monotonic()
        self._slots.extend(start + slot / rate for slot in range(count))

    def _commit(self, key: str, answer: Answer) -> None:
        """Answers that arrive during one commit share the next."""
        self._uncommitted.append((key, answer))
        with self._committing:
            group = dict(self._uncommitted.popleft() for _ in range(len(self._uncommitted)))
            if group:
                self._context.answers.put(self._system, group)
