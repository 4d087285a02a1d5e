"""What the registry knows about a system before it is built."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from sentikappa.core.metering import AnswerCache, Pacer
from sentikappa.core.progress import Progress
from sentikappa.core.scale import POLARITIES, Scale
from sentikappa.core.systems import Kind, PretrainedSystem, TrainedSystem, VectorCache
from sentikappa.settings import Settings


class Options(BaseModel):
    """A system's options. Each has a default and a description, which `GET /systems` shows."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class SystemContext:
    """What a system is built with."""

    settings: Settings
    language: str
    answers: AnswerCache
    pacer: Pacer
    vectors: VectorCache | None = None
    scale: Scale = POLARITIES
    """The labels to answer with, for a system that can be asked on any scale."""


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Definition(Generic[OptionsT]):
    name: str
    kind: Kind
    description: str
    options: type[OptionsT]
    build: Callable[[OptionsT, SystemContext], PretrainedSystem | TrainedSystem]
    """Quick and free of I/O, since requests are checked by building. Raises `InvalidInput`."""
    model: Callable[[OptionsT, SystemContext], str | None] = lambda options, context: None
    """The pretrained model behind it, where the settings decide that."""
    unavailable_reason: Callable[[Settings], str | None] = lambda settings: None
    """What the operator must install or set before the system can run, as a sentence."""
    languages: Collection[str] | None = None
    """None stands for any language."""
    lexicon: bool = False
    price_per_call: float | None = None
    """The list price in US dollars of asking about one short text."""
    title: str = ""
    """Its name in sentences and on pages, where that is not `name`."""
    summary: str = ""
    """One line for a newcomer, where `description` is too technical for that."""
    caution: str | None = None
    """What leaves the machine or costs money. Such a system is never chosen for the user."""
    needs_order: bool = False
    """Whether it can only answer on labels that run from negative to positive."""
    download_bytes: Callable[[OptionsT, SystemContext], Mapping[str, int]] = lambda *_: {}
    """By model, what is still to be fetched. Asks no server."""
    fetch: Callable[[OptionsT, SystemContext, Progress], object] = lambda *_: None
    """Gets those models now. Raises `UpstreamFailure` if it cannot."""
    seconds_per_1000_words: float = 0
    """Roughly, on one core, for a quote."""
    warm_up: Callable[[], object] = lambda: None
    """Imports and compiles ahead of need. Never downloads."""
