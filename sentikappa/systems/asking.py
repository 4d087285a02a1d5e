"""Trained systems that learn from the answers of pretrained ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import JsonValue, ValidationError

from sentikappa.billing.charges import Charge, MeteredSystem, total_charge
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import (
    Advance,
    Arrays,
    Model,
    Prepared,
    PretrainedSystem,
    TrainedSystem,
    count_cut,
    no_progress,
)
from sentikappa.errors import InvalidInput
from sentikappa.systems.definition import STORED, Definition, Options, SystemContext

_GIVEN = ("uploaded:", "column:")


class Configured(NamedTuple):
    """A system of the registry with its options."""

    definition: Definition[Any]
    options: Options


def involved_systems(
    definition: Definition[Any], options: Mapping[str, JsonValue]
) -> list[Configured]:
    """A plan's system, then those of the registry that it asks.

    Its price, downloads, time and needs are those of them all.
    """
    own = definition.stored_options(options)
    asked = [configure(system, STORED) for system in definition.asks(own) if not is_given(system)]
    return [Configured(definition, own), *asked]


def given_systems(definition: Definition[Any], options: Mapping[str, JsonValue]) -> list[str]:
    """Each `uploaded:NAME` and `column:NAME` that a plan's system asks.

    With any, it cannot answer about other texts than the dataset's own.
    """
    return [str(x) for x in definition.asks(definition.stored_options(options)) if is_given(x)]


def is_given(system: JsonValue) -> bool:
    """Whether it names answers that came in a file."""
    return isinstance(system, str) and system.startswith(_GIVEN)


def configure(system: JsonValue, validation_context: object) -> Configured:
    """The pretrained system that an option names. Raises `ValueError`, as validators do."""
    from sentikappa.systems.registry import SYSTEMS  # It lists the callers too.

    options = dict(system) if isinstance(system, dict) else {"name": system}
    name = options.pop("name", None)
    pretrained = {key: found for key, found in SYSTEMS.items() if found.kind == "pretrained"}
    if not isinstance(name, str) or name not in pretrained:
        raise ValueError(f"Name one of the pretrained systems: {', '.join(pretrained)}")
    definition = pretrained[name]
    try:
        return Configured(
            definition, definition.options.model_validate(options, context=validation_context)
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{name}'s option `{str(first['loc'][0])[:50]}`: {first['msg']}") from None


def with_every_option(system: JsonValue, validation_context: object) -> dict[str, JsonValue]:
    """So that a stored plan outlives a changed default."""
    definition, options = configure(system, validation_context)
    return {"name": definition.name, **options.model_dump(mode="json")}


def build_asked(asker: str, system: JsonValue, context: SystemContext) -> PretrainedSystem:
    """Builds a system that `asker` asks, or says why that cannot run."""
    definition, options = configure(system, STORED)
    asks, advice = f"{asker} asks {definition.name}, which", "Have it ask another in $systems."
    if definition.languages is not None and context.language not in definition.languages:
        cause = f"{asks} cannot read the language '{context.language}'."
        raise InvalidInput(cause, advice, code="language_not_read", field="systems")
    built = definition.build(options, context)
    assert isinstance(built, PretrainedSystem)
    # A metered system may need nothing that it lacks: its answers can all be in the cache.
    if not isinstance(built, MeteredSystem) and (
        reason := definition.unavailable_reason(context.settings)
    ):
        cause = f"{asks} is not available. {reason}"
        raise InvalidInput(cause, code="system_unavailable", field="systems")
    return built


def model_of(system: JsonValue, context: SystemContext) -> str | None:
    """`Definition.model` of an asked system."""
    definition, options = configure(system, STORED)
    return definition.model(options, context)


def method_of(system: JsonValue, context: SystemContext) -> str | None:
    """`Definition.method` of an asked system."""
    definition, options = configure(system, STORED)
    return definition.method(options, context)


def metered_like(learner: TrainedSystem, asked: Sequence[object]) -> TrainedSystem:
    """The learner, made a `MeteredSystem` if any system that it asks is one."""
    meters = [system for system in asked if isinstance(system, MeteredSystem)]
    return _MeteredLearner(learner, meters) if meters else learner


@dataclass(frozen=True)
class _MeteredLearner:
    learner: TrainedSystem
    meters: Sequence[MeteredSystem]

    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> Prepared:
        return self.learner.prepare(inputs, advance)

    def load(self, arrays: Arrays) -> Model:
        return self.learner.load(arrays)

    def count_cut(self, inputs: Texts) -> int:
        return count_cut(self.learner, inputs)

    def check(self, questions: Sequence[Question], billed: set[str] | None = None) -> Charge:
        billed = set() if billed is None else billed
        return total_charge([meter.check(questions, billed) for meter in self.meters])
