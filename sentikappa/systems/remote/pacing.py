"""Spaces one run's calls out, within a rate that all workers share."""

import time
from collections import deque
from threading import Event, Lock

from sentikappa.billing.charges import Pacer

_BOOKING_SECONDS = 0.5
_STALE_SLOT_SECONDS = 0.05


class Slots:
    """The moments at which the run's calls may start. Safe to share among threads."""

    def __init__(self, pacer: Pacer, system: str, rate: float, calls: int) -> None:
        self._pacer, self._system, self._rate = pacer, system, rate
        self._unsent = calls
        self._booked: deque[float] = deque()
        self._lock = Lock()

    def wait_for_one(self, stopped: Event) -> bool:
        """Whether to go ahead. Threads queue at the lock, so little time is booked ahead."""
        with self._lock:
            if stopped.is_set():
                return False
            # Slots that went by unused would come out as a burst.
            while self._booked and self._booked[0] < time.monotonic() - _STALE_SLOT_SECONDS:
                self._booked.popleft()
            if not self._booked:
                self._book()
            self._unsent -= 1
            return not stopped.wait(self._booked.popleft() - time.monotonic())

    def _book(self) -> None:
        """A booking is a database write, so one covers several calls."""
        count = max(1, min(self._unsent, int(self._rate * _BOOKING_SECONDS)))
        start = self._pacer.reserve(self._system, count / self._rate) + time.monotonic()
        self._booked.extend(start + slot / self._rate for slot in range(count))
