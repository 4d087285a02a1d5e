"""What systems whose calls cost money offer, and what they need."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from sentikappa.core.corpus import Question
from sentikappa.core.systems import Answer


class Charge(NamedTuple):
    new_calls: int
    cost: float | None
    """In US dollars at the list price, where there is one."""


@runtime_checkable
class MeteredSystem(Protocol):
    """A pretrained system whose calls cost money or leave the machine."""

    def check(self, questions: Sequence[Question], billed: set[str] | None = None) -> Charge:
        """What these would cost, making no call. Refuses past the cap, or without access.

        Systems that run together share `billed`, the keys of the calls charged for so far.
        """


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
