"""Batches of rows to label."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from fastapi.openapi.models import Example

from sentikappa_service.api.bodies import JsonOrSpreadsheet
from sentikappa_service.api.dependencies import NO_QUERY, IdempotencyKey, Paging, PathId, Service
from sentikappa_service.api.downloads import SPREADSHEETS, spreadsheet_download
from sentikappa_service.services.labels import batches
from sentikappa_service.services.labels.batch_requests import BatchRequest
from sentikappa_service.services.labels.batches import Batch, BatchRow, BatchSelection
from sentikappa_service.services.schemas import Page

router = APIRouter(tags=["Labelling"])

_EXAMPLES = {
    "anyone": Example(summary="For anyone", value={"size": 200}),
    "named": Example(
        summary="For two labellers", value={"size": 300, "labellers": ["a", "b"], "overlap": 0.2}
    ),
}


class BatchRowsQuery(BatchSelection, JsonOrSpreadsheet):
    pass


@router.post("/datasets/{id}/batches", status_code=201, dependencies=NO_QUERY)
def draw_batch(
    context: Service,
    id: PathId,
    request: Annotated[BatchRequest, Body(openapi_examples=_EXAMPLES)],
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Batch:
    """Chooses the rows to label next. All of a dataset's batches add up to one random sample.

    Label them in the order given: a half-done batch is then a smaller random one.
    """
    batch = batches.draw(context, id, request, idempotency_key)
    response.headers["Location"] = f"/batches/{batch.id}"
    return batch


@router.get("/datasets/{id}/batches")
def list_batches(context: Service, id: PathId, window: Paging) -> Page[Batch]:
    """Newest first."""
    return batches.newest(context, id, window)


@router.get("/batches/{id}")
def get_batch(context: Service, id: PathId) -> Batch:
    """How far it has got, in all and for each labeller."""
    return batches.get(context, id)


@router.get(
    "/batches/{id}/rows", response_model=Page[BatchRow], responses={200: {"content": SPREADSHEETS}}
)
def list_batch_rows(
    context: Service, id: PathId, query: Annotated[BatchRowsQuery, Query()]
) -> Page[BatchRow] | Response:
    """In the order to label. Labels, or the filled sheet, go to POST /datasets/{id}/labels."""
    if query.format == "json":
        return batches.page(context, id, query)
    dataset, lines = batches.table(context, id, query)
    source = dataset.name if query.labeller is None else f"{query.labeller} {dataset.name}"
    choices = {"label": dataset.labels}
    return spreadsheet_download(
        lines, source, "-batch", query.format, bom=query.bom, choices=choices
    )
