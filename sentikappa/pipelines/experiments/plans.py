"""From what a user asks of an experiment to a plan with nothing left to default."""

from collections import Counter
from collections.abc import Sequence

from pydantic import Field

from sentikappa.core.config import EvaluationConfig, Preset, default_config
from sentikappa.core.dates import date_columns, read_dates
from sentikappa.core.phrasing import listed
from sentikappa.core.results import Document
from sentikappa.datasets.description import Description
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.titles import title_of
from sentikappa.pipelines.experiments.options import ExperimentOptions, study_names
from sentikappa.pipelines.experiments.sources import Sources
from sentikappa.pipelines.experiments.tested_rows import check_tested_rows, condition_of
from sentikappa.pipelines.jobs.timing import fitting_work
from sentikappa.pipelines.sources.columns import find_column
from sentikappa.pipelines.sources.datasets import (
    MOST_TEXTS_FOR_LANGUAGE_MODELS,
    has_many_texts,
    sample_of,
)
from sentikappa.pipelines.sources.given_answers import column_options
from sentikappa.report.wording import NamedSystem
from sentikappa.settings import Settings
from sentikappa.studies.registry import STUDIES
from sentikappa.systems.choosing import (
    DEFAULT_SYSTEMS,
    QUICK_SYSTEMS,
    ChosenSystem,
    SystemSpec,
    choose,
    misfit,
)
from sentikappa.systems.registry import SYSTEMS

_THESIS_SYSTEMS = ("random_forest", "vader", "textblob")
_THESIS_OPTIONS: dict[str, dict[str, object]] = {
    "random_forest": {"recipe": "thesis", "trees": 10},
    "vader": {"straighten_quotes": False},
    "textblob": {"straighten_quotes": False},
}


class Plan(Document):
    protocol: EvaluationConfig
    systems: list[ChosenSystem]
    analyses: list[str]
    notes: list[str] = Field(description="What was left out of the plan, and why.")
    optional_systems: list[str] = Field(
        [], description="Those that are left out, with a note, if their model cannot be fetched."
    )
    dataset_version: int = 1
    test_dataset_version: int | None = None

    @property
    def fits(self) -> float:
        """How many times each trained system is fitted, with the studies."""
        return self.protocol.repeats * (1 + sum(STUDIES[name].cost for name in self.analyses))

    def with_cap(self, max_calls: int) -> "Plan":
        systems = [chosen.with_cap(max_calls) for chosen in self.systems]
        return self.model_copy(update={"systems": systems})


def make_plan(options: ExperimentOptions, sources: Sources, test_id: str | None = None) -> Plan:
    """`test_id` is what the results call `sources.test_dataset`."""
    dataset, settings = sources.dataset.description, sources.context.settings
    if not dataset.row_count:
        raise InvalidInput(
            "The dataset has no labelled rows yet. Label some first.",
            code="no_labelled_rows",
            field="dataset_id",
        )
    protocol = _protocol(options, sources, test_id)
    specs, notes, optional = options.systems, list[str](), []
    if specs is None:
        names, notes = _default_systems(options.preset, sources)
        specs = [SystemSpec(name=name) for name in names]
        optional = [name for name in names if not options.preset and name not in QUICK_SYSTEMS]
    systems = [_choose(spec, options.preset, dataset) for spec in specs]
    name, count = Counter(system.name for system in systems).most_common(1)[0]
    if count > 1:
        raise InvalidInput(
            f"{name} appears {count} times.",
            'In $systems, give each its own name with "as".',
            code="system_repeated",
            field="systems",
        )
    if baseline := _baseline(options, systems):
        protocol = protocol.model_copy(update={"baseline": baseline})
        if baseline in optional:  # The comparison is pointless without it.
            optional = []
    unasked = [x.name for x in STUDIES.values() if x.unasked and options.preset != "thesis"]
    plan = Plan(
        protocol=protocol,
        systems=systems,
        analyses=study_names([*options.analyses, *unasked, *["slices"] * bool(options.slice_by)]),
        notes=notes,
        optional_systems=optional,
        dataset_version=dataset.version,
        test_dataset_version=sources.test_dataset and sources.test_dataset.description.version,
    )
    refuse_too_much_work(plan, dataset.row_count, settings)
    if protocol.test_where is not None:
        check_tested_rows(protocol, sources.dataset, is_training=bool(_trained(plan)))
    return plan


def _trained(plan: Plan) -> list[ChosenSystem]:
    return [x for x in plan.systems if x.system in SYSTEMS and SYSTEMS[x.system].kind == "trained"]


