"""The pages for labelling: a dataset's tab, a batch, and the screen that shows one text."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from starlette.datastructures import FormData

from sentikappa.core.snapshot import FINAL
from sentikappa.errors import Conflict, InvalidInput, NotFound
from sentikappa.pipelines.shares.plans import groupable_columns
from sentikappa.pipelines.shares.suggestions import suggest
from sentikappa.reading.options import split_list
from sentikappa.schemas import validated
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.labels import batches, labels, outcomes, reviews, screen
from sentikappa_service.services.labels.batch_requests import (
    MOST_ROWS,
    SETTLING_KINDS,
    BatchRequest,
)
from sentikappa_service.services.labels.batches import Batch, BatchSelection
from sentikappa_service.services.labels.labels import Labeller
from sentikappa_service.services.models import scorings
from sentikappa_service.services.models.scorings import Scoring
from sentikappa_service.services.schemas import Window
from sentikappa_service.web.forms import filled
from sentikappa_service.web.label_keys import label_keys
from sentikappa_service.web.listings import PageNumber, page_window, paged
from sentikappa_service.web.rendering import FormState, Posted, go_to, render

router = APIRouter(prefix="/ui")

_FIELDS = {
    "size": "How many texts",
    "by": "Sample equally from each",
    "labellers": "Who will label",
    "overlap": "Texts that all of them label",
    "period": "Sample equally over time",
    "period_column": "Column of dates",
    "experiment_id": "Comparison",
}
_SECOND_OPINION_FIELDS = {"size": "Texts for a second opinion", "labellers": "Who will give it"}
_ADVICE = {"date_column_unclear": "Choose the $period_column."}


@router.get("/datasets/{id}/labelling")
def labelling(context: Service, request: Request, id: str, page: PageNumber = 1) -> Response:
    return _tab(context, request, id, page=page)


@router.post("/datasets/{id}/batches")
def draw(context: Service, request: Request, id: str, form: Posted) -> Response:
    kind = str(form.get("kind", "sample"))
    try:
        asked = validated(BatchRequest, _request_fields(form))
        return draw_or_ask(context, request, form, partial(batches.draw, context, id, asked))
    except (InvalidInput, Conflict) as error:
        labels = _FIELDS | (_SECOND_OPINION_FIELDS if kind == "second_opinion" else {})
        return _tab(context, request, id, FormState(kind, form, error, labels, _ADVICE))


def draw_or_ask(
    context: AppContext, request: Request, form: FormData, draw: Callable[..., Batch]
) -> Response:
    """Goes to the new batch; but if it would close an open one, asks first.

    `draw` takes the keyword `may_close`.
    """
    try:
        batch = draw(may_close="close_open_batch" in form)
    except Conflict as error:
        if error.code != "batch_is_open":
            raise
        batch = batches.get(context, error.facts["batch"])
        values = {"batch": batch, "dataset": datasets.get(context, batch.dataset_id)}
        return render(request, "labelling/open_batch.html", None, asked=filled(form), **values)
    screen_path = "/label" if batch.kind in SETTLING_KINDS else ""
    return go_to(request, f"/ui/batches/{batch.id}{screen_path}")


def _request_fields(form: FormData) -> dict[str, Any]:
    fields = filled(form, *BatchRequest.model_fields)
    fields["labellers"] = split_list(str(fields.get("labellers", "")).replace(";", ","))
    if fields.get("kind") == "disputes":
        fields["size"] = MOST_ROWS
    if len(fields["labellers"]) < 2:
        fields.pop("overlap", None)
    if "period" in fields:
        fields["period"] = {"unit": fields["period"], "column": form.get("period_column") or None}
    return fields


@router.get("/batches/{id}")
def show_batch(context: Service, request: Request, id: str) -> Response:
    batch = batches.get(context, id)
    # While a batch is open, the earlier labels stay hidden from whoever answers it.
    has_result = batch.kind != "sample" and batch.status != "open"
    return render(
        request,
        "labelling/batch.html",
        dataset=datasets.get(context, batch.dataset_id),
        batch=batch,
        outcome=outcomes.outcome(context, id) if has_result else None,
        scoring=_checked_scoring(context, batch),
    )


def _checked_scoring(context: AppContext, batch: Batch) -> Scoring | None:
    """The scoring that the batch checks, unless that has been deleted."""
    with suppress(NotFound):
        return scorings.view(context, jobs.get(context, scorings.KIND, batch.scoring_id or ""))
    return None


@router.get("/batches/{id}/label")
def show_screen(
    context: Service,
    request: Request,
    id: str,
    labeller: Annotated[Labeller | None, Query()] = None,
) -> Response:
    batch = batches.get(context, id)
    labeller = FINAL if batch.kind in SETTLING_KINDS else labeller
    if labeller is None:
        return go_to(request, f"/ui/batches/{id}")
    batches.page(context, id, BatchSelection(labeller=labeller, limit=0))  # Refuses a stranger.
    dataset = datasets.get(context, batch.dataset_id)
    values = {"batch": batch, "dataset": dataset, "keys": label_keys(dataset.labels)}
    return render(request, "labelling/screen.html", None, labeller=labeller, **values)


@router.post("/batches/{id}/step")
def take_step(context: Service, id: str, sent: screen.Step) -> screen.Next:
    return screen.step(context, id, sent)


def _tab(
    context: AppContext, request: Request, id: str, sent: FormState | None = None, page: int = 1
) -> Response:
    dataset = datasets.get(context, id)
    recent, _ = jobs.newest(context, experiments.KIND, Window(limit=10), dataset_id=id)
    finished = (job for job in recent if job.status == "succeeded")
    judges = (job for job in finished if reviews.judge(experiments.results(context, job.id)))
    may_sample = dataset.unlabelled_count and dataset.columns
    return render(
        request,
        "labelling/tab.html",
        sent,
        dataset=dataset,
        batches=paged(page_window(page), partial(batches.newest, context, id)),
        group_columns=groupable_columns(dataset),
        date_columns=suggest(StoredDataset(context, dataset)).date_columns if may_sample else [],
        agreement=labels.agreement(context, id) if len(dataset.labellers) > 1 else None,
        experiment=next(judges, None),
        names=_FIELDS,
        second_names=_SECOND_OPINION_FIELDS,
    )
