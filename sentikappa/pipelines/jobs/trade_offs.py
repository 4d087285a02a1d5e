"""Where a job could be quicker or better with other systems: the time and quality of each way."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import Field

from sentikappa.core.results import Document
from sentikappa.pipelines.jobs.timing import Workload, has_language_model, rough_seconds, rough_time
from sentikappa.settings import Settings
from sentikappa.systems.asking import Configured
from sentikappa.systems.registry import SYSTEMS

FOR_LABELS = {
    "hybrid": "It is usually the most accurate, since a language model reads every text.",
    "distilled": "It is usually a little less accurate than hybrid, which reads only its "
    "closest calls.",
    "linear": "It is usually much less accurate, since it knows only the words of the "
    "labelled rows.",
}
FOR_SHARES = {
    "hybrid": "It usually gives the narrowest ranges.",
    "distilled": "Its ranges are usually a little wider than hybrid's, and just as honest.",
    "linear": "Its ranges are usually the widest, and just as honest.",
}
"""What each of the trained systems that differ most in speed is like, the slowest first."""

_FEW_UNLABELLED = 1_000
_WITH_FEW_UNLABELLED = (
    " It learns from unlabelled rows, and this dataset has few: add some thousands first."
)
_MANY_TEXTS = 100_000


class TradeOff(Document):
    name: str = Field(description="A system, or for an experiment a choice of systems.")
    chosen: bool = Field(description="Whether it is what the request asks for.")
    seconds: float = Field(description="Roughly, as the quote's own.")
    summary: str = Field(description="Its time and its quality, in plain words.")


def among_trained(
    chosen: Sequence[Configured],
    workload: Workload,
    qualities: Mapping[str, str],
    settings: Settings,
) -> list[TradeOff]:
    """The same work with each of those systems. Empty if another is chosen.

    `chosen` is the job's system and those that it asks, or nothing while none is chosen.
    """
    name = chosen[0].definition.name if chosen else None
    if name is not None and name not in qualities:
        return []
    found = []
    for other in _available(qualities, settings):
        own_name = other.definition.name
        seconds = rough_seconds(chosen if own_name == name else [other], workload)
        summary = f"{own_name} takes {rough_time(seconds)}. {qualities[own_name]}"
        if (
            own_name == "distilled"
            and workload.fits
            and workload.unlabelled_count < _FEW_UNLABELLED
        ):
            summary += _WITH_FEW_UNLABELLED
        found.append(
            TradeOff(name=own_name, chosen=own_name == name, seconds=seconds, summary=summary)
        )
    return found


def for_a_model(
    chosen: Sequence[Configured], workload: Workload, settings: Settings
) -> list[TradeOff]:
    """A model is trained once, so its speed on new texts counts as well."""
    found = among_trained(chosen, workload, FOR_LABELS, settings)
    for one in found:
        systems = chosen if one.chosen else _available([one.name], settings)
        one.summary += f" It then labels {speed_in_words(systems, workload.sample)}."
    return found


def speed_in_words(systems: Sequence[Configured], sample: Sequence[str]) -> str:
    """How fast a model of these systems labels texts like the sample's."""
    seconds = rough_seconds(systems, Workload(_MANY_TEXTS, sample, new_count=_MANY_TEXTS))
    return f"{_MANY_TEXTS:,} such texts in {rough_time(seconds)}"


def with_or_without_language_models(
    chosen: Sequence[Configured], workload: Workload, settings: Settings
) -> list[TradeOff]:
    """An experiment as it is asked for, and with its language models taken out or some put in.

    Empty if the wait is about the same.
    """
    quick = [x for x in chosen if not has_language_model(x)]
    has_any = len(quick) < len(chosen)
    thorough = chosen if has_any else [*chosen, *_available(["hybrid", "zero_shot"], settings)]
    if not quick or len(thorough) == len(quick):
        return []
    slower, quicker = rough_seconds(thorough, workload), rough_seconds(quick, workload)
    if rough_time(slower) == rough_time(quicker):
        return []
    return [
        TradeOff(
            name="with language models",
            chosen=has_any,
            seconds=slower,
            summary=f"With language models it takes {rough_time(slower)}. They are usually "
            "the most accurate systems.",
        ),
        TradeOff(
            name="without language models",
            chosen=not has_any,
            seconds=quicker,
            summary=f"Without them it takes {rough_time(quicker)}, and may well miss the "
            "best system.",
        ),
    ]


def _available(names: Iterable[str], settings: Settings) -> list[Configured]:
    definitions = (SYSTEMS[name] for name in names)
    return [Configured(x, x.options()) for x in definitions if not x.unavailable_reason(settings)]
