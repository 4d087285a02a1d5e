"""Comparisons that span experiments, or need none: corpora side by side, and the metric study."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from sentikappa.errors import Conflict, NotFound, TooLarge
from sentikappa.schemas import Id, Request
from sentikappa.studies.metric_study import MetricStudy, metric_study
from sentikappa.studies.side_by_side import CorpusColumn, SideBySide, column, side_by_side
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.jobs import jobs

_MOST_CELLS = 20_000_000


def _split(values: object) -> object:
    if not isinstance(values, list):
        return values
    return [part.strip() for value in values for part in str(value).split(",") if part.strip()]


_COMMAS = BeforeValidator(_split)


class Compared(Request):
    experiments: Annotated[list[Id], Field(min_length=1, max_length=100), _COMMAS] = Field(
        description="The ids of finished experiments, comma-separated."
    )


class RandomTables(Request):
    classes: Annotated[
        list[Annotated[int, Field(ge=2, le=20)]], Field(min_length=1, max_length=19), _COMMAS
    ] = Field([3, 4, 5], description="The sizes of table, comma-separated.")
    alphas: Annotated[list[Annotated[float, Field(ge=-1, le=1)]], Field(max_length=20), _COMMAS] = (
        Field([0, 0.2, 0.4, 0.6], description="Lower bounds on κ, comma-separated.")
    )
    tables: int = Field(100_000, ge=1, le=1_000_000, description="How many of each size.")
    largest_cell: int = Field(
        100, ge=1, le=10_000, description="Cells are whole numbers, uniform from 0 to this."
    )
    seed: int = Field(0, ge=0, lt=2**63)


def compare(context: AppContext, request: Compared) -> SideBySide:
    return side_by_side([_column(context, id) for id in dict.fromkeys(request.experiments)])


def study_metrics(request: RandomTables) -> MetricStudy:
    classes = sorted(set(request.classes))
    most = _MOST_CELLS // sum(size**2 for size in classes)
    if request.tables > most:
        raise TooLarge(
            f"The limit is {_MOST_CELLS:,} cells in all.",
            f"$tables can be at most {most:,} for these $classes.",
            field="tables",
        )
    alphas = sorted(set(request.alphas))
    return metric_study(classes, alphas, request.tables, request.largest_cell, request.seed)


def _column(context: AppContext, id: str) -> CorpusColumn:
    try:
        results = experiments.results(context, id)
    except (NotFound, Conflict) as error:
        cause = f"'{id[:50]}': {error.cause}"
        raise type(error)(cause, error.advice, code=error.code, field="experiments") from None
    dataset = datasets.get(context, results.dataset_id or "")
    found = column(dataset.name, dataset.group, results)
    found.title = jobs.get(context, experiments.KIND, id).title
    return found
