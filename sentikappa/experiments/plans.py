"""From what a user asks of an experiment to a plan with nothing left to default."""

from collections import Counter
from typing import Any

from pydantic import Field

from sentikappa.core.agreement import MetricName
from sentikappa.core.config import (
    Element,
    EvaluationConfig,
    Preset,
    ScaleChoice,
    Splitting,
    Unanswered,
)
from sentikappa.core.results import Document
from sentikappa.errors import InvalidInput
from sentikappa.reading.description import Description
from sentikappa.schemas import Checked, Request
from sentikappa.settings import Settings
from sentikappa.studies.registry import STUDIES
from sentikappa.systems.choosing import (
    DEFAULT_SYSTEMS,
    ChosenSystem,
    SystemChoice,
    SystemSpec,
    choose,
    speaks,
)
from sentikappa.systems.registry import SYSTEMS

UPLOADED = "uploaded:"

_MANY_ROWS = 5_000
_THESIS_PROTOCOL = {"repeats": 1_000, "metric": "penalized_kappa", "splitting": "random"}
_THESIS_SYSTEMS = ("random_forest", "vader", "textblob")
_THESIS_FOREST = {"recipe": "thesis", "trees": 10}


class ExperimentOptions(Request):
    systems: list[SystemChoice] | None = Field(
        None,
        min_length=1,
        max_length=16,
        description="Names, or objects with a `name` and options. By default random_forest, "
        "linear, vader and textblob. A paid or remote system runs only if you name it.",
    )
    preset: Preset | None = Field(
        None,
        description="`thesis` is the protocol of Blanco Morago (2021), with Watson where that is "
        "configured. Fields given beside it win.",
    )
    repeats: int | None = Field(
        None, ge=1, description="How many splits. By default 30, or 10 above 5,000 rows."
    )
    test_size: float = Field(
        0.4, gt=0, lt=1, description="The share of rows that each split tests."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed gives the same numbers.")
    metric: MetricName | None = Field(
        None, description="What the verdict rests on. By default weighted_kappa."
    )
    unanswered: Unanswered = Field(
        "exclude", description="Leave a system's unanswered rows out, or count them as neutral."
    )
    scale: ScaleChoice = Field(
        "native", description="`polarity` collapses the labels to negative, neutral and positive."
    )
    strip: Checked[Element] = Field([], description="Elements to remove before any system reads.")
    splitting: Splitting | None = Field(
        None,
        description="By default `grouped`: stratified, with duplicates kept on one side. "
        "`random` is neither, and flatters trained systems.",
    )
    analyses: Checked[str] = Field([], description="Studies to run as well, by name, or `all`.")


class Plan(Document):
    protocol: EvaluationConfig
    systems: list[ChosenSystem]
    analyses: list[str]
    notes: list[str] = Field(description="What was left out of the plan, and why.")


def make_plan(options: ExperimentOptions, dataset: Description, settings: Settings) -> Plan:
    protocol = _protocol(options, dataset.row_count, settings)
    specs, notes = options.systems, []
    if specs is None:
        names = _default_systems(options.preset, settings)
        specs = [SystemSpec(name=n) for n in names if speaks(SYSTEMS[n], dataset.language)]
        notes = [
            f"{name} was left out: it cannot read the language '{dataset.language}'."
            for name in names
            if not speaks(SYSTEMS[name], dataset.language)
        ]
    systems = [_choose(spec, options.preset, dataset.language) for spec in specs]
    name, count = Counter(system.name for system in systems).most_common(1)[0]
    if count > 1:
        raise InvalidInput(
            f"{name} appears {count} times in `systems`. Give each its own name with `as`.",
            field="systems",
        )
    unasked = [study.name for study in STUDIES.values() if study.unasked and not options.preset]
    analyses = study_names([*options.analyses, *unasked])
    return Plan(protocol=protocol, systems=systems, analyses=analyses, notes=notes)


def study_names(asked: list[str]) -> list[str]:
    for name in asked:
        if name != "all" and name not in STUDIES:
            raise InvalidInput(
                f"There is no study '{name[:50]}'. `analyses` takes {', '.join(STUDIES)} or all.",
                field="analyses",
            )
    return [name for name in STUDIES if name in asked or "all" in asked]


def _protocol(options: ExperimentOptions, row_count: int, settings: Settings) -> EvaluationConfig:
    fields: dict[str, Any] = {"repeats": 30 if row_count <= _MANY_ROWS else 10}
    if options.preset == "thesis":
        fields |= _THESIS_PROTOCOL
    fields |= options.model_dump(include=set(EvaluationConfig.model_fields), exclude_none=True)
    protocol = EvaluationConfig(**fields)
    most = min(settings.max_repeats, settings.max_row_repeats // row_count)
    if protocol.repeats > most:
        raise InvalidInput(
            f"`repeats` can be at most {most:,} for {row_count:,} rows: the limits are "
            f"{settings.max_repeats:,} repeats and {settings.max_row_repeats:,} rows × repeats.",
            field="repeats",
        )
    return protocol


def _default_systems(preset: Preset | None, settings: Settings) -> tuple[str, ...]:
    if preset is None:
        return DEFAULT_SYSTEMS
    return (
        _THESIS_SYSTEMS
        if SYSTEMS["watson"].unavailable_reason(settings)
        else (*_THESIS_SYSTEMS, "watson")
    )


def _choose(spec: SystemSpec, preset: Preset | None, language: str) -> ChosenSystem:
    if spec.name.startswith(UPLOADED):
        if spec.model_extra:
            raise InvalidInput("Uploaded predictions take no options.", field="systems")
        return ChosenSystem(name=spec.shown_as or spec.name, system=spec.name, options={})
    if preset == "thesis" and spec.name == "random_forest":
        spec = SystemSpec.model_validate(_THESIS_FOREST | spec.model_dump(by_alias=True))
    return choose(spec, language, "systems")
