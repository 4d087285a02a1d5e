"""From what a user asks about shares to a plan with nothing left to default."""

from typing import Annotated, Final, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from sentikappa.core.config import ScaleChoice
from sentikappa.core.dates import DateOrder, Unit
from sentikappa.core.phrasing import listed
from sentikappa.core.polarity import collapse
from sentikappa.core.results import Document
from sentikappa.core.scale import Scale
from sentikappa.core.shares import Population
from sentikappa.core.values import value_key
from sentikappa.datasets.description import Description
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.document import TOPIC, WITHOUT_TOPIC, Period
from sentikappa.pipelines.shares.suggestions import suggest
from sentikappa.pipelines.shares.topics.suggesting import MOST_SUGGESTED
from sentikappa.pipelines.sources.columns import find_column
from sentikappa.pipelines.sources.datasets import (
    MOST_TEXTS_FOR_LANGUAGE_MODELS,
    DatasetSource,
    has_many_texts,
)
from sentikappa.reading.word_lists import parse_word_list
from sentikappa.schemas import Request
from sentikappa.systems.choosing import ChosenSystem, SystemChoice, SystemSpec, choose
from sentikappa.systems.distilled.definition import DistilledOptions
from sentikappa.systems.language_models.onnx_session import missing_runtime
from sentikappa.systems.registry import SYSTEMS

STRONGEST, STUDENT, QUICKEST = "hybrid", "distilled", "linear"
MOST_COLUMNS = 5
TARGET = "target"
SUGGEST: Final = "suggest"

_MOST_ROWS_TO_COUNT = 100_000
"""A larger dataset is taken to have many different texts, so that no request waits to find out."""
_MARGINS = (0.1, 0.05, 0.03, 0.02, 0.01)


class PeriodChoice(Request):
    column: str | None = Field(None, description="By default, the one column that holds dates.")
    unit: Unit


AskedPeriod: TypeAlias = Annotated[
    PeriodChoice | None,
    BeforeValidator(
        lambda x: {"unit": x} if isinstance(x, str) else x,
        json_schema_input_type=Unit | PeriodChoice | None,
    ),
]
Topics: TypeAlias = dict[str, list[str]] | Literal["suggest"]


def _parse_topics(given: object) -> object:
    if given is None or (isinstance(given, str) and given.strip() == SUGGEST):
        return given and SUGGEST
    return parse_word_list(given)


