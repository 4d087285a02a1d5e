"""The files that change a dataset: added rows and returned sheets, and taking one back."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, Json

from sentikappa.reading import JsonRows, ReadOptions
from sentikappa.reading.contents.later_files import read_later_files, read_later_rows
from sentikappa.schemas import validated
from sentikappa_service.api.bodies import is_json, read_json
from sentikappa_service.api.dependencies import NO_QUERY, IdempotencyKey, Paging, PathId, Service
from sentikappa_service.api.forms import form_content
from sentikappa_service.api.routes.datasets import DATASET_FILES, read_dataset_form
from sentikappa_service.services.changes import added_rows, changes, taking_back
from sentikappa_service.services.changes.added_rows import AddingOptions, GrownDataset
from sentikappa_service.services.changes.changes import Change
from sentikappa_service.services.schemas import Page

router = APIRouter(prefix="/datasets/{id}", tags=["Datasets"])


class AddedForm(AddingOptions, ReadOptions):
    column_map: Json[dict[str, str]] | None = Field(
        None,
        description="Headers that are other names for the dataset's columns, as a JSON object: "
        '`{"Property": "Hotel"}`. They hold for later files too.',
    )


class AddedRows(AddingOptions, JsonRows):
    where: str | None = Field(
        None, description="In place of the dataset's own condition; `none` adds every row."
    )


_BODY = {
    "application/json": {
        "schema": {"$ref": "#/components/schemas/AddedRows"},
        "example": {"rows": [{"text": "The 14 was on time for once."}]},
    },
    **form_content(AddedForm, **DATASET_FILES),
}


@router.post(
    "/rows",
    status_code=201,
    responses={200: {"model": GrownDataset, "description": "With `dry_run`."}},
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def add_rows(
    context: Service,
    id: PathId,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> GrownDataset:
    """Adds another file's rows, with labels on the dataset's scale or with none.

    Each column keeps the role that it had in the first file, and that file's `where`, `label_map`
    and `drop_labels` hold. A row that the dataset has already only gives its labels. `change` says
    what the file did; `dry_run` shows that first.
    """
    fields: AddedRows | AddedForm
    settings = context.settings
    earlier = await run_in_threadpool(changes.earlier_files, context, id)
    if is_json(request):
        query = validated(AddingOptions, dict(request.query_params))
        fields = await read_json(request, AddedRows, settings)
        fields.dry_run |= query.dry_run
        fields.known_rows = fields.known_rows or query.known_rows
        later = await run_in_threadpool(read_later_rows, fields, fields.where, earlier, settings)
    else:
        fields, files, labels_file = await read_dataset_form(request, AddedForm)
        earlier = replace(earlier, column_map=fields.column_map or {})
        later = await run_in_threadpool(
            read_later_files, files, labels_file, fields, earlier, settings
        )
    if fields.dry_run:
        response.status_code = 200
    return await run_in_threadpool(added_rows.add, context, id, later, fields, idempotency_key)


@router.get("/changes")
def list_changes(context: Service, id: PathId, window: Paging) -> Page[Change]:
    """The added files and returned sheets that have not been taken back, newest first."""
    return changes.newest(context, id, window)


@router.get("/changes/{change_id}", dependencies=NO_QUERY)
def get_change(context: Service, id: PathId, change_id: str) -> Change:
    """What one file did."""
    return changes.get(context, id, change_id)


@router.delete("/changes/{change_id}", status_code=204, dependencies=NO_QUERY)
def take_back_change(context: Service, id: PathId, change_id: str) -> None:
    """Makes a new version without that file's rows and labels.

    Other work since then stays, as do earlier results and the rows that a later file had too. No
    index shifts.
    """
    taking_back.take_back(context, id, change_id)
