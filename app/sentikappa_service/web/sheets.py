"""The page on which a sheet of labels is previewed, and then saved."""

from typing import Any

from fastapi import APIRouter, Request, Response

from sentikappa.core.phrasing import counted
from sentikappa.core.snapshot import FINAL
from sentikappa.errors import InvalidInput
from sentikappa.schemas import validated
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.changes import sheets
from sentikappa_service.services.changes.changes import Counts
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.labels import batches
from sentikappa_service.services.labels.batch_requests import SETTLING_KINDS
from sentikappa_service.web import later_files
from sentikappa_service.web.forms import filled, uploads_of
from sentikappa_service.web.rendering import FormState, Posted, go_to, render
from sentikappa_service.web.upload import Known

router = APIRouter(prefix="/ui/datasets/{id}")

_PAGE = "changes/sheet.html"
_AS_TYPED = (
    *("labeller", "blanks", "dry_run", "label_column", "labeller_column", "id_column"),
    *("sheet", "encoding", "delimiter", "header_row"),
)
_FIELD_LABELS = {
    "labeller": "Who gave these labels",
    "label_column": "Column of labels",
    "label_map": "The file's labels",
    "blanks": "What do the blanks before the last label mean?",
}
_ADVICE = {
    "many_blanks": "Choose what they mean.",
    "unsure_column": "Choose one.",
    "no_such_column": "Choose another.",
    "unsure_sheet": "Choose one.",
}


@router.get("/sheet")
def show_form(context: Service, request: Request, id: str, batch: str | None = None) -> Response:
    return render(request, _PAGE, **_about(context, id, batch), known=None)


@router.post("/sheet")
def preview_or_save(
    context: Service, request: Request, id: str, form: Posted, batch: str | None = None
) -> Response:
    sent = FormState("upload", form, labels=_FIELD_LABELS, advice=_ADVICE)
    shown = _about(context, id, batch) | dict.fromkeys(["change", "preview_digest", "errors"])
    try:
        file = uploads_of(form)[0]
        given = filled(form, *_AS_TYPED) | later_files.label_rules(form)
        if shown["settles"]:
            given["labeller"] = FINAL
        fields = validated(sheets.SheetForm, given)
        sheet = sheets.read(context, id, file, fields)
    except InvalidInput as error:
        sent.refusal = error
        known = Known(columns=error.facts.get("columns", ()), sheets=error.facts.get("sheets", ()))
        return render(request, _PAGE, sent, **shown, known=known)

    def preview_digest(counts: Counts) -> str:
        return later_files.preview_digest([file], sheet.read_as, counts)

    try:
        saved = sheets.save(
            context,
            id,
            file.name,
            sheet,
            fields,
            lambda x: preview_digest(x) == form.get("previewed"),
        )
    except InvalidInput as error:
        sent.refusal = error
        if "error_count" in error.facts:
            shown["errors"] = error.facts["errors"]
            error.cause = f"The sheet has {counted(error.facts['error_count'], 'error')}."
            error.field = None  # It is shown with the list.
    else:
        if saved.change.id is not None:
            back = f"&batch={batch}" if batch else ""
            return go_to(request, f"/ui/datasets/{id}/changes?done={saved.change.id}{back}")
        shown["change"] = saved.change
        if saved.saved_count or saved.skipped_count:
            shown["preview_digest"] = preview_digest(saved.change)
    read_as, found = sheet.read_as.model_dump(), sheet.found_labels
    labels = later_files.label_choices(found, read_as)
    known = Known(None, sheet.columns, sheet.sheets, read_as, found, labels)
    return render(request, _PAGE, sent, **shown, known=known)


def _about(context: AppContext, dataset_id: str, batch_id: str | None) -> dict[str, Any]:
    batch = batches.get(context, batch_id) if batch_id else None
    settles = batch is not None and batch.kind in SETTLING_KINDS
    return {"dataset": datasets.get(context, dataset_id), "batch": batch, "settles": settles}
