"""The first page: a file, its preview, and the dataset that it becomes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from sentikappa.datasets.description import Naming, dropped_columns
from sentikappa.errors import InvalidInput
from sentikappa.reading import Reading, ReadOptions, read_files, read_source
from sentikappa_service.api.dependencies import Service
from sentikappa_service.examples import EXAMPLE, SHARES_EXAMPLE, SHARES_EXAMPLE_OPTIONS
from sentikappa_service.services.datasets import datasets
from sentikappa_service.web import upload_form
from sentikappa_service.web.forms import texts_of, uploads_of, values_to_offer
from sentikappa_service.web.listings import page_window, paged_datasets, paged_experiments
from sentikappa_service.web.rendering import FormState, Posted, go_to, render
from sentikappa_service.web.upload_form import Files, LabelChoice

router = APIRouter()

_NEXT_PAGES = {"shares": "/shares", "labelling": "/labelling"}
_EXAMPLES = {
    "compare": (EXAMPLE, "Bus comments (model-labelled example)", {}),
    "shares": (SHARES_EXAMPLE, "Grocery feedback (model-labelled example)", SHARES_EXAMPLE_OPTIONS),
}
_FIELD_LABELS = {"where": "The value"}
_ARRANGE = "Put them in order with the arrows, and leave out any that do not belong."
_ADVICE = {
    "no_labels": "You can label the texts here: choose the labels that you will give. If a column "
    "does hold labels, choose it as the $label_column.",
    "no_order": f"{_ARRANGE} Or tick $ordered. If they are not labels at all, choose “None” as "
    "the $label_column.",
    "doubtful_scale": "Add any label that is missing, and leave out any that does not belong.",
    "label_outside_scale": _ARRANGE,
    "too_many_labels": "Check the $label_column.",
    "one_label": "Check the $label_column, and what is left out.",
    "unsure_column": "Choose one.",
    "no_such_column": "Choose another.",
    "label_for_whole_text": "To label each target here, choose “None” as the $label_column. To use "
    "the file's labels, empty this list.",
    "unsure_sheet": "Choose one.",
    "unequal_files": "Each file needs one a line, in the same order.",
}


@dataclass
class Known:
    """What is known of the files: all from their reading, or some from a refusal's facts."""

    files: Files | None = None
    columns: Sequence[str] = ()
    sheets: Sequence[str] = ()
    read_as: Mapping[str, Any] = field(default_factory=dict)
    found_labels: Mapping[str, int] = field(default_factory=dict)
    labels: Sequence[LabelChoice] = ()
    other_columns: Sequence[str] = ()
    where_values: Sequence[str] = ()
    dropped_columns: Collection[str] = ()
    """Those of `other_columns` that are not to be kept."""


@router.get("/")
def home(context: Service, request: Request) -> Response:
    recent = page_window(1, size=4)
    return render(
        request,
        "home.html",
        datasets=paged_datasets(context, recent),
        experiments=paged_experiments(context, recent),
    )


@router.post("/ui/datasets")
def preview_or_store(context: Service, request: Request, form: Posted) -> Response:
    sent, files = FormState("upload", form, labels=_FIELD_LABELS, advice=_ADVICE), None
    try:
        files = upload_form.assign(uploads := uploads_of(form), form)
        fields = upload_form.options(form, files)
        reading = read_files(files.texts, files.labels, fields, context.settings)
        preview_digest = upload_form.preview_digest(uploads, fields, reading)
        # A change that the user has not seen the effect of is shown first.
        if not fields.dry_run and form.get("previewed", preview_digest) == preview_digest:
            return _go_on(request, datasets.create(context, reading, fields).id, form.get("next"))
        preview = datasets.preview(reading, fields)
    except InvalidInput as error:
        sent.refusal = error
        known = known_from_refusal(error, form, files)
        return render(request, "preview.html", sent, preview=None, known=known)
    known = known_from_reading(reading, form, files)
    return render(
        request, "preview.html", sent, preview=preview, known=known, preview_digest=preview_digest
    )


@router.post("/ui/examples/{job}")
def store_example(
    context: Service, request: Request, job: Literal["compare", "shares"]
) -> Response:
    path, name, options = _EXAMPLES[job]
    reading = read_source(path, ReadOptions.model_validate(options), context.settings)
    return _go_on(request, datasets.create(context, reading, Naming(name=name)).id, job)


def _go_on(request: Request, dataset_id: str, job: object) -> Response:
    return go_to(request, f"/ui/datasets/{dataset_id}{_NEXT_PAGES.get(str(job), '')}")


def known_from_reading(reading: Reading, form: FormData, files: Files) -> Known:
    snapshot = reading.snapshot
    # Once rows are filtered or columns dropped, only the form remembers what else there was.
    dropped = _unticked_columns(form)
    # One that has just lost its role is not ticked yet, and is offered with the others.
    others = {*snapshot.columns, *dropped, *dropped_columns(reading)}
    cells = () if form.get("where") else snapshot.columns.get(str(form.get("where_column")), ())
    return Known(
        files,
        reading.columns,
        reading.sheets,
        reading.read_as.model_dump(),
        reading.found_labels,
        upload_form.label_choices(form, reading.found_labels, snapshot.scale.labels),
        [x for x in dict.fromkeys(reading.columns) if x in others],
        values_to_offer(cells) or texts_of(form, "where_values"),
        dropped,
    )


def known_from_refusal(error: InvalidInput, form: FormData, files: Files | None) -> Known:
    facts = error.facts
    found = facts.get("found_labels", {})
    labels = upload_form.label_choices(form, found, None)
    if error.code == "no_labels" and not labels:
        labels = upload_form.suggested_labels()
    return Known(
        files,
        facts.get("columns", ()),
        facts.get("sheets", ()),
        facts.get("read_as", {}),
        found,
        labels,
        texts_of(form, "other_columns"),
        texts_of(form, "where_values"),
        _unticked_columns(form),
    )


def _unticked_columns(form: FormData) -> set[str]:
    return set(texts_of(form, "other_columns")) - set(texts_of(form, "keep_columns"))
