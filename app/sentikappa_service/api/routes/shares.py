"""Each label's share of a dataset, by group and over time."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import Field

from sentikappa.pipelines.shares.document import ShareEstimates
from sentikappa.pipelines.shares.report.page import report
from sentikappa.pipelines.shares.report.tables import long_rows
from sentikappa_service.api.bodies import JsonOrSpreadsheet
from sentikappa_service.api.dependencies import NO_QUERY, IdempotencyKey, PathId, Service
from sentikappa_service.api.downloads import (
    SPREADSHEETS,
    ByteOrderMark,
    attachment,
    spreadsheet_download,
)
from sentikappa_service.api.routes.jobs import Waiting, add_job_routes, wait_for
from sentikappa_service.api.routes.reports import Delivery
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.services.shares import rows, shares
from sentikappa_service.services.shares.shares import SharesJob, SharesQuote, SharesRequest

router = APIRouter(prefix="/shares", tags=["Shares"])

_DATASET = {"dataset_id": "the id that POST /datasets gave"}
SharesBody = Annotated[SharesRequest, Body(openapi_examples={"overall": {"value": _DATASET}})]


class EstimatesQuery(Waiting, ByteOrderMark):
    format: Literal["json", "csv", "xlsx"] = Field(
        "json", description="A spreadsheet has a row for each group and label."
    )


class RowsQuery(Window, JsonOrSpreadsheet):
    pass


@router.post("", status_code=202, dependencies=NO_QUERY)
def measure_shares(
    context: Service,
    request: SharesBody,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> SharesJob:
    """Estimates each label's share of all rows, from a random sample of labels and a model.

    The sample comes from batches, or from a file read with `labelled_at_random`. For groups and
    time, add such fields as `"by": ["region"]` and `"period": "month"`. Get the result
    with `GET /shares/{id}/estimates?wait=60`.
    """
    job = shares.start(context, request, idempotency_key)
    response.headers["Location"] = f"/shares/{job.id}"
    return job


@router.post("/quote", dependencies=NO_QUERY)
def quote_shares(context: Service, request: SharesBody) -> SharesQuote:
    """What the same request would run, and how many paid calls it needs. Starts nothing."""
    return shares.quote(context, request)


add_job_routes(router, shares.KIND, SharesJob, lambda context, job: shares.view(job))


@router.get(
    "/{id}/estimates", response_model=ShareEstimates, responses={200: {"content": SPREADSHEETS}}
)
async def get_estimates(
    context: Service, id: PathId, query: Annotated[EstimatesQuery, Query()], caller: Request
) -> Response:
    """The shares with 95% intervals, the tested differences, and the labels that would narrow them.

    409 until the work has succeeded; `wait` gives it time to.
    """

    def answer() -> Response:
        found = shares.estimates(context, id)
        if query.format == "json":
            return Response(found.model_dump_json(), media_type="application/json")
        lines, name = long_rows(found), found.dataset_name
        return spreadsheet_download(lines, name, "-shares", query.format, bom=query.bom)

    if query.wait:
        await wait_for(context, shares.KIND, id, query.wait, caller)
    return await run_in_threadpool(answer)


@router.get(
    "/{id}/rows", response_model=Page[dict[str, Any]], responses={200: {"content": SPREADSHEETS}}
)
def list_corrected_rows(
    context: Service, id: PathId, query: Annotated[RowsQuery, Query()]
) -> Page[dict[str, Any]] | Response:
    """Every row, with what a regression needs to estimate what the true labels would give.

    A row has `index`, `id`, `text`, `target`, `label`, `copy_group`, `sampled`,
    `inclusion_probability`, for each label `probability_LABEL` and `corrected_LABEL`, and then the
    dataset's own columns. Regress a corrected column, with errors clustered by `copy_group`.
    """
    if query.format == "json":
        return rows.page(context, id, query)
    dataset, lines = rows.table(context, id, query.file_span)
    return spreadsheet_download(lines, dataset.name, "-corrected", query.format, bom=query.bom)


@router.get("/{id}/report", response_class=HTMLResponse)
def get_shares_report(
    context: Service, id: PathId, query: Annotated[Delivery, Query()]
) -> HTMLResponse:
    """Charts, tables and methods, as one HTML file that opens offline. Only topics quote texts."""
    found = shares.estimates(context, id)
    headers = attachment(found.dataset_name, "-shares.html") if query.download else None
    return HTMLResponse(report(found), headers=headers)
