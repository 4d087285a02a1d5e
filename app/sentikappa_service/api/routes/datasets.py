"""Datasets and their rows."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.openapi.models import Example
from pydantic import Field

from sentikappa import schemas
from sentikappa.datasets.description import Naming
from sentikappa.reading import JsonRows, ReadOptions, Upload, read_files, read_rows
from sentikappa.schemas import validated
from sentikappa_service.api.bodies import JsonOrSpreadsheet, is_json, read_json
from sentikappa_service.api.dependencies import (
    NO_QUERY,
    IdempotencyKey,
    Paging,
    PathId,
    Service,
)
from sentikappa_service.api.downloads import SPREADSHEETS, spreadsheet_download
from sentikappa_service.api.forms import FILE, ModelT, form_content, read_form
from sentikappa_service.examples import example_rows
from sentikappa_service.services.datasets import datasets, rows
from sentikappa_service.services.datasets.datasets import Dataset, Preview
from sentikappa_service.services.datasets.rows import DatasetRow, RowSelection
from sentikappa_service.services.schemas import Page

router = APIRouter(prefix="/datasets", tags=["Datasets"])


class DryRun(schemas.Request):
    dry_run: bool = Field(False, description="Store nothing: show how the file would be read.")


class DatasetForm(DryRun, Naming, ReadOptions):
    pass


class DatasetRows(DryRun, Naming, JsonRows):
    pass


class RowsQuery(RowSelection, JsonOrSpreadsheet):
    pass


class Deletion(schemas.Request):
    purge_answers: bool = Field(
        False,
        description="Also delete the cached answers of paid systems that only this dataset uses. "
        "They hold no text, and may be impossible to buy again.",
    )
    cascade: bool = Field(
        False,
        description="Also delete other datasets' experiments that were tested on this one. "
        "Without it, a 409 names them.",
    )


_NEW_NAME = {"name": Example(value={"name": "Bus comments, spring"})}
DATASET_FILES = {
    "file": {**FILE, "description": "The file of texts; or several, with `file_labels`."},
    "labels_file": {**FILE, "description": "One label a line, for a file of one text a line."},
}
# JSON first: the docs page can switch from it to the form, but garbles the example the other way.
_BODY = {
    "application/json": {
        "schema": {"$ref": "#/components/schemas/DatasetRows"},
        "example": {"name": "Bus comments (model-labelled)", "rows": example_rows()},
    },
    **form_content(DatasetForm, **DATASET_FILES),
}


@router.post(
    "",
    status_code=201,
    responses={200: {"model": Preview, "description": "With `dry_run`."}, 201: {"model": Dataset}},
    response_model=None,
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def upload_dataset(
    context: Service, request: Request, response: Response, idempotency_key: IdempotencyKey = None
) -> Dataset | Preview:
    """Step 1. Send the ready example, or switch the body to `multipart/form-data` for your file.

    The columns and the order of the labels are inferred where the file allows one reading;
    `read_as` says what was decided. Otherwise a 422 names the field to send.
    """
    fields: DatasetRows | DatasetForm
    settings = context.settings
    if is_json(request):
        query = validated(DryRun, dict(request.query_params))
        fields = await read_json(request, DatasetRows, settings)
        fields.dry_run |= query.dry_run
        reading = await run_in_threadpool(read_rows, fields, settings)
    else:
        fields, sent, labels_file = await read_dataset_form(request, DatasetForm)
        reading = await run_in_threadpool(read_files, sent, labels_file, fields, settings)
    if fields.dry_run:
        response.status_code = 200
        return await run_in_threadpool(datasets.preview, reading, fields)
    dataset = await run_in_threadpool(datasets.create, context, reading, fields, idempotency_key)
    response.headers["Location"] = f"/datasets/{dataset.id}"
    return dataset


@router.get("")
def list_datasets(context: Service, window: Paging) -> Page[Dataset]:
    """Newest first."""
    return datasets.newest(context, window)


@router.get("/{id}")
def get_dataset(context: Service, id: PathId) -> Dataset:
    """Its labels, how it was read, and the audit."""
    return datasets.audited(context, id, quickly=True)


@router.patch("/{id}", dependencies=NO_QUERY)
def rename_dataset(
    context: Service, id: PathId, naming: Annotated[Naming, Body(openapi_examples=_NEW_NAME)]
) -> Dataset:
    """Changes its `name` or its `group`. The version stays."""
    datasets.rename(context, id, naming)
    return datasets.audited(context, id, quickly=True)


@router.get(
    "/{id}/rows", response_model=Page[DatasetRow], responses={200: {"content": SPREADSHEETS}}
)
def list_rows(
    context: Service, id: PathId, query: Annotated[RowsQuery, Query()]
) -> Page[DatasetRow] | Response:
    """In file order, with the texts untouched."""
    if query.format == "json":
        return rows.page(context, id, query)
    dataset, lines = rows.table(context, id, query)
    return spreadsheet_download(lines, dataset.name, "-rows", query.format, bom=query.bom)


@router.delete("/{id}", status_code=204)
def delete_dataset(context: Service, id: PathId, query: Annotated[Deletion, Query()]) -> None:
    """Removes its texts and all that came of them: experiments, models and embeddings.

    Work that is running on it stops.
    """
    datasets.delete(context, id, query.purge_answers, query.cascade)


async def read_dataset_form(
    request: Request, model: type[ModelT]
) -> tuple[ModelT, list[Upload], Upload | None]:
    form, sent = await read_form(request, model, several=["file"], optional="labels_file")
    return form, sent["file"], next(iter(sent["labels_file"]), None)
