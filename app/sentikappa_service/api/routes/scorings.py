"""Whole files, scored by a model."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from sentikappa_service.api.dependencies import NO_QUERY, IdempotencyKey, Paging, PathId, Service
from sentikappa_service.api.downloads import (
    SPREADSHEETS,
    SpreadsheetOptions,
    csv_download,
    spreadsheet_download,
)
from sentikappa_service.api.forms import FILE, form_content, read_form
from sentikappa_service.api.routes.jobs import add_job_routes
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.labels.batches import Batch
from sentikappa_service.services.models import checking_batches, scorings
from sentikappa_service.services.models.checking_batches import CheckingRequest
from sentikappa_service.services.models.scorings import Scoring, ScoringQuote, ScoringRequest
from sentikappa_service.services.schemas import Page

router = APIRouter(tags=["Scoring files"])

_BODY = form_content(ScoringRequest, file={**FILE, "description": "A table, or one text a line."})
_BATCH = {"sample": {"summary": "100 random rows", "value": {"size": 100}}}


@router.post(
    "/models/{id}/scorings",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def start_scoring(
    context: Service,
    id: PathId,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Scoring:
    """Labels every text of a file with this model.

    Follow it with `GET /scorings/{id}?wait=60`, then download `GET /scorings/{id}/predictions`.
    """
    form, files = await read_form(request, ScoringRequest)
    file = files["file"][0]
    scoring = await run_in_threadpool(scorings.start, context, id, file, form, idempotency_key)
    response.headers["Location"] = f"/scorings/{scoring.id}"
    return scoring


@router.post(
    "/models/{id}/scorings/quote",
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def quote_scoring(context: Service, id: PathId, request: Request) -> ScoringQuote:
    """What the same request would download and pay, and a rough time. Stores nothing."""
    form, files = await read_form(request, ScoringRequest)
    return await run_in_threadpool(scorings.quote, context, id, files["file"][0], form)


@router.get("/models/{id}/scorings")
def list_scorings_of_model(context: Service, id: PathId, window: Paging) -> Page[Scoring]:
    """Newest first."""
    return scorings.of_model(context, id, window)


_jobs = APIRouter(prefix="/scorings")
add_job_routes(_jobs, scorings.KIND, Scoring, scorings.view)
router.include_router(_jobs)


@router.get(
    "/scorings/{id}/predictions",
    response_class=StreamingResponse,
    responses={200: {"content": SPREADSHEETS}},
)
def download_scoring(
    context: Service, id: PathId, query: Annotated[SpreadsheetOptions, Query()]
) -> StreamingResponse:
    """Every row and column of the file, in order, beside its label. 409 until it has succeeded.

    The labels include the model's mistakes, so do not count them or run a regression on them. Check
    the scoring and measure its shares: `GET /shares/{id}/rows` then gives corrected rows.
    """
    job = jobs.succeeded(context, scorings.KIND, id)
    names = job.plan["name"], "-predictions"
    if query.format == "csv":
        return csv_download(scorings.as_csv(context, job), *names, bom=query.bom)
    return spreadsheet_download(scorings.as_rows(context, job), *names, query.format)


@router.post("/scorings/{id}/batches", status_code=201, dependencies=NO_QUERY)
def check_scoring(
    context: Service,
    id: PathId,
    request: Annotated[CheckingRequest, Body(openapi_examples=_BATCH)],
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Batch:
    """Makes the file a dataset of its own, once, and draws a random batch of it to label.

    The scoring's `checked` then says how the model did, and `POST /shares` on that dataset, with
    the system `model:ID`, measures the file's shares. Deleting the scoring leaves the dataset.
    """
    batch = checking_batches.draw(context, id, request, idempotency_key)
    response.headers["Location"] = f"/batches/{batch.id}"
    return batch
