"""Trained systems that learn from the answers of pretrained ones."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import JsonValue, ValidationError

from sentikappa.core.systems import PretrainedSystem
from sentikappa.errors import InvalidInput
from sentikappa.systems.definition import Definition, Options, SystemContext
from sentikappa.systems.pretrained import PRETRAINED
from sentikappa.systems.references import SystemReference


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
    own = definition.options.model_validate(options)
    asked = [configure(system) for system in definition.asks(own) if not is_given(system)]
    return [Configured(definition, own), *asked]


def given_systems(
    definition: Definition[Any], options: Mapping[str, JsonValue]
) -> list[SystemReference]:
    """The given answers that a plan's system learns from.

    With any, it cannot answer about other texts than the dataset's own.
    """
    asked = definition.asks(definition.options.model_validate(options))
    return [SystemReference.parse(str(system)) for system in asked if is_given(system)]


def is_given(system: JsonValue) -> bool:
    """Whether an option's value names given answers."""
    return isinstance(system, str) and SystemReference.parse(system).is_given


def configure(system: JsonValue) -> Configured:
    """The pretrained system that an option names. Raises `ValueError`, as validators do."""
    options = dict(system) if isinstance(system, dict) else {"name": system}
    name = options.pop("name", None)
    if not isinstance(name, str) or name not in PRETRAINED:
        raise ValueError(f"Name one of the pretrained systems: {', '.join(PRETRAINED)}")
    definition = PRETRAINED[name]
    try:
        return Configured(definition, definition.options.model_validate(options))
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{name}'s option `{str(first['loc'][0])[:50]}`: {first['msg']}") from None


def with_every_option(system: JsonValue) -> dict[str, JsonValue]:
    """So that a stored plan outlives a changed default."""
    definition, options = configure(system)
    return {"name": definition.name, **options.model_dump(mode="json")}


def build_asked(asker: str, system: JsonValue, context: SystemContext) -> PretrainedSystem:
    """Builds a system that `asker` asks, or says why that cannot run."""
    definition, options = configure(system)
    asks, advice = f"{asker} asks {definition.name}, which", "Have it ask another in $systems."
    if definition.languages is not None and context.language not in definition.languages:
        cause = f"{asks} cannot read the language '{context.language}'."
        raise InvalidInput(cause, advice, code="language_not_read", field="systems")
    built = definition.build(options, context)
    assert isinstance(built, PretrainedSystem)
    if reason := definition.obstacle(context.settings):
        cause = f"{asks} is not available. {reason}"
        raise InvalidInput(cause, code="system_unavailable", field="systems")
    return built


def model_of(system: JsonValue, context: SystemContext) -> str | None:
    """`Definition.model` of an asked system."""
    definition, options = configure(system)
    return definition.model(options, context)


def method_of(system: JsonValue, context: SystemContext) -> str | None:
    """`Definition.method` of an asked system."""
    definition, options = configure(system)
    return definition.method(options, context)
