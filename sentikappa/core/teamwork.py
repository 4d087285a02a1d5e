"""Work in parts that several processes can share, each part being done once."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from pydantic import JsonValue


class SharedWork(NamedTuple):
    """Items, each with a key, whose results are stored where every process finds them."""

    steps: Sequence[Sequence[str]]
    """The keys of the items that are still to do, in groups that are worth doing together."""
    do: Callable[[Sequence[str]], None]
    """Does these items, and stores their results."""
    collect: Callable[[Sequence[str]], Collection[str]]
    """Takes in whichever of these another process has done by now, and gives their keys."""
    task: Mapping[str, JsonValue]
    """Tells another process what the work is. Its `kind` is `reading` or `scoring`. If it is
    empty, no other is asked."""
    inputs: Callable[[], Iterable[bytes]] = tuple
    """Gives, in chunks, whatever else that process needs. It is called only if one is there."""


class Team(Protocol):
    def work_through(self, work: SharedWork) -> None:
        """Returns once each item has been done here or collected, exactly once."""