class ShareOptions(Request):
    by: Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x or [])] = (
        Field(
            [],
            max_length=MOST_COLUMNS,
            description="Columns to group by, alone and together. "
            f"`{TARGET}` is the rows' targets.",
        )
    )
    period: AskedPeriod = Field(
        None, description="To follow the shares over time. Weeks start on Monday."
    )
    date_order: DateOrder | None = Field(
        None, description="How to read 03/04/2024, if no other date in the column settles it."
    )
    topics: Annotated[
        Topics | None,
        BeforeValidator(
            _parse_topics, json_schema_input_type=dict[str, list[str]] | list[str] | str | None
        ),
    ] = Field(
        None,
        description='Names with their words, as {"bags": ["bag*", "luggage"]}, or `suggest`. The '
        "result then counts their mentions, and quotes texts.",
    )
    scale: ScaleChoice = Field(
        "native", description="`polarity` collapses the labels to negative, neutral and positive."
    )
    system: SystemChoice | None = Field(
        None,
        description=f"Any trained system, or `model:ID`. By default {STRONGEST}, or above "
        f"{MOST_TEXTS_FOR_LANGUAGE_MODELS:,} different texts {STUDENT} with `recheck` 0. A better "
        "one narrows the intervals.",
    )
    population: Population = Field(
        "dataset", description="`wider` if the rows are themselves a sample of what you study."
    )
    margin: float | None = Field(
        None, ge=0.001, le=0.5, description="A further half-width for `labels_needed`, as 0.04."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed gives the same numbers.")


class SharesPlan(Document):
    dataset_version: int
    by: list[str]
    period: Period | None
    date_order: DateOrder | None
    topics: Topics | None = None
    scale: ScaleChoice = "native"
    system: ChosenSystem | None = Field(description="Null if no model is needed, or of use.")
    default_system: bool = Field(
        description=f"If so, {QUICKEST} stands in where a language model cannot be fetched."
    )
    population: Population
    margins: list[float]
    seed: int
    notes: list[str]

    @property
    def columns(self) -> list[str]:
        return [*self.by, *([self.period.column] if self.period else [])]

    @property
    def most_topics(self) -> int:
        return MOST_SUGGESTED if self.topics == SUGGEST else len(self.topics or ())

    def scale_of(self, dataset: Description) -> Scale:
        """The labels whose shares are given."""
        return collapse(dataset.scale)[0] if self.scale == "polarity" else dataset.scale

    def with_cap(self, max_calls: int) -> "SharesPlan":
        system = self.system and self.system.with_cap(max_calls)
        return self.model_copy(update={"system": system})


def make_plan(options: ShareOptions, source: DatasetSource) -> SharesPlan:
    dataset = source.description
    if not dataset.row_count and not options.topics:
        raise InvalidInput(
            "No row has a label yet.",
            "Label a random sample first: a batch of 100 is a good start.",
            code="no_labelled_rows",
            field="dataset_id",
        )
    by = list(dict.fromkeys(grouping_column(name, dataset) for name in options.by))
    period = options.period and choose_period(options.period, source)
    if period and period.column in by:
        raise InvalidInput(
            f"The column '{period.column}' is asked for twice.",
            "Take it out of $by: $period groups by it.",
            field="by",
        )
    if options.topics and {TOPIC, WITHOUT_TOPIC} & {*by, period and period.column}:
        raise InvalidInput(
            f"Groups by the column '{TOPIC}' could not be told from those of the topics.",
            "Ask for one at a time: take the column out of $by, or leave $topics out.",
            code="topic_column",
            field="by",
        )
    if options.scale == "polarity" and not dataset.ordered:
        raise InvalidInput(
            "The labels have no order, so they cannot be grouped by polarity.",
            "Leave $scale out.",
            code="needs_order",
            field="scale",
        )
    spec, notes = (options.system, []) if options.system else _default_system(source)
    system = choose_trained(spec, dataset)
    return SharesPlan(
        dataset_version=dataset.version,
        by=by,
        period=period,
        date_order=options.date_order or dataset.read_as.date_order,
        topics=options.topics,
        scale=options.scale,
        system=system if _has_use_for_a_model(source, spec.reference.origin == "model") else None,
        default_system=options.system is None,
        population=options.population,
        margins=sorted({*_MARGINS, options.margin or _MARGINS[0]}, reverse=True),
        seed=options.seed,
        notes=notes,
    )


def _default_system(source: DatasetSource) -> tuple[SystemSpec, list[str]]:
    """The strongest whose language model reads a bounded number of texts, and a note on that."""
    dataset, most = source.description, MOST_TEXTS_FOR_LANGUAGE_MODELS
    if not _has_use_for_a_model(source):
        return SystemSpec(name=QUICKEST), []
    if reason := missing_runtime():
        note = f"The model is {QUICKEST}, so the intervals are wider than they might be. {reason}"
        return SystemSpec(name=QUICKEST), [note]
    few_rows = dataset.total_count <= _MOST_ROWS_TO_COUNT
    if few_rows and not has_many_texts([(source, source.all_rows)], most):
        return SystemSpec(name=STRONGEST), []
    spec = SystemSpec.model_validate({"name": STUDENT, "recheck": 0})
    taught = DistilledOptions().unlabelled_rows
    chosen = f"{STUDENT}, a quick student of what {STRONGEST} says of {taught:,} random texts"
    if dataset.row_count + taught > most:
        spec, chosen = SystemSpec(name=QUICKEST), QUICKEST
    return spec, [
        f"The model is {chosen}, as a language model is slow on over {most:,} different texts. "
        f"Naming {STRONGEST} would take longer, and likely narrow the intervals."
    ]


def groupable_columns(dataset: Description) -> list[str]:
    """The other columns, and that of the targets."""
    targets = dataset.read_as.target_column or (TARGET if dataset.each_target else None)
    return list(dict.fromkeys([*dataset.columns, *filter(None, [targets])]))


def grouping_column(name: str, dataset: Description) -> str:
    """`target` means the rows' targets whatever their column is called, unless another has it."""
    columns = groupable_columns(dataset)
    if dataset.read_as.target_column and TARGET not in map(value_key, columns):
        columns.append(TARGET)
    return find_column(name, columns, "by")


def _has_use_for_a_model(source: DatasetSource, is_stored: bool = False) -> bool:
    """Where labelled rows were dropped, a model would guess at unlabelled rows of that kind too,
    and no label would show its error on them."""
    has_dropped = any(x.labelled_at_random and x.has_dropped_rows for x in source.files)
    dataset = source.description
    can_predict = dataset.row_count or is_stored
    return bool(dataset.unlabelled_count and can_predict and not has_dropped)


def choose_trained(spec: SystemSpec, dataset: Description) -> ChosenSystem:
    if spec.reference.origin == "model":
        if spec.model_extra:
            cause = "A stored model keeps the options that it was trained with."
            raise InvalidInput(cause, "Give $system its name alone.", field="system")
        return ChosenSystem(name=spec.shown_as or spec.name, system=spec.name, options={})
    trained = [name for name, definition in SYSTEMS.items() if definition.kind == "trained"]
    if spec.name not in trained:
        raise InvalidInput(
            f"'{spec.name[:50]}' is not a trained system. Those are {listed(trained)}.",
            "For a model that was made earlier, write model: before its id or its path. "
            f'To learn from another system\'s answers, give $system {{"name": "{STRONGEST}", '
            '"informed_by": [its name]}.',
            code="not_a_trained_system",
            field="system",
        )
    return choose(spec, dataset.language, "system", ordered=dataset.ordered)


def choose_period(choice: PeriodChoice, source: DatasetSource) -> Period:
    if choice.column is not None:
        column = find_column(choice.column, source.description.columns, "period")
        return Period(column=column, unit=choice.unit)
    dated = suggest(source).date_columns
    if len(dated) != 1:
        raise InvalidInput(
            f"There are dates in {listed(dated)}." if dated else "No column seems to hold dates.",
            "Name the column in $period.",
            code="date_column_unclear",
            field="period",
            candidates=dated,
        )
    return Period(column=dated[0], unit=choice.unit)
