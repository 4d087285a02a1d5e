"""Studies of an experiment, corpora side by side, and the metric study."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query, Response

from sentikappa.core.findings import Findings
from sentikappa.studies.metric_study import MetricStudy
from sentikappa.studies.registry import AnyFindings
from sentikappa.studies.side_by_side import SideBySide
from sentikappa_service.api.dependencies import NO_QUERY, IdempotencyKey, Paging, PathId, Service
from sentikappa_service.api.routes.jobs import add_job_routes
from sentikappa_service.services.experiments import comparisons, studies
from sentikappa_service.services.experiments.comparisons import Compared, RandomTables
from sentikappa_service.services.experiments.studies import (
    StudyInfo,
    StudyJob,
    StudyQuote,
    StudyRequest,
)
from sentikappa_service.services.schemas import Page

router = APIRouter(tags=["Studies"])

StudyBody = Annotated[
    StudyRequest, Body(openapi_examples={"one": {"value": {"analyses": ["learning_curve"]}}})
]


@router.get("/analyses")
def list_studies(window: Paging) -> Page[StudyInfo]:
    """The studies that `analyses` can name."""
    found = studies.catalogue()
    return Page(items=found[window.span], total=len(found))


@router.get("/experiments/{id}/analyses")
def list_analyses(context: Service, id: PathId, window: Paging) -> Page[AnyFindings]:
    """The results of every study that the experiment has. 409 until it has succeeded."""
    return studies.page(context, id, window)


@router.post("/experiments/{id}/analyses", status_code=202, dependencies=NO_QUERY)
def add_analyses(
    context: Service,
    id: PathId,
    request: StudyBody,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> StudyJob:
    """Adds studies to a finished experiment, from its stored splits and predictions.

    Follow it with `GET /study-jobs/{id}?wait=60`. The experiment's metrics stay as they are.
    """
    job = studies.add(context, id, request, idempotency_key)
    response.headers["Location"] = f"/study-jobs/{job.id}"
    return job


@router.post("/experiments/{id}/analyses/quote", dependencies=NO_QUERY)
def quote_analyses(context: Service, id: PathId, request: StudyBody) -> StudyQuote:
    """What the same request would pay, and a rough time. Starts nothing."""
    return studies.quote(context, id, request)


@router.get("/experiments/{id}/analyses/{name}", response_model=AnyFindings)
def get_analysis(
    context: Service, id: PathId, name: Annotated[str, Path(description="As in GET /analyses.")]
) -> Findings:
    """One study's numbers, and its `findings` in plain words."""
    return studies.get(context, id, name)


@router.get("/comparisons")
def compare_corpora(context: Service, query: Annotated[Compared, Query()]) -> SideBySide:
    """Experiments side by side, with the trained − pretrained gap by corpus and by `group`."""
    return comparisons.compare(context, query)


@router.get("/metric-study")
def study_metrics(query: Annotated[RandomTables, Query()]) -> MetricStudy:
    """How often wκ, quadratic κ and pκ exceed κ on random tables. Stores nothing."""
    return comparisons.study_metrics(query)


_jobs = APIRouter(prefix="/study-jobs")
add_job_routes(_jobs, studies.KIND, StudyJob, studies.view)
router.include_router(_jobs)