def refuse_too_much_work(plan: Plan, row_count: int, settings: Settings) -> None:
    most = min(settings.max_repeats, settings.max_row_repeats // row_count)
    if plan.protocol.repeats > most:
        raise InvalidInput(
            f"The limits are {settings.max_repeats:,} repeats and {settings.max_row_repeats:,} "
            "rows × repeats.",
            f"$repeats can be at most {most:,} for {row_count:,} rows.",
            code="too_much_work",
            field="repeats",
        )
    involved = (system for chosen in plan.systems for system in chosen.involved)
    if (work := fitting_work(involved, row_count, plan.fits)) > settings.max_work:
        raise InvalidInput(
            f"That is {work / settings.max_work:,.1f} times the most work that one job may do "
            "(SENTIKAPPA_MAX_WORK), counting rows, fits and a forest's trees.",
            "Ask for fewer $repeats, $systems or $analyses.",
            code="too_much_work",
            field="repeats",
        )


def find_system(name: str, systems: Sequence[NamedSystem], field: str) -> str:
    """The name in the run of the system that has this name, or had it before `as`."""
    matches = [x for x in systems if x.name == name] or [x for x in systems if x.system == name]
    if len(matches) == 1:
        return matches[0].name
    names = [system.name for system in systems]
    raise InvalidInput(
        f"'{name[:50]}' is not one of the systems compared, which are {', '.join(names)}.",
        f"Change ${field}, or add it to $systems.",
        code="unknown_system",
        field=field,
        candidates=names,
    )


def _baseline(options: ExperimentOptions, systems: Sequence[ChosenSystem]) -> str | None:
    if (options.baseline is None) != (options.margin is None):
        raise InvalidInput(
            "A baseline and a margin go together.",
            "Give both: $baseline is the system to match, and $margin the loss that you would "
            "accept, such as 0.05.",
            field="baseline" if options.baseline is None else "margin",
        )
    if options.baseline is None:
        return None
    baseline = find_system(options.baseline, systems, "baseline")
    if len(systems) == 1:
        raise InvalidInput(
            "There is no other system to set against the baseline.",
            "Add one to $systems.",
            field="systems",
        )
    return baseline


def _protocol(
    options: ExperimentOptions, sources: Sources, test_id: str | None
) -> EvaluationConfig:
    dataset = sources.dataset.description
    given = options.model_dump(include=set(EvaluationConfig.model_fields), exclude_none=True)
    given["test_dataset_id"] = test_id
    given["date_order"] = options.date_order or dataset.read_as.date_order
    given["slice_by"] = [find_column(x, dataset.columns, "slice_by") for x in options.slice_by]
    for field in {"split_by", "date_column"} & given.keys():
        given[field] = find_column(given[field], dataset.columns, field)
    if options.date_column is not None:
        rows, name = sources.dataset.labelled_rows, given["date_column"]
        cells = sources.dataset.corpus(rows, [name]).columns[name]
        read_dates(cells, name, given["date_order"], "date_column")  # Refuses what it cannot read.
    if options.test_where is not None:
        if test_id is not None:
            raise InvalidInput(
                "The test rows are not clear.",
                "Give either $test_where or $test_dataset_id.",
                field="test_where",
            )
        given["test_where"] = str(condition_of(options.test_where, sources.dataset))
    if options.test_where is not None or test_id is not None:
        given["repeats"] = 1
    elif options.date_column is None and options.preset != "thesis" and dataset.columns:
        dated = date_columns(sample_of(sources.dataset, dataset.columns).columns)
        given["date_column"] = next(iter(dated), None)
    usual = default_config(dataset.row_count, dataset.ordered, options.preset)
    return usual.model_copy(update=given)


def _default_systems(preset: Preset | None, sources: Sources) -> tuple[list[str], list[str]]:
    """Those that suit the dataset, and a note on the others."""
    dataset, notes = sources.dataset.description, []
    names: Sequence[str] = QUICK_SYSTEMS if preset else DEFAULT_SYSTEMS
    if preset == "thesis":
        no_watson = SYSTEMS["watson"].unavailable_reason(sources.context.settings)
        names = _THESIS_SYSTEMS if no_watson else (*_THESIS_SYSTEMS, "watson")
    labelled = [(source, source.labelled_rows) for source in sources.datasets]
    if preset is None and has_many_texts(labelled, MOST_TEXTS_FOR_LANGUAGE_MODELS):
        names = QUICK_SYSTEMS
        slow = listed(title_of(name) for name in DEFAULT_SYSTEMS if name not in names)
        notes.append(
            f"{slow} were left out: language models are slow on over "
            f"{MOST_TEXTS_FOR_LANGUAGE_MODELS:,} different texts. They run if you name them."
        )
    for name in names:
        if reason := SYSTEMS[name].unavailable_reason(sources.context.settings):
            names = [other for other in names if other != name]
            notes.append(f"{title_of(name)} was left out. {reason}")
    faults = {name: misfit(SYSTEMS[name], dataset.language, dataset.ordered) for name in names}
    notes += [f"{title_of(name)} was left out: it {x}." for name, x in faults.items() if x]
    return [name for name in names if not faults[name]], notes


def _choose(spec: SystemSpec, preset: Preset | None, dataset: Description) -> ChosenSystem:
    if spec.reference.origin != "registry":
        options = column_options(spec.reference, spec.model_extra or {})
        return ChosenSystem(name=spec.shown_as or spec.name, system=spec.name, options=options)
    if preset == "thesis" and spec.name in _THESIS_OPTIONS:
        spec = SystemSpec.model_validate(
            _THESIS_OPTIONS[spec.name] | spec.model_dump(by_alias=True)
        )
    return choose(spec, dataset.language, "systems", ordered=dataset.ordered)
