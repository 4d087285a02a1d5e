"""From a system as a request names it to one with every option filled in."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue

from sentikappa.core.results import Document
from sentikappa.errors import InvalidInput
from sentikappa.schemas import Name, Request, validated
from sentikappa.systems.asking import Configured, given_systems, involved_systems
from sentikappa.systems.definition import Definition
from sentikappa.systems.references import SystemReference
from sentikappa.systems.registry import SYSTEMS

DEFAULT_SYSTEMS = ("random_forest", "linear", "hybrid", "vader", "textblob", "zero_shot")
QUICK_SYSTEMS = ("random_forest", "linear", "vader", "textblob")


class SystemSpec(Request):
    """A system with options. Any further field is an option; `GET /systems` lists them."""

    model_config = ConfigDict(extra="allow")

    name: Name
    shown_as: Name | None = Field(
        None, alias="as", description="A name of your own, so that one system can appear twice."
    )

    @property
    def reference(self) -> SystemReference:
        return SystemReference.parse(self.name)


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

    @property
    def reference(self) -> SystemReference:
        return SystemReference.parse(self.system)

    @property
    def involved(self) -> list[Configured]:
        """If it is of the registry: itself, then the systems that it asks."""
        if self.reference.origin != "registry":
            return []
        return involved_systems(SYSTEMS[self.system], self.options)

    @property
    def learns_from_given(self) -> list[SystemReference]:
        """The given answers that it learns from, which exist only for the dataset's own rows."""
        if self.reference.origin != "registry":
            return []
        return given_systems(SYSTEMS[self.system], self.options)

    def with_cap(self, max_calls: int) -> "ChosenSystem":
        """With another `max_calls`, if it or a system among its options has one."""

        def capped(value: JsonValue) -> Any:
            if isinstance(value, list):
                return [capped(item) for item in value]
            if not isinstance(value, dict):
                return value
            own = {name: capped(item) for name, item in value.items()}
            if "max_calls" in own:
                own["max_calls"] = max_calls
            return own

        return self.model_copy(update={"options": capped(self.options)})


def misfit(definition: Definition[Any], language: str, ordered: bool = True) -> str | None:
    """Why the system does not suit such a dataset, as the end of a sentence."""
    if definition.languages is not None and language not in definition.languages:
        known = ", ".join(sorted(definition.languages))
        return f"cannot read the language '{language}'; it knows {known}"
    if definition.needs_order and not ordered:
        return "only tells negative from positive, and these labels have no order"
    return None


def choose(spec: SystemSpec, language: str, field: str, *, ordered: bool = True) -> ChosenSystem:
    """The system with every option filled in, so that a stored plan outlives a changed default."""
    definition = SYSTEMS.get(spec.name)
    if definition is None:
        raise InvalidInput(unknown_system(spec.name), code="unknown_system", field=field)
    if fault := misfit(definition, language, ordered):
        raise InvalidInput(f"{spec.name} {fault}.", code="system_misfit", field=field)
    options = validated(definition.options, spec.model_extra or {}, field, spec.name)
    name = spec.shown_as or spec.name
    return ChosenSystem(name=name, system=spec.name, options=options.model_dump(mode="json"))


def unknown_system(name: str) -> str:
    return f"There is no system '{name[:50]}'. The systems are {', '.join(SYSTEMS)}."
