"""What systems whose calls cost money offer, and what they need."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from hashlib import sha256
from typing import NamedTuple, Protocol, TypeAlias

from sentikappa.core.corpus import Question
from sentikappa.core.systems import Answer


class Charge(NamedTuple):
    """What a run would buy."""

    new_calls: int
    cost: float | None
    """Of the new calls, in US dollars at the list price, where there is one."""
    further_tries: int = 0
    """How many more requests may be sent, to replace those that may be billed for no answer."""
    digest: str = ""
    """Of all the calls, cached or not, and their price: what an agreement binds to. It changes
    with the texts, the prompt, the model and the endpoint, but not as answers are bought."""


def total_charge(charges: Sequence[Charge]) -> Charge:
    """Several charges as one. The cost is that of the calls whose price is known."""
    if len(charges) == 1:
        return charges[0]
    costs = [charge.cost for charge in charges if charge.cost is not None]
    return Charge(
        sum(charge.new_calls for charge in charges),
        round(sum(costs), 3) if costs else None,
        sum(charge.further_tries for charge in charges),
        sha256(" ".join(charge.digest for charge in charges).encode()).hexdigest(),
    )


Charging: TypeAlias = Callable[[Sequence[Question], set[str]], Charge]
"""Gives what these questions would cost a system, making no call. It refuses past the system's
cap, or without access.

Systems that run together share the set, which holds the keys of the calls charged for so far. The
charge goes into the context's budget, which the system's later calls never pass.
"""


def no_charge(questions: Sequence[Question], billed: set[str]) -> Charge:
    """The `Charging` of a system that runs on this machine."""
    return Charge(0, None)


class AnswerCache(Protocol):
    """Paid answers, under hashes of all that was sent. Safe to call from several threads."""

    def known(self, keys: Sequence[str]) -> set[str]:
        """Those that have an answer. Unlike `get` and `put`, this is no use of them."""

    def get(self, keys: Sequence[str]) -> dict[str, Answer]: ...

    def put(self, system: str, answers: Mapping[str, Answer]) -> None:
        """Returns once the answers are committed."""


class Pacer(Protocol):
    """A rate limit that all workers share."""

    def reserve(self, system: str, seconds: float) -> float:
        """Book the next `seconds` of the system's time; gives how long to wait until they start."""


class Trouble(NamedTuple):
    """Why a remote service is not answering just now."""

    message: str
    timed_out: bool


CallWatcher: TypeAlias = Callable[[], AbstractContextManager[Callable[[Trouble | None], None]]]
"""Entered for as long as a caller waits on a remote service. What it gives is called several times
a second, on the caller's thread, with the trouble if there is any. Either may raise to stop."""


@contextmanager
def log_trouble() -> Iterator[Callable[[Trouble | None], None]]:
    """The watcher for a script or a notebook: it logs each kind of trouble once."""
    told: set[Trouble] = set()

    def tell(trouble: Trouble | None) -> None:
        if trouble and trouble not in told:
            told.add(trouble)
            logging.getLogger("sentikappa").warning("%s Trying again.", trouble.message)

    yield tell
