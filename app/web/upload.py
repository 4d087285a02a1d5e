"""The first page: a file, its preview, and the dataset that it becomes."""

from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from app.api.dependencies import Service
from app.api.forms import read_form
from app.api.routes.datasets import DatasetForm
from app.examples import EXAMPLE
from app.services.datasets import datasets
from app.web.listings import page_window, paged_datasets, paged_experiments
from app.web.rendering import FormState, Posted, go_to, render
from sentikappa.core.labels import is_number, word_rank
from sentikappa.errors import InvalidInput
from sentikappa.reading import ReadOptions, Upload, read_files
from sentikappa.reading.description import Naming
from sentikappa.reading.options import split_list

router = APIRouter()

_EXAMPLE_NAME = "Bus comments (model-labelled example)"


class Known(NamedTuple):
    """What is known of a file: all from its preview, or some from the facts of its refusal."""

    columns: list[str]
    sheets: list[str]
    read_as: dict[str, Any]
    label_counts: dict[str, int]
    """In the order to show."""
    left_out: tuple[str, ...]


@router.get("/")
def home(context: Service, request: Request) -> Response:
    recent = page_window(1, size=5)
    return render(
        request,
        "home.html",
        datasets=paged_datasets(context, recent),
        experiments=paged_experiments(context, recent),
    )


@router.post("/ui/datasets")
async def preview_or_store(context: Service, request: Request, form: Posted) -> Response:
    preview, refusal = None, None
    facts: dict[str, Any]
    try:
        fields, files = await read_form(
            request, DatasetForm, several=["file"], optional="labels_file"
        )
        fields.name = fields.name or files["file"][0].name[:200]
        sources = files["file"], next(iter(files["labels_file"]), None)
        reading = await run_in_threadpool(read_files, *sources, fields, context.settings)
        if not fields.dry_run:
            dataset = await run_in_threadpool(datasets.create, context, reading, fields)
            return go_to(request, f"/ui/datasets/{dataset.id}")
        preview = await run_in_threadpool(datasets.preview, reading, fields)
        facts = preview.model_dump() | {"sheets": reading.sheets}
    except InvalidInput as error:
        refusal, facts = error, error.facts
    known = _known(facts, form, ordered=refusal is None)
    sent = FormState("upload", form, refusal)
    return render(request, "preview.html", sent, preview=preview, known=known)


@router.post("/ui/example")
def store_example(context: Service, request: Request) -> Response:
    file = Upload(EXAMPLE.name, EXAMPLE.read_bytes())
    reading = read_files([file], None, ReadOptions(), context.settings)
    dataset = datasets.create(context, reading, Naming(name=_EXAMPLE_NAME))
    return go_to(request, f"/ui/datasets/{dataset.id}")


def _known(facts: dict[str, Any], form: FormData, *, ordered: bool) -> Known:
    counts = facts.get("label_counts", {})
    listed = [label for label in split_list(str(form.get("labels", ""))) if label in counts]
    others = counts if ordered else sorted(counts, key=_likely_place)
    return Known(
        facts.get("columns", []),
        facts.get("sheets", []),
        facts.get("read_as", {}),
        {label: counts[label] for label in [*listed, *others]},
        split_list(str(form.get("drop_labels", ""))),
    )


def _likely_place(label: str) -> tuple[int, float]:
    """Numbers in their order, then well-known words in theirs, then the rest."""
    if is_number(label):
        return 0, float(label)
    rank = word_rank(label)
    return (2, 0) if rank is None else (1, rank)
