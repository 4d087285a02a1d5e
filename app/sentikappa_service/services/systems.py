"""Listing the systems, and asking a pretrained one."""

from collections.abc import Mapping, Sequence

from pydantic import Field, JsonValue

from sentikappa.core.corpus import Texts
from sentikappa.core.results import Document
from sentikappa.core.scale import POLARITY_WORDS
from sentikappa.core.systems import Advance, Kind, PretrainedSystem, answers_by_row
from sentikappa.errors import InvalidInput, NotFound, advising, redirecting
from sentikappa.evaluation.building import build
from sentikappa.pipelines.models.predictions import check_lengths, mentions
from sentikappa.reading.contents.each_target import given_with_one_target
from sentikappa.reading.options import Language, split_list
from sentikappa.reading.word_lists import WordList
from sentikappa.schemas import Request, validated
from sentikappa.systems.asking import Configured
from sentikappa.systems.choosing import DEFAULT_SYSTEMS, SystemSpec, choose, unknown_system
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.prediction_pool import PredictionTask
from sentikappa_service.settings import Settings

MOST_TEXTS = 10_000


class SystemInfo(Document):
    name: str
    kind: Kind
    title: str = Field(description="Its name in sentences.")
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
    each_target: WordList | None = Field(
        None, description="Or an answer for each of these names that a text mentions."
    )
    language: Language = Field("en", description="ISO 639-1.")
    options: dict[str, JsonValue] = Field({}, description="As `GET /systems` lists them.")


class Polarity(Document):
    label: str | None = Field(description="`negative`, `neutral`, `positive`, or null.")
    score: float | None
    reason: str | None = Field(description="Why the label is null.")


class Polarities(Document):
    predictions: list[Polarity]


class TargetPolarity(Polarity):
    index: int = Field(description="The text's place among those that were sent, from 0.")
    target: str


class TargetPolarities(Document):
    """The answer to a request with `each_target`."""

    predictions: list[TargetPolarity]
    without_target_count: int = Field(description="Texts that mention no name, and so have none.")


def catalogue(settings: Settings) -> list[SystemInfo]:
    return [
        SystemInfo(
            name=definition.name,
            kind=definition.kind,
            title=definition.title or definition.name,
            description=definition.description,
            default=definition.name in DEFAULT_SYSTEMS,
            available=(reason := definition.unavailable_reason(settings)) is None,
            lacks=reason,
            languages=None if definition.languages is None else sorted(definition.languages),
            price_per_call=definition.price_per_call,
            options=definition.options.model_json_schema()["properties"],
        )
        for definition in SYSTEMS.values()
    ]


@redirecting("systems", to="name")
def open_system(
    context: AppContext, name: str, language: str, options: Mapping[str, JsonValue]
) -> tuple[PretrainedSystem, Sequence[Configured]]:
    """A pretrained system of the registry, and its definition with its options."""
    if name not in SYSTEMS:
        raise NotFound(unknown_system(name))
    spec = validated(SystemSpec, {**options, "name": name}, "options")
    built = build(choose(spec, language, "options"), context.for_systems(language))
    if not isinstance(built.runner, PretrainedSystem):
        raise InvalidInput(
            f"{name} must be trained first: POST /models, then POST /models/{{id}}/predict."
        )
    return built.runner, built.involved


def ask(context: AppContext, name: str, request: Questions) -> PredictionTask[Polarities]:
    system, involved = open_system(context, name, request.language, request.options)
    check_lengths(request.texts, context.settings)
    inputs = Texts(request.texts, None, split_list(request.target), request.language)

    def run(advance: Advance) -> Polarities:
        return Polarities(predictions=_polarities(system, inputs, advance))

    return PredictionTask(run, involved, request.texts)


def ask_about_targets(
    context: AppContext, name: str, request: Questions
) -> PredictionTask[TargetPolarities]:
    """For a request with `each_target`."""
    if request.target is not None:
        raise given_with_one_target()
    system, involved = open_system(context, name, request.language, request.options)
    pairs = mentions(request.texts, request.each_target or {}, context.settings, MOST_TEXTS)
    texts, targets = [request.texts[place] for place, _ in pairs], [(x,) for _, x in pairs]
    inputs = Texts(texts, targets, (), request.language, request.each_target)

    def run(advance: Advance) -> TargetPolarities:
        answers = zip(_polarities(system, inputs, advance), pairs, strict=True)
        return TargetPolarities(
            predictions=[
                TargetPolarity(**dict(answer), index=place, target=target)
                for answer, (place, target) in answers
            ],
            without_target_count=len(request.texts) - len({place for place, _ in pairs}),
        )

    return PredictionTask(run, involved, texts)


@redirecting("systems", to="name")
@advising("too_many_calls", "To allow them, raise it in $options.", field="options")
def _polarities(system: PretrainedSystem, inputs: Texts, advance: Advance) -> list[Polarity]:
    return [
        Polarity(
            label=None if polarity is None else POLARITY_WORDS[polarity + 1],
            score=score,
            reason=reason,
        )
        for polarity, score, reason, _ in answers_by_row(system, inputs, advance)
    ]
