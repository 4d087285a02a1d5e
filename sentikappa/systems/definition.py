"""What the registry knows about a system before it is built.

To add a system, write one module that holds a `Definition`, and list that in `registry.py`,
or in `pretrained.py` if it is pretrained. The API, the pages and the contract tests find it there.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from sentikappa.billing.budget import Budget
from sentikappa.billing.charges import AnswerCache, CallWatcher, Charging, Pacer, log_trouble
from sentikappa.core.progress import Progress
from sentikappa.core.scale import POLARITIES, Scale
from sentikappa.core.systems import (
    Answer,
    Kind,
    MemoryVectors,
    PretrainedSystem,
    TrainedSystem,
    VectorCache,
)
from sentikappa.core.unlabelled import Unlabelled
from sentikappa.settings import Settings


class Options(BaseModel):
    """A system's options. Each has a default and a description, which `GET /systems` shows."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def architecture_field(default: Options) -> Any:
    """For the member `architecture` of a system's options, which is marked `SkipJsonSchema`."""
    return Field(
        default,
        description="How the system reads a text. It is no choice for users: plans and models "
        "record it, so that they answer the same after a release that reads in another way.",
    )


@dataclass(frozen=True)
class SystemContext:
    """What a system is built with."""

    settings: Settings
    language: str
    answers: AnswerCache
    pacer: Pacer
    vectors: VectorCache | None = field(default_factory=MemoryVectors)
    """None keeps nothing, as a served model must: its texts never end."""
    scale: Scale = POLARITIES
    """The labels to answer with, for a system that can be asked on any scale."""
    given_answers: Callable[[str], Sequence[Answer]] | None = None
    """For `uploaded:NAME` or `column:NAME`, an answer for each row that will be prepared.
    None where the texts are new, so that no file can have answers for them."""
    draw_unlabelled: Callable[[int], Unlabelled] | None = None
    """Up to so many random rows, whose texts a trained system may learn from. Always the same."""
    balanced: bool = True
    """Whether a trained system gives rare labels more weight. That helps κ, but probabilities
    then no longer follow the labels' shares."""
    budget: Budget = field(default_factory=Budget)
    """The charges so far, and so the most that this run may be billed for."""
    agreed_calls: int = 0
    """How many new calls the user agreed to in a quote. A lower `max_calls` gives way to it."""
    watch_calls: CallWatcher = log_trouble
    """Hears how calls to a remote service are going, and can stop them."""


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Definition(Generic[OptionsT]):
    """A kind of system. Only the first five fields are required."""

    name: str
    """As requests name it."""
    kind: Kind
    description: str
    """What it is, in a sentence or two, for `GET /systems` and the report's methods."""
    options: type[OptionsT]
    build: Callable[[OptionsT, SystemContext], PretrainedSystem | TrainedSystem]
    """Quick and free of I/O, since requests are checked by building. Raises `InvalidInput`."""
    model: Callable[[OptionsT, SystemContext], str | None] = lambda options, context: None
    """The pretrained model behind it, where the settings decide that."""
    method: Callable[[OptionsT, SystemContext], str | None] = lambda options, context: None
    """Sentences for the report's methods: what a reader needs besides `description` to repeat
    the run, such as a prompt or a model's revision."""
    charging: Callable[[OptionsT, SystemContext], Charging] | None = None
    """What its calls cost, for a system that sends texts to a remote service. By default nothing.
    A system is also charged for those that it `asks`."""
    setup: Callable[[OptionsT, SystemContext], object] = lambda options, context: None
    """Any settings besides `model` that decide its answers, such as an endpoint, as JSON values."""
    unavailable_reason: Callable[[Settings], str | None] = lambda settings: None
    """What the operator must install or set before the system can run, as a sentence."""
    languages: Collection[str] | None = None
    """None stands for any language."""
    lexicon: bool = False
    """Whether it is a word list. Beating only those says little, and the verdict says so."""
    reads_target: bool = True
    """False for a system that judges the whole text, whatever it is asked about. A `lexicon`
    always does, and a system that `asks` others does only if they do too."""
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
    asks: Callable[[OptionsT], Sequence[JsonValue]] = lambda options: ()
    """The pretrained systems that it asks in its turn, as requests name them. See `asking.py`."""
    asking_context: Callable[[SystemContext], SystemContext] = lambda context: context
    """From its own context, the one that it builds those systems with."""
    unlabelled_rows: Callable[[OptionsT], int] = lambda options: 0
    """How many it learns from at most, through `SystemContext.draw_unlabelled`."""
    share_read: Callable[[OptionsT], float] = lambda options: 1
    """Once it is trained, the share of new texts that its pretrained models read."""
    download_bytes: Callable[[OptionsT, SystemContext], Mapping[str, int]] = lambda *_: {}
    """By model, what is still to be fetched; 0 where the size is unknown. Asks no server."""
    fetch: Callable[[OptionsT, SystemContext, Progress], object] = lambda *_: None
    """Gets those models now. Raises `UpstreamFailure` if it cannot."""
    seconds_per_1000_words: float = 0
    """Roughly, on one core, for a quote."""
    warm_up: Callable[[], object] = lambda: None
    """Imports and compiles ahead of need. Never downloads."""

    @property
    def is_remote(self) -> bool:
        return self.charging is not None

    def obstacle(self, settings: Settings) -> str | None:
        """Why it cannot be built. A remote system always can: its answers may all be cached."""
        return None if self.is_remote else self.unavailable_reason(settings)
