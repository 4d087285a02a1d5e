"""Experiments, their metrics and their predictions."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from sentikappa.core.results import Results
from sentikappa_service.api.dependencies import NO_QUERY, IdempotencyKey, PathId, Service
from sentikappa_service.api.downloads import spreadsheet_download
from sentikappa_service.api.routes.jobs import Waiting, add_job_routes, add_title_route, wait_for
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.experiments.experiments import (
    Experiment,
    ExperimentQuote,
    ExperimentRequest,
)
from sentikappa_service.services.experiments.predictions import (
    PredictedRow,
    PredictionTable,
    Selection,
)
from sentikappa_service.services.schemas import Page

router = APIRouter(prefix="/experiments", tags=["Experiments"])

_DATASET = {"dataset_id": "the id that POST /datasets gave"}
ExperimentBody = Annotated[
    ExperimentRequest,
    Body(
        openapi_examples={
            "quick": {"summary": "With no download", "value": {**_DATASET, "preset": "quick"}},
            "default": {"summary": "The default systems", "value": _DATASET},
            "chosen": {
                "summary": "Chosen systems, with options",
                "value": {
                    **_DATASET,
                    "systems": ["linear", {"name": "random_forest", "trees": 200}, "vader"],
                    "metric": "kappa",
                },
            },
            "thesis": {
                "summary": "The thesis's protocol, without Watson",
                "value": {
                    **_DATASET,
                    "preset": "thesis",
                    "systems": ["random_forest", "vader", "textblob"],
                },
            },
        }
    ),
]


@router.post("", status_code=202, dependencies=NO_QUERY)
def start_experiment(
    context: Service,
    request: ExperimentBody,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Experiment:
    """Step 2. Paste in your dataset's `id`.

    Trains models on repeated splits, and asks pretrained systems about the same rows. Follow it
    with `GET /experiments/{id}?wait=60`.
    """
    experiment = experiments.start(context, request, idempotency_key)
    response.headers["Location"] = f"/experiments/{experiment.id}"
    return experiment


@router.post("/quote", dependencies=NO_QUERY)
def quote_experiment(context: Service, request: ExperimentBody) -> ExperimentQuote:
    """What the same request would run, download and pay, and a rough time. Starts nothing."""
    return experiments.quote(context, request)


add_job_routes(router, experiments.KIND, Experiment, lambda context, job: experiments.view(job))
add_title_route(router, experiments.KIND, Experiment, lambda context, job: experiments.view(job))


@router.get("/{id}/metrics")
async def get_metrics(
    context: Service, id: PathId, query: Annotated[Waiting, Query()], caller: Request
) -> Results:
    """Step 3. Each system's κ, wκ and pκ with 95% intervals, each pair's gap, and the verdict.

    409 until the experiment has succeeded; `wait` gives it time to.
    """
    if query.wait:
        await wait_for(context, experiments.KIND, id, query.wait, caller)
    return await run_in_threadpool(experiments.results, context, id)


@router.get(
    "/{id}/predictions",
    response_model=Page[PredictedRow],
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def list_predictions(
    context: Service, id: PathId, selection: Annotated[Selection, Query()]
) -> Page[PredictedRow] | Response:
    """What each system said of each row. A trained system only ever predicts held-out rows."""
    table = PredictionTable(context, id, selection)
    if selection.format == "json":
        return table.page()
    name = table.dataset.description.name
    return spreadsheet_download(table.lines(), name, "-predictions", bom=selection.bom)
