"""Datasets and their rows."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, ValidationError

from app.api.dependencies import IdempotencyKey, Paging, PathId, Service
from app.api.forms import FILE, form_content, read_form
from app.examples import example_rows
from app.services.datasets import datasets
from app.services.datasets.datasets import Dataset, Preview
from app.services.datasets.rows import DatasetRow
from app.services.schemas import Page
from app.settings import Settings
from sentikappa import schemas
from sentikappa.reading import (
    JsonRows,
    Reading,
    ReadOptions,
    check_body_rows,
    read_files,
    read_rows,
)
from sentikappa.reading.description import Naming
from sentikappa.schemas import invalid_fields

router = APIRouter(prefix="/datasets", tags=["Datasets"])


class DryRun(schemas.Request):
    dry_run: bool = Field(False, description="Store nothing: show how the file would be read.")


class DatasetForm(DryRun, Naming, ReadOptions):
    pass


class DatasetRows(DryRun, Naming, JsonRows):
    pass


_Fields = DatasetForm | DatasetRows


class Deletion(schemas.Request):
    purge_answers: bool = Field(
        False,
        description="Also delete the cached answers of paid systems that only this dataset uses. "
        "They hold no text, and may be impossible to buy again.",
    )


# JSON first: the docs page can switch from it to the form, but garbles the example the other way.
_BODY = {
    "application/json": {
        "schema": {"$ref": "#/components/schemas/DatasetRows"},
        "example": {"name": "Bus comments (model-labelled)", "rows": example_rows()},
    },
    **form_content(
        DatasetForm,
        file={**FILE, "description": "The labelled file; or several, with `file_labels`."},
        labels_file={**FILE, "description": "One label a line, for a file of one text a line."},
    ),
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
    is_json = "json" in request.headers.get("content-type", "").partition(";")[0].lower()
    reading, fields = await (_read_json if is_json else _read_files)(request, context.settings)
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
    return datasets.get(context, id)


@router.get("/{id}/rows")
def list_rows(context: Service, id: PathId, window: Paging) -> Page[DatasetRow]:
    """In file order, with the texts untouched."""
    return datasets.rows(context, id, window)


@router.delete("/{id}", status_code=204)
def delete_dataset(context: Service, id: PathId, query: Annotated[Deletion, Query()]) -> None:
    """Removes its texts and all that came of them: experiments, models and embeddings.

    Work that is running on it stops.
    """
    datasets.delete(context, id, query.purge_answers)


async def _read_files(request: Request, settings: Settings) -> tuple[Reading, _Fields]:
    form, files = await read_form(request, DatasetForm, several=["file"], optional="labels_file")
    labels_file = next(iter(files["labels_file"]), None)
    reading = await run_in_threadpool(read_files, files["file"], labels_file, form, settings)
    return replace(reading, name=files["file"][0].name), form


async def _read_json(request: Request, settings: Settings) -> tuple[Reading, _Fields]:
    sent = await request.body()
    await run_in_threadpool(check_body_rows, sent, settings)
    try:
        query = DryRun.model_validate(dict(request.query_params))
        body = await run_in_threadpool(DatasetRows.model_validate_json, sent)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None
    body.dry_run |= query.dry_run
    return await run_in_threadpool(read_rows, body, settings), body
