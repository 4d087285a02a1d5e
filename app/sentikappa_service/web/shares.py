"""The pages for shares: a dataset's form, a result, and the list of them all."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from fastapi import APIRouter, Request, Response

from sentikappa.core.phrasing import shortened
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.jobs.timing import rough_seconds
from sentikappa.pipelines.jobs.trade_offs import FOR_SHARES, among_trained
from sentikappa.pipelines.shares.document import LabelsNeeded, ShareEstimates
from sentikappa.pipelines.shares.plans import groupable_columns
from sentikappa.pipelines.shares.report.page import report_body
from sentikappa.pipelines.shares.suggestions import suggest
from sentikappa.systems.references import SystemReference
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.datasets import Dataset
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.labels import batches
from sentikappa_service.services.labels.batch_requests import MOST_ROWS, smallest_size
from sentikappa_service.services.models import models
from sentikappa_service.services.schemas import Window
from sentikappa_service.services.shares import shares
from sentikappa_service.services.shares.shares import SharesJob, SharesRequest
from sentikappa_service.web import shares_form, topics_form
from sentikappa_service.web.listings import Paged, PageNumber, page_window
from sentikappa_service.web.refilling import refilled
from sentikappa_service.web.rendering import FormState, Posted, go_to, render
from sentikappa_service.web.starting import start_if_agreed

router = APIRouter(prefix="/ui")

_MOST_MODELS = 20
_FIELD_LABELS = {
    "by": "Compare groups",
    "period": "Over time",
    "period_column": "The dates are in",
    "date_order": "Order of the dates",
    "topics": "Topics",
    "scale": "Group the labels as negative, neutral and positive",
    "system": "Model",
    "informed_by": "Also ask",
    "margin": "A margin that you want, in points",
}
_ADVICE = {
    "not_dates": "Choose another column.",
    "date_column_unclear": "Choose the column.",
    "too_many_groups": "Tick fewer columns, or choose a longer period.",
    "too_many_topic_groups": "Remove some of the $topics, or choose a longer period under $period.",
    "no_labelled_rows": "First $to_labelling, or name some $topics, which need no labels.",
}


@router.get("/shares")
def list_shares(context: Service, request: Request, page: PageNumber = 1) -> Response:
    return render(request, "shares/list.html", listed=_paged(context, page_window(page)))


@router.get("/datasets/{id}/shares")
def show_form(
    context: Service, request: Request, id: str, page: PageNumber = 1, refill: str | None = None
) -> Response:
    """`?system=model:ID` starts the form with that stored model."""
    blank = FormState("shares", labels=_FIELD_LABELS, advice=_ADVICE)
    sent = refilled(context, blank, shares.KIND, refill) or blank
    return _form_page(context, request, id, sent, page)


@router.post("/datasets/{id}/shares")
def start(context: Service, request: Request, id: str, form: Posted) -> Response:
    sent = FormState("shares", form, labels=_FIELD_LABELS, advice=_ADVICE)
    if topics_form.is_edit(form):
        return _form_page(context, request, id, sent)
    return _start(context, request, id, sent, partial(shares_form.request, id, form), _form_page)


@router.get("/shares/{id}")
def show_shares(context: Service, request: Request, id: str) -> Response:
    return _result_page(context, request, id)


@router.post("/shares/{id}/again")
def start_again(context: Service, request: Request, id: str, form: Posted) -> Response:
    """The same, with the labels of today."""
    sent, job = FormState("again", form), _get(context, id)
    again = partial(shares.request_again, context, job)
    return _start(context, request, id, sent, again, _result_page)


def _start(
    context: AppContext,
    request: Request,
    id: str,
    sent: FormState,
    make_request: Callable[[], SharesRequest],
    page: Callable[[AppContext, Request, str, FormState], Response],
) -> Response:
    """Goes to the new job, or shows the `page` again with a refusal or a price to agree to."""
    like = id if sent.name == "again" else None
    if job := start_if_agreed(context, sent, lambda: shares.prepare(context, make_request()), like):
        return go_to(request, f"/ui/shares/{job.id}")
    return page(context, request, id, sent)


def _get(context: AppContext, id: str) -> SharesJob:
    return shares.view(jobs.get(context, shares.KIND, id))


def _paged(
    context: AppContext, window: Window, dataset_id: str | None = None
) -> Paged[tuple[SharesJob, Dataset]]:
    found, total = jobs.newest(context, shares.KIND, window, dataset_id=dataset_id)
    return Paged(
        [(shares.view(x), datasets.get(context, x.dataset_id)) for x in found], total, window
    )


def _times(context: AppContext, dataset: Dataset) -> dict[str, Any]:
    """How long the usual model takes, and the time and quality of those that can be named."""
    if not dataset.row_count or not dataset.unlabelled_count:
        return {"usual_seconds": None, "trade_offs": []}
    usual = shares.prepare_usual(context, dataset)
    workload = usual.workload()
    return {
        "usual_seconds": rough_seconds(usual.involved, workload),
        "trade_offs": among_trained([], workload, FOR_SHARES, context.settings),
    }


def _form_page(
    context: AppContext, request: Request, id: str, sent: FormState, page: int = 1
) -> Response:
    dataset = datasets.get(context, id)
    source, wanted_model = StoredDataset(context, dataset), request.query_params.get("system", "")
    suggested = suggest(source)
    if not sent.values:
        sent.values = shares_form.first_entries(context, id, suggested)
    chances = batches.sample(context, id, dataset.version).probabilities
    usable = [x for x in SYSTEMS.values() if not x.unavailable_reason(context.settings)]
    return render(
        request,
        "shares/form.html",
        sent,
        dataset=dataset,
        unsampled=int(np.count_nonzero(chances == 0)) if dataset.unlabelled_count else 0,
        columns=groupable_columns(dataset),
        date_columns=suggested.date_columns,
        topics=_topic_lines(source, sent),
        stored_models=_stored_models(context, wanted_model),
        wanted_model=wanted_model,
        trained=[x for x in usable if x.kind == "trained" and x.name != "calibrated"],
        learnable=[x for x in usable if x.kind == "pretrained" and x.caution],
        **_times(context, dataset),
        labels=_FIELD_LABELS,
        listed=_paged(context, page_window(page), id),
    )


def _topic_lines(source: StoredDataset, sent: FormState) -> list[topics_form.Line]:
    """As they were sent and edited."""
    lines = topics_form.sent_lines(sent.values)
    try:
        if "suggest_topics" in sent.values:
            lines = topics_form.with_suggestions(source, lines)
        elif topics_form.is_edit(sent.values):
            topics_form.word_list(lines)
    except InvalidInput as error:
        sent.refusal = error
    return topics_form.counted(source, lines)


def _stored_models(context: AppContext, wanted: str) -> list[tuple[str, str]]:
    """The newest trained models, and the one that is `wanted`, as the options of a list."""
    found, _ = jobs.newest(context, models.KIND, Window(limit=_MOST_MODELS), status="succeeded")
    if (reference := SystemReference.parse(wanted)).origin == "model":
        found.insert(0, jobs.get(context, models.KIND, reference.name))
    titles = {}
    for job in (x for x in found if x.plan["kind"] == "trained"):
        dataset = shortened(datasets.get(context, job.dataset_id).name, 40)
        title = f"Your {job.plan['name']} model of {dataset}, {job.created_at:%d %b %Y %H:%M}"
        titles[str(SystemReference("model", job.id))] = title
    return list(titles.items())


def _result_page(
    context: AppContext,
    request: Request,
    id: str,
    sent: FormState | None = None,
) -> Response:
    job = _get(context, id)
    return render(
        request,
        "shares/result.html",
        sent,
        job=job,
        dataset=datasets.get(context, job.dataset_id),
        estimates=shares.estimates(context, id) if job.status == "succeeded" else None,
        has_rows=shares.has_rows(context, id),
        report_body=report_body,
        largest_batch=MOST_ROWS,
        batch_size=_batch_size,
    )


def _batch_size(estimates: ShareEstimates, needed: LabelsNeeded) -> int:
    """What is needed, or more if a batch of that size would be refused for its many groups."""
    group_count = sum(list(x.group) == [needed.by] for x in estimates.groups)
    return max(needed.size or 0, smallest_size(group_count))
