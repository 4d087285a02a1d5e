"""Choosing, listing and asking systems."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, ValidationError

from app.core.corpus import Texts
from app.core.results import Document
from app.core.scale import POLARITY_WORDS
from app.core.systems import Kind, MeteredSystem, PretrainedSystem, answers_by_row
from app.errors import InvalidInput, NotFound, SentikappaError, TooLarge
from app.evaluation.contenders import Contender
from app.reading.options import split_list
from app.services.contract import Name, Request, invalid_fields
from app.services.runtime import Runtime
from app.settings import Settings
from app.systems.calibrated import CALIBRATED, inner_system
from app.systems.definition import Context, Definition
from app.systems.registry import SYSTEMS

DEFAULT_SYSTEMS = ("random_forest", "linear", "vader", "textblob")
MOST_TEXTS = 10_000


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


class SystemInfo(Document):
    name: str
    kind: Kind
    description: str
    default: bool = Field(description="Whether it runs when an experiment names no systems.")
    available: bool
    lacks: str | None = Field(description="What to install or set, where it is not available.")
    languages: list[str] | None = Field(description="Null stands for any.")
    price_per_call: float | None = Field(description="The list price in US dollars, if known.")
    options: dict[str, JsonValue] = Field(description="A JSON Schema for each option.")


class Questions(Request):
    texts: list[str] = Field(max_length=MOST_TEXTS)
    target: str | list[str] | None = Field(None, description="What the opinion is about.")
    language: str = Field("en", pattern="^[a-z]{2}$", description="ISO 639-1.")
    options: dict[str, JsonValue] = Field({}, description="As `GET /systems` lists them.")


class Polarity(Document):
    label: str | None = Field(description="`negative`, `neutral`, `positive`, or null.")
    score: float | None
    reason: str | None = Field(description="Why the label is null.")


class Polarities(Document):
    predictions: list[Polarity]


def catalogue(settings: Settings) -> list[SystemInfo]:
    return [
        SystemInfo(
            name=definition.name,
            kind=definition.kind,
            description=definition.description,
            default=definition.name in DEFAULT_SYSTEMS,
            available=(lacks := definition.lacks(settings)) is None,
            lacks=lacks,
            languages=None if definition.languages is None else sorted(definition.languages),
            price_per_call=definition.price_per_call,
            options=definition.options.model_json_schema()["properties"],
        )
        for definition in SYSTEMS.values()
    ]


def speaks(definition: Definition[Any], language: str) -> bool:
    return definition.languages is None or language in definition.languages


def choose(spec: SystemSpec, language: str, field: str) -> ChosenSystem:
    """The system with every option filled in, so that a stored plan outlives a changed default."""
    definition = SYSTEMS.get(spec.name)
    if definition is None:
        raise InvalidInput(_unknown(spec.name), field=field)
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


@contextmanager
def refusing_as(field: str | None, past_cap: tuple[str, str] | None = None) -> Iterator[None]:
    """Systems refuse in an experiment's terms; this puts that in another request's.

    `field` is where it names the system, and `past_cap` its field and advice for too many calls.
    """
    try:
        yield
    except SentikappaError as error:
        if error.field == "systems":
            error.field = field
        elif past_cap and "calls" in error.facts:
            error.field, advice = past_cap
            error.detail = f"{error.detail.partition(' To allow')[0]} {advice}"
        raise


def build(chosen: ChosenSystem, context: Context) -> Contender:
    definition = SYSTEMS[chosen.system]
    options = definition.options.model_validate(chosen.options)
    runner = definition.build(options, context)
    # A metered system may need nothing that it lacks: its answers can all be in the cache.
    if not isinstance(runner, MeteredSystem) and (lacks := definition.lacks(context.settings)):
        raise InvalidInput(f"{chosen.system} is not available. {lacks}", field="systems")
    return Contender(
        chosen.name,
        chosen.system,
        definition.kind,
        runner,
        chosen.options,
        definition.lexicon,
        definition.model(options, context),
    )


def asked_definition(chosen: ChosenSystem) -> Definition[Any]:
    """Of the system that reads the texts, and so has the price and the needs."""
    if chosen.system == CALIBRATED.name:
        return inner_system(chosen.options["system"])[0]
    return SYSTEMS[chosen.system]


@refusing_as("name", ("options", "To allow them, raise it in `options`."))
def ask(runtime: Runtime, name: str, request: Questions) -> Polarities:
    if name not in SYSTEMS:
        raise NotFound(_unknown(name))
    spec = SystemSpec.model_validate({**request.options, "name": name})
    chosen = choose(spec, request.language, "options")
    runner = build(chosen, runtime.context(request.language)).runner
    if not isinstance(runner, PretrainedSystem):
        raise InvalidInput(
            f"{name} must be trained first: POST /models, then POST /models/{{id}}/predict."
        )
    check_lengths(request.texts, runtime.settings)
    inputs = Texts(request.texts, None, split_list(request.target), request.language)
    answers = [
        Polarity(
            label=None if polarity is None else POLARITY_WORDS[polarity + 1],
            score=score,
            reason=reason,
        )
        for polarity, score, reason in answers_by_row(runner, inputs)
    ]
    return Polarities(predictions=answers)


def check_lengths(texts: list[str], settings: Settings) -> None:
    for place, text in enumerate(texts):
        if len(text) > settings.max_text_characters:
            raise TooLarge(
                f"Text {place} has {len(text):,} characters; the limit is "
                f"{settings.max_text_characters:,} (SENTIKAPPA_MAX_TEXT_CHARACTERS).",
                field="texts",
            )


def _unknown(name: str) -> str:
    return f"There is no system '{name[:50]}'. The systems are {', '.join(SYSTEMS)}."
