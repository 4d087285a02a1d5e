"""The page on which a further file is previewed, and then added to a dataset."""

from dataclasses import replace
from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from sentikappa.core.values import value_key
from sentikappa.datasets.description import Naming
from sentikappa.errors import Conflict, InvalidInput
from sentikappa.reading.contents.earlier_files import DROPPED, EarlierFiles
from sentikappa.reading.contents.later_files import LaterReading, read_later_files
from sentikappa.reading.options import NO_COLUMN
from sentikappa.schemas import validated
from sentikappa_service.api.dependencies import Service
from sentikappa_service.api.routes.changes import AddedForm
from sentikappa_service.services.changes import added_rows, changes
from sentikappa_service.services.changes.changes import Counts
from sentikappa_service.services.datasets import datasets
from sentikappa_service.web import later_files, upload, upload_form
from sentikappa_service.web.forms import filled, texts_of, uploads_of
from sentikappa_service.web.rendering import FormState, Posted, go_to, render
from sentikappa_service.web.upload import Known
from sentikappa_service.web.upload_form import Files

router = APIRouter(prefix="/ui/datasets/{id}")

_PAGE = "changes/added_rows.html"
_FIELD_LABELS = {
    "where": "The value",
    "known_rows": "Are these rows in the dataset already?",
}
_CHOOSE_BELOW = "Choose what they are."
_ADVICE = {
    "label_outside_scale": "Choose what it counts as, or leave it out.",
    "ids_with_other_texts": _CHOOSE_BELOW,
    "other_texts": _CHOOSE_BELOW,
    "rows_look_known": _CHOOSE_BELOW,
    "unsure_sheet": "Choose one.",
}
_OTHER_CONDITION = "Under $where_column, choose another condition or keep all rows."
_ABOUT_A_WHOLE_DATASET = {"rare_labels", "lopsided_scale", "unmet_labels", "neutral_off_centre"}
"""Findings of the audit that would mislead about one of its files."""
_MOST_HEADERS_SHOWN = 30


class Renaming(NamedTuple):
    """What a file's unknown headers could be other names for."""

    taken_for: dict[str, str | None]
    """Each such header, with the dataset's column that it is read as."""
    columns: list[str]
    """The dataset's columns that the file does not have under their own names."""


@router.get("/add-rows")
def show_form(context: Service, request: Request, id: str) -> Response:
    return render(request, _PAGE, dataset=datasets.get(context, id), known=None)


@router.post("/add-rows")
def preview_or_add(context: Service, request: Request, id: str, form: Posted) -> Response:
    dataset, earlier = datasets.get(context, id), changes.earlier_files(context, id)
    sent = FormState("upload", form, labels=_FIELD_LABELS, advice=_ADVICE)
    shown: dict[str, object] = dict.fromkeys(["preview", "change", "preview_digest"])
    shown["dataset"] = dataset
    headers, columns = texts_of(form, "header"), texts_of(form, "same_column")
    earlier = replace(earlier, column_map=dict(zip(headers, columns, strict=False)))
    files = None
    try:
        files = upload_form.assign(uploads := uploads_of(form), form)
        fields = _options(form, files, earlier)
        later = read_later_files(files.texts, files.labels, fields, earlier, context.settings)
    except InvalidInput as error:
        sent.refusal = error
        if error.field == "where":
            sent.advice = _ADVICE | {error.code: _OTHER_CONDITION}
        known = upload.known_from_refusal(error, form, files)
        known.labels = later_files.label_choices(known.found_labels, known.read_as)
        return render(
            request, _PAGE, sent, **shown, known=known, renaming=_renaming(known, earlier)
        )

    def preview_digest(counts: Counts) -> str:
        return later_files.preview_digest(uploads, later.reading.read_as, counts)

    try:
        change = added_rows.add(
            context, id, later, fields, approve=lambda x: preview_digest(x) == form.get("previewed")
        ).change
    except (InvalidInput, Conflict) as error:
        sent.refusal = error
    else:
        if change.id is not None:
            return go_to(request, f"/ui/datasets/{id}/changes?done={change.id}")
        shown |= {"change": change, "preview_digest": preview_digest(change)}
    preview = datasets.preview(later.reading, Naming())
    findings = preview.audit.findings
    preview.audit.findings = [x for x in findings if x.kind not in _ABOUT_A_WHOLE_DATASET]
    known = _known(later, form, files)
    shown |= {"preview": preview, "renaming": _renaming(known, earlier)}
    return render(request, _PAGE, sent, **shown, known=known)


def _renaming(known: Known, earlier: EarlierFiles) -> Renaming:
    """The texts have a control of their own, so their column is on neither side."""
    own_names = {value_key(role.column) for role in earlier.roles}
    present, matched = set(map(value_key, known.columns)), earlier.match(known.columns)
    # What the user chose stays chosen, even where it was refused.
    chosen = {header: role.column for header, role in matched.items()} | dict(earlier.column_map)
    headers = [
        header
        for place, header in enumerate(known.columns, 1)
        if value_key(header) not in own_names
        and header not in (str(place), known.read_as.get("text_column"))
        and (header not in matched or matched[header].role != "text_column")
    ]
    absent = [
        role.column
        for role in earlier.roles
        if value_key(role.column) not in present
        and role.role != "text_column"
        and not role.is_made_up
    ]
    return Renaming({x: chosen.get(x) for x in headers[:_MOST_HEADERS_SHOWN]}, absent)


def _options(form: FormData, files: Files, earlier: EarlierFiles) -> AddedForm:
    fields = upload_form.reading_options(form, files) | later_files.label_rules(form)
    fields |= filled(form, "known_rows")
    if form.get("where_column") == NO_COLUMN and not form.get("where"):
        fields["where"] = NO_COLUMN
    if offered := texts_of(form, "other_columns"):
        dropped = [name for name, role in earlier.match(offered).items() if role.role == DROPPED]
        wanted = texts_of(form, "keep_columns")
        as_before = wanted == [name for name in offered if name not in dropped]
        fields["keep_columns"] = None if as_before else wanted
    return validated(AddedForm, fields)


def _known(later: LaterReading, form: FormData, files: Files) -> Known:
    known = upload.known_from_reading(later.reading, form, files)
    return replace(
        known,
        labels=later_files.label_choices(known.found_labels, known.read_as),
        other_columns=sorted([*later.reading.snapshot.columns, *later.dropped_columns]),
        dropped_columns=later.dropped_columns,
    )
