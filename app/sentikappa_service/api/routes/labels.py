"""A dataset's labels, and how well its labellers agree."""

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from sentikappa.core.results import LabellerAgreement
from sentikappa.errors import redirecting
from sentikappa_service.api.bodies import is_json, read_json
from sentikappa_service.api.dependencies import NO_QUERY, PathId, Service, refuse_query
from sentikappa_service.api.forms import FILE, form_content, read_form
from sentikappa_service.services.changes import sheets
from sentikappa_service.services.changes.sheets import SavedSheet, SheetForm
from sentikappa_service.services.labels import labels
from sentikappa_service.services.labels.labels import NewLabels, SavedLabels

router = APIRouter(prefix="/datasets/{id}", tags=["Labelling"])

_BODY = {
    "application/json": {
        "schema": {"$ref": "#/components/schemas/NewLabels"},
        "example": {"labeller": "first", "labels": [{"index": 0, "label": "neutral"}]},
    },
    **form_content(
        SheetForm,
        file={**FILE, "description": "A table with `label`, and `index`, `id` or `text`."},
    ),
}


@router.post("/labels", openapi_extra={"requestBody": {"required": True, "content": _BODY}})
async def add_labels(context: Service, id: PathId, request: Request) -> SavedSheet | SavedLabels:
    """Gives, changes or withdraws labels, as JSON or as a spreadsheet. All are saved, or none.

    A row's label is the one from `final`, or else the most frequent. Work that has been started
    keeps the labels of its own version. For a spreadsheet, `change` says how many of whose labels
    it changes; `dry_run` shows that first.
    """
    if is_json(request):
        await refuse_query(request)
        with redirecting("rows", to="labels"):
            body = await read_json(request, NewLabels, context.settings)
        return await run_in_threadpool(labels.add, context, id, body)
    form, files = await read_form(request, SheetForm)
    [file] = files["file"]
    sheet = await run_in_threadpool(sheets.read, context, id, file, form)
    return await run_in_threadpool(sheets.save, context, id, file.name, sheet, form)


@router.get("/agreement", dependencies=NO_QUERY)
def get_labellers_agreement(context: Service, id: PathId) -> LabellerAgreement:
    """Krippendorff's α on the rows with two labels or more, and each pair's κ, without `final`."""
    return labels.agreement(context, id)
