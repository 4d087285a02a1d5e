"""Past datasets, experiments and models, a page at a time, and experiments side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated, Generic, NamedTuple, TypeVar

from fastapi import APIRouter, Query, Request, Response

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.results import SystemResult, Verdict
from sentikappa.errors import Conflict, InvalidInput
from sentikappa.report.axes import linear_axis
from sentikappa.report.dot_charts import Dot, DotChart
from sentikappa.report.wording import differences
from sentikappa.schemas import Id
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.datasets import Dataset
from sentikappa_service.services.experiments import comparisons, experiments
from sentikappa_service.services.experiments.comparisons import Compared
from sentikappa_service.services.experiments.experiments import Experiment
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import models
from sentikappa_service.services.models.models import ModelJob
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.web.rendering import FormState, render

router = APIRouter(prefix="/ui")

T = TypeVar("T")
PageNumber = Annotated[int, Query(ge=1, le=10**6)]
Ticked = Annotated[list[Id], Query(alias="experiments", default_factory=list, max_length=100)]


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: list[T]
    total: int
    window: Window


def paged(window: Window, fetch: Callable[[Window], Page[T]]) -> Paged[T]:
    found = fetch(window)
    return Paged(found.items, found.total, window)


class ListedExperiment(NamedTuple):
    job: Experiment
    dataset: Dataset
    verdict: Verdict | None
    differences: list[str]
    """How it departs from a default run."""
    is_outdated: bool


class Heading(NamedTuple):
    """What sets an experiment apart from the others side by side."""

    name: str
    notes: list[str]
    created_at: datetime


def page_window(number: int, size: int = 20) -> Window:
    return Window(limit=size, offset=(number - 1) * size)


def paged_datasets(context: AppContext, window: Window) -> Paged[Dataset]:
    return paged(window, partial(datasets.newest, context))


def paged_experiments(
    context: AppContext, window: Window, dataset_id: str | None = None
) -> Paged[ListedExperiment]:
    found, total = jobs.newest(context, experiments.KIND, window, dataset_id=dataset_id)
    return Paged([_listed(context, experiments.view(job)) for job in found], total, window)


def _listed(context: AppContext, job: Experiment) -> ListedExperiment:
    dataset = datasets.get(context, job.dataset_id)
    used = (
        dataset
        if dataset.version == job.dataset_version
        else datasets.get(context, dataset.id, job.dataset_version)
    )
    verdict = experiments.results(context, job.id).verdict if job.status == "succeeded" else None
    test_id = job.protocol.test_dataset_id
    tested_on = datasets.get(context, test_id).name if test_id else None
    unusual = differences(job.protocol, used.row_count, used.ordered, job.systems, tested_on)
    is_outdated = bool(experiments.changed_datasets(context, job))
    return ListedExperiment(job, dataset, verdict, unusual, is_outdated)


def paged_models(
    context: AppContext, window: Window, dataset_id: str | None = None
) -> Paged[tuple[ModelJob, Dataset]]:
    found, total = jobs.newest(context, models.KIND, window, dataset_id=dataset_id)
    listed = [(models.view(context, job), datasets.get(context, job.dataset_id)) for job in found]
    return Paged(listed, total, window)


@router.get("/datasets")
def list_datasets(context: Service, request: Request, page: PageNumber = 1) -> Response:
    return render(request, "datasets.html", datasets=paged_datasets(context, page_window(page)))


@router.get("/experiments")
def list_experiments(
    context: Service, request: Request, ticked: Ticked, page: PageNumber = 1
) -> Response:
    """`ticked` travels from page to page, so that old and new experiments can be compared."""
    listed = paged_experiments(context, page_window(page))
    return render(request, "experiments.html", experiments=listed, ticked=ticked)


@router.get("/models")
def list_models(context: Service, request: Request, page: PageNumber = 1) -> Response:
    return render(request, "models.html", models=paged_models(context, page_window(page)))


@router.get("/comparison")
def compare(context: Service, request: Request, ticked: Ticked) -> Response:
    try:
        return _side_by_side(context, request, ticked)
    except (InvalidInput, Conflict) as error:
        sent = FormState("comparison", refusal=error)
        listed = paged_experiments(context, page_window(1))
        return render(request, "experiments.html", sent, experiments=listed, ticked=ticked)


def _side_by_side(context: AppContext, request: Request, ticked: list[str]) -> Response:
    if len(ticked) < 2:
        raise InvalidInput("Tick two or more finished experiments.", field="experiments")
    found = [experiments.view(jobs.get(context, experiments.KIND, id)) for id in set(ticked)]
    in_order = [_listed(context, job) for job in sorted(found, key=lambda job: job.created_at)]
    table = comparisons.compare(context, Compared(experiments=[x.job.id for x in in_order]))
    headings = _headings(in_order)
    dots = [
        Dot(heading.name, corpus.gap, aside="; ".join([*heading.notes, SYMBOLS[corpus.metric]]))
        for heading, corpus in zip(headings, table.corpora, strict=True)
    ]
    axis = linear_axis([end for _, gap, *_ in dots for end in (gap.value, gap.low, gap.high)])
    scores: dict[str, list[SystemResult | None]] = {}
    for place, experiment in enumerate(in_order):
        for system in experiments.results(context, experiment.job.id).systems:
            scores.setdefault(system.name, [None] * len(in_order))[place] = system
    return render(
        request,
        "comparison.html",
        table=table,
        headings=headings,
        chart=DotChart(dots, axis),
        scores=scores,
    )


def _headings(in_order: list[ListedExperiment]) -> list[Heading]:
    """Numbered, so that even two runs of one request differ."""
    any_outdated = any(experiment.is_outdated for experiment in in_order)
    headings = []
    for number, (job, dataset, _, unusual, is_outdated) in enumerate(in_order, 1):
        notes = [dataset.name] if job.title else []
        if job.protocol.preset == "quick":
            notes.append("Quick")
        elif job.optional_systems:
            notes.append("Standard")
        notes += unusual
        if any_outdated:
            notes.append("on earlier labels" if is_outdated else "on the current labels")
        headings.append(Heading(f"{number}. {job.title or dataset.name}", notes, job.created_at))
    return headings
