"""The entries with which a form would ask for a job's plan, as far as its controls can."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from starlette.datastructures import FormData

from sentikappa.core.conditions import Condition
from sentikappa.core.config import default_config
from sentikappa.pipelines.experiments.plans import Plan
from sentikappa.pipelines.shares.plans import SUGGEST, ShareOptions, SharesPlan, make_plan
from sentikappa.reading.word_lists import word_list_lines
from sentikappa.systems.choosing import ChosenSystem
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.experiments import experiments, studies
from sentikappa_service.services.models import models, scorings
from sentikappa_service.services.shares import shares
from sentikappa_service.store.tables import Job
from sentikappa_service.web import answer_meanings, topics_form

Entries: TypeAlias = Iterator[tuple[str, object]]
"""Fields with their values. A list stands for an entry for each item, and None for no entry."""


def as_form(entries: Iterable[tuple[str, object]]) -> FormData:
    lists = ((name, x if isinstance(x, list) else [x]) for name, x in entries)
    return FormData([(name, str(x)) for name, items in lists for x in items if x is not None])


def of_job(context: AppContext, job: Job) -> FormData:
    by_kind = {
        experiments.KIND: _of_experiment,
        studies.KIND: _of_studies,
        shares.KIND: _of_shares,
        models.KIND: _of_model,
        scorings.KIND: _of_scoring,
    }
    return as_form(by_kind[job.kind](context, job))


def of_groupings(plan: SharesPlan) -> Entries:
    """What is counted and by which groups, on the form for shares."""
    yield from {"by": plan.by, "scale": plan.scale, "date_order": plan.date_order}.items()
    if plan.period:
        yield from {"period": plan.period.unit, "period_column": plan.period.column}.items()


def of_topics(word_list: Mapping[str, list[str]]) -> Entries:
    for line in topics_form.lines_of(word_list):
        yield from {"topic_name": line.name, "topic_words": line.words}.items()


def _of_shares(context: AppContext, job: Job) -> Entries:
    plan = shares.view(job)
    yield from of_groupings(plan)
    yield from of_topics(shares.topics_of(context, plan))
    yield "population", plan.population
    source = StoredDataset(context, datasets.get(context, job.dataset_id))
    usual = make_plan(ShareOptions(topics=SUGGEST), source)  # With topics, it needs no labels.
    yield "margin", [f"{100 * x:g}" for x in plan.margins if x not in usual.margins]
    if plan.system and not plan.default_system:
        yield from {"system": plan.system.system, "informed_by": _asked_by(plan.system)}.items()


def _of_experiment(context: AppContext, job: Job) -> Entries:
    plan, dataset = Plan(**job.plan), datasets.get(context, job.dataset_id)
    protocol = plan.protocol
    # A default stays blank, so that it follows a change of preset.
    usual = default_config(dataset.row_count, dataset.ordered, protocol.preset)
    unusual = {name: value for name, value in protocol if value != getattr(usual, name)}
    if protocol.has_fixed_test_set:
        unusual.pop("repeats", None)
    if test_where := unusual.pop("test_where", None):
        test = Condition.parse(test_where, "test_where", dataset.columns)
        unusual["test_column"], unusual["test_where"] = test.column, test.value
        unusual["test_where_operator"] = test.operator
    for system in plan.systems:
        if system.name == protocol.baseline:
            unusual["baseline"] = system.system
    yield from unusual.items()
    yield ("thesis", "true") if protocol.preset == "thesis" else ("preset", protocol.preset)
    yield "analyses", plan.analyses
    yield from _of_systems(plan.systems)


def _of_systems(systems: list[ChosenSystem]) -> Entries:
    columns: dict[str, dict[str, Any]] = {}
    for system in systems:
        yield "informed_by", _asked_by(system)
        if system.reference.origin == "column":
            columns[system.reference.name] = system.options
        # Where the operator lists several chat models, each has a box of its own.
        yield "systems", [system.system, f"{system.system} {system.options.get('model')}"]
    yield "answer_columns", list(columns)
    yield from answer_meanings.entries(columns)


def _asked_by(system: ChosenSystem) -> list[str]:
    asked: Any = system.options.get("informed_by") or []
    return [x["name"] if isinstance(x, dict) else x for x in asked]


def _of_studies(context: AppContext, job: Job) -> Entries:
    yield from studies.StudyPlan(**job.plan)


def _of_model(context: AppContext, job: Job) -> Entries:
    """A model without an experiment has no form of its own, so it gets that for an experiment."""
    model = models.view(context, job)
    yield from {"system": model.name, "systems": model.system}.items()
    yield from {"scale": model.scale, "strip": model.strip, "seed": model.seed}.items()


def _of_scoring(context: AppContext, job: Job) -> Entries:
    plan = scorings.ScoringPlan(**job.plan)
    yield "min_confidence", plan.min_confidence
    yield from plan.read_as.model_dump(include={"text_column", "target_column"}).items()
    yield "each_target", word_list_lines(plan.read_as.each_target or {})
