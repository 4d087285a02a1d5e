"""Keeps the requests that a run may be billed for within what it was quoted."""

import math
from collections import Counter, defaultdict
from threading import Lock

from sentikappa.core.systems import Answer

_FURTHER_SHARE = 0.1
_FEWEST_FURTHER_TRIES = 20


def further_tries(new_calls: int) -> int:
    """How many requests may go to waste, as when one times out after the service has billed it."""
    return max(_FEWEST_FURTHER_TRIES, math.ceil(new_calls * _FURTHER_SHARE)) if new_calls else 0


class Budget:
    """One run's tries, by account: a service, or one model of it. This one lives in memory.

    Attributes:
        uncached: Replies with no label, by key. A later run asks again, but this one does not.
    """

    def __init__(self) -> None:
        self.uncached: dict[str, Answer] = {}
        self._allowed: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._drawn: Counter[str] = Counter()
        self._drawing = Lock()

    def allow(self, account: str, digest: str, tries: int) -> None:
        """Adds a charge to the account. The same calls, checked again, add nothing."""
        self._allowed[account].setdefault(digest, tries)

    def allowed(self, account: str) -> int | None:
        """None if nothing was quoted for the account."""
        return sum(self._allowed[account].values()) if account in self._allowed else None

    def draw(self, account: str, tries: int) -> int:
        """Takes up to so many tries, before they are sent, and gives how many it got."""
        with self._drawing:
            granted = min(tries, (self.allowed(account) or 0) - self._drawn[account])
            self._drawn[account] += granted
            return granted
