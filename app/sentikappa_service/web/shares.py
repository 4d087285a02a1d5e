"""The pages for shares: a dataset's form, a result, and the list of them all."""

from collections.abc import Callable
from typing import Any

import numpy as np
from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.plans import STRONGEST, groupable_columns
from sentikappa.pipelines.shares.report.page import report_body
from sentikappa.pipelines.shares.suggestions import suggest
from sentikappa.schemas import validated
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.datasets import Dataset
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.labels import batches
from sentikappa_service.services.schemas import Window
from sentikappa_service.services.shares import shares
from sentikappa_service.services.shares.shares import SharesJob, SharesRequest
from sentikappa_service.web.forms import filled, texts_of
from sentikappa_service.web.listings import Paged, PageNumber, page_window
from sentikappa_service.web.refilling import refilled
from sentikappa_service.web.rendering import FormState, Posted, go_to, render
from sentikappa_service.web.starting import start_if_agreed

router = APIRouter(prefix="/ui")

_FIELD_LABELS = {
    "by": "Compare groups",
    "period": "Over time",
    "period_column": "The dates are in",
    "date_order": "Order of the dates",
    "system": "Model",
    "informed_by": "Also ask",
    "margin": "A margin that you want, in points",
}
_ADVICE = {
    "not_dates": "Choose another column.",
    "date_column_unclear": "Choose the column.",
    "too_many_groups": "Tick fewer columns, or choose a longer period.",
}


@router.get("/shares")
def list_shares(context: Service, request: Request, page: PageNumber = 1) -> Response:
    return render(request, "shares/list.html", listed=_paged(context, page_window(page)))


@router.get("/datasets/{id}/shares")
def show_form(
    context: Service, request: Request, id: str, page: PageNumber = 1, refill: str | None = None
) -> Response:
    blank = FormState("shares", labels=_FIELD_LABELS, advice=_ADVICE)
    return _form_page(context, request, id, refilled(context, blank, shares.KIND, refill), page)


@router.post("/datasets/{id}/shares")
def start(context: Service, request: Request, id: str, form: Posted) -> Response:
    sent = FormState("shares", form, labels=_FIELD_LABELS, advice=_ADVICE)
    return _start(context, request, id, sent, lambda: _request(id, form), _form_page)


@router.get("/shares/{id}")
def show_shares(context: Service, request: Request, id: str) -> Response:
    return _result_page(context, request, id)


@router.post("/shares/{id}/again")
def start_again(context: Service, request: Request, id: str, form: Posted) -> Response:
    """The same, with the labels of today."""
    sent, job = FormState("again", form, labels=_FIELD_LABELS), _get(context, id)
    return _start(context, request, id, sent, lambda: shares.request_again(job), _result_page)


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


def _request(dataset_id: str, form: FormData) -> SharesRequest:
    fields: dict[str, Any] = filled(form, "date_order", "system", "population")
    if unit := form.get("period"):
        fields["period"] = {"unit": unit, "column": form.get("period_column") or None}
    if asked := texts_of(form, "informed_by"):
        fields["system"] = {"name": fields.get("system", STRONGEST), "informed_by": asked}
    if points := str(form.get("margin", "")).strip(" ±%"):
        try:
            fields["margin"] = round(float(points.replace(",", ".")) / 100, 6)
        except ValueError:
            fields["margin"] = 0
        if not 0.001 <= fields["margin"] <= 0.5:
            raise InvalidInput("Give a number from 0.1 to 50.", field="margin")
    return validated(SharesRequest, fields | {"dataset_id": dataset_id, "by": texts_of(form, "by")})


def _get(context: AppContext, id: str) -> SharesJob:
    return shares.view(jobs.get(context, shares.KIND, id))


def _paged(
    context: AppContext, window: Window, dataset_id: str | None = None
) -> Paged[tuple[SharesJob, Dataset]]:
    found, total = jobs.newest(context, shares.KIND, window, dataset_id=dataset_id)
    return Paged(
        [(shares.view(x), datasets.get(context, x.dataset_id)) for x in found], total, window
    )


def _form_page(
    context: AppContext,
    request: Request,
    id: str,
    sent: FormState | None = None,
    page: int = 1,
) -> Response:
    dataset = datasets.get(context, id)
    chances = batches.sample(context, id, dataset.version).probabilities
    usable = [x for x in SYSTEMS.values() if not x.unavailable_reason(context.settings)]
    return render(
        request,
        "shares/form.html",
        sent,
        dataset=dataset,
        unsampled=int(np.count_nonzero(chances == 0)) if dataset.unlabelled_count else 0,
        columns=groupable_columns(dataset),
        suggested=suggest(StoredDataset(context, dataset)),
        trained=[x for x in usable if x.kind == "trained" and x.name != "calibrated"],
        learnable=[x for x in usable if x.kind == "pretrained" and x.caution],
        labels=_FIELD_LABELS,
        listed=_paged(context, page_window(page), id),
    )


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
        report_body=report_body,
        largest_batch=batches.MOST_ROWS,
    )
