"""From a system as a request names it to one with every option filled in."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, ValidationError

from sentikappa.core.results import Document
from sentikappa.errors import InvalidInput
from sentikappa.schemas import Name, Request, invalid_fields
from sentikappa.systems.calibrated import CALIBRATED, inner_system
from sentikappa.systems.definition import Definition
from sentikappa.systems.registry import SYSTEMS

DEFAULT_SYSTEMS = ("random_forest", "linear", "vader", "textblob")


class SystemSpec(Request):
    """A system with options. Any further field is an option; `GET /systems` lists them."""

    model_config = ConfigDict(extra="allow")

    name: Name
    shown_as: Name | None = Field(
        None, alias="as", description="A name of your own, so that one system can appear twice."
    )


SystemChoice = Annotated[
    SystemSpec,
    BeforeValidator(
        lambda value: {"name": value} if isinstance(value, str) else value,
        json_schema_input_type=str | SystemSpec,
    ),
]


class ChosenSystem(Document):
    name: str
    system: str
    options: dict[str, JsonValue]

    def with_cap(self, max_calls: int) -> "ChosenSystem":
        """With another `max_calls`, if it or a system among its options has one."""

        def capped(options: dict[str, JsonValue]) -> dict[str, JsonValue]:
            own = {name: capped(x) if isinstance(x, dict) else x for name, x in options.items()}
            return own | {"max_calls": max_calls} if "max_calls" in own else own

        return self.model_copy(update={"options": capped(self.options)})


def speaks(definition: Definition[Any], language: str) -> bool:
    return definition.languages is None or language in definition.languages


def choose(spec: SystemSpec, language: str, field: str) -> ChosenSystem:
    """The system with every option filled in, so that a stored plan outlives a changed default."""
    definition = SYSTEMS.get(spec.name)
    if definition is None:
        raise InvalidInput(unknown_system(spec.name), field=field)
    if not speaks(definition, language):
        known = ", ".join(sorted(definition.languages or ()))
        raise InvalidInput(
            f"{spec.name} cannot read the language '{language}'; it knows {known}.", field=field
        )
    try:
        options = definition.options.model_validate(spec.model_extra or {})
    except ValidationError as error:
        raise invalid_fields(error.errors(), field, spec.name) from None
    name = spec.shown_as or spec.name
    return ChosenSystem(name=name, system=spec.name, options=options.model_dump(mode="json"))


def asked_definition(chosen: ChosenSystem) -> Definition[Any]:
    """Of the system that reads the texts, and so has the price and the needs."""
    if chosen.system == CALIBRATED.name:
        return inner_system(chosen.options["system"])[0]
    return SYSTEMS[chosen.system]


def unknown_system(name: str) -> str:
    return f"There is no system '{name[:50]}'. The systems are {', '.join(SYSTEMS)}."
