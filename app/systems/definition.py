"""What the registry knows about a system before it is built."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from app.core.systems import (
    AnswerCache,
    Kind,
    Pacer,
    PretrainedSystem,
    TrainedSystem,
    VectorCache,
)
from app.settings import Settings


class Options(BaseModel):
    """A system's options. Each has a default and a description, which `GET /systems` shows."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Context:
    """What a system is built with."""

    settings: Settings
    language: str
    answers: AnswerCache
    pacer: Pacer
    vectors: VectorCache | None = None


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Definition(Generic[OptionsT]):
    name: str
    kind: Kind
    description: str
    options: type[OptionsT]
    build: Callable[[OptionsT, Context], PretrainedSystem | TrainedSystem]
    """Quick and free of I/O, since requests are checked by building. Raises `InvalidInput`."""
    model: Callable[[OptionsT, Context], str | None] = lambda options, context: None
    """The pretrained model behind it, where the settings decide that."""
    lacks: Callable[[Settings], str | None] = lambda settings: None
    """What the operator must install or set before the system can run, as a sentence."""
    languages: Collection[str] | None = None
    """None stands for any language."""
    lexicon: bool = False
    price_per_call: float | None = None
    """The list price in US dollars of asking about one short text."""
    warm_up: Callable[[], object] = lambda: None
    """Imports and compiles ahead of need. Never downloads."""
