"""Keeps the requests that a run may be billed for within what it was quoted."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from threading import Lock
from typing import Any, NamedTuple, TypeAlias

from sentikappa.core.systems import Answer

Body: TypeAlias = Mapping[str, Any]

_FURTHER_SHARE = 0.1
_FEWEST_FURTHER_TRIES = 20


def further_tries(new_calls: int) -> int:
    """How many requests may go to waste, as when one times out after the service has billed it."""
    return max(_FEWEST_FURTHER_TRIES, math.ceil(new_calls * _FURTHER_SHARE)) if new_calls else 0


class Call(NamedTuple):
    """One request to a service, which may answer several questions."""

    body: Body
    parts: Mapping[str, Body]
    """Under each answer's cache key, the body that would ask for that answer alone."""

    @property
    def key(self) -> str:
        """Tells it from the run's other calls."""
        return next(iter(self.parts))


class Tally:
    """How one run's calls to one account have gone. Safe to share among threads.

    Attributes:
        asked: The keys of all its answers, cached or not.
        quoted_calls: By key, the call that the quote counted for an answer. A run that asks in
            parts keeps to these, or a text whose targets fall in two parts would cost two calls.
        uncached: Replies with no label, by key. A later run asks again, but this one does not.
        proven: Whether the service has labelled any of its texts, in this run or an earlier one.
    """

    def __init__(self, further_tries: int = 0) -> None:
        self.asked: set[str] = set()
        self.quoted_calls: dict[str, Call] = {}
        self.uncached: dict[str, Answer] = {}
        self.proven = False
        self.further_tries = further_tries
        self._failed_texts = 0
        self._lock = Lock()

    def note(self, answers: Iterable[Answer]) -> None:
        if any(answer.polarity is not None for answer in answers):
            self.proven = True

    def take_further_try(self) -> bool:
        """Whether one was left."""
        with self._lock:
            if not self.further_tries:
                return False
            self.further_tries -= 1
            return True

    def count_failed_text(self) -> int:
        """Counts a text on which the service keeps failing, and gives how many there now are."""
        with self._lock:
            self._failed_texts += 1
            return self._failed_texts


class Budget:
    """One run's tries, by account: a service, or one model of it. This one lives in memory.

    Attributes:
        agreed_calls: How many new calls the user agreed to in a quote. A lower `max_calls` gives
            way to it.
        tallies: Those of the accounts for which something was quoted.
    """

    def __init__(self) -> None:
        self.agreed_calls = 0
        self.tallies: dict[str, Tally] = {}
        self._allowed: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._drawn: Counter[str] = Counter()
        self._drawing = Lock()

    def allow(self, account: str, digest: str, new_calls: int) -> None:
        """Adds these calls and their further tries. The same calls, checked again, add nothing."""
        if digest not in self._allowed[account]:
            self._allowed[account][digest] = new_calls + further_tries(new_calls)
            self.tallies.setdefault(account, Tally()).further_tries += further_tries(new_calls)

    def allowed(self, account: str) -> int | None:
        """None if nothing was quoted for the account."""
        return sum(self._allowed[account].values()) if account in self._allowed else None

    def draw(self, account: str, tries: int) -> int:
        """Takes up to so many tries, before they are sent, and gives how many it got."""
        with self._drawing:
            granted = min(tries, (self.allowed(account) or 0) - self._drawn[account])
            self._drawn[account] += granted
            return granted
