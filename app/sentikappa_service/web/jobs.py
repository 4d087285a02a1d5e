"""Cancelling, retrying and deleting any background work."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request, Response

from sentikappa.errors import Conflict
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.experiments import experiments, studies
from sentikappa_service.services.jobs import jobs, submitting
from sentikappa_service.services.jobs.retrying import quote_retry
from sentikappa_service.services.models import checked_files, models, scorings
from sentikappa_service.services.schemas import Window
from sentikappa_service.services.shares import shares
from sentikappa_service.store.tables import Job
from sentikappa_service.web.rendering import Posted, go_to, render

router = APIRouter(prefix="/ui")

_KINDS = {
    "experiments": experiments.KIND,
    "models": models.KIND,
    "scorings": scorings.KIND,
    "study-jobs": studies.KIND,
    "shares": shares.KIND,
}
Collection = Literal["experiments", "models", "scorings", "study-jobs", "shares"]


@router.get("/{collection}/{id}/delete")
def confirm_deleting(
    context: Service, request: Request, collection: Collection, id: str
) -> Response:
    job = jobs.get(context, _KINDS[collection], id)
    return render(
        request,
        "delete/job.html",
        job=job,
        dataset=datasets.get(context, job.dataset_id),
        scorings=jobs.newest(context, scorings.KIND, Window(limit=0), parent_id=job.id)[1],
        checked_dataset=_checked_dataset(context, job),
        back=_page_of(collection, job),
    )


@router.post("/{collection}/{id}/delete")
def delete(
    context: Service, request: Request, collection: Collection, id: str, form: Posted
) -> Response:
    job = jobs.get(context, _KINDS[collection], id)
    checked_dataset = _checked_dataset(context, job)
    jobs.delete(context, job.kind, id)
    if checked_dataset and "with_dataset" in form:
        return go_to(request, f"/ui/datasets/{checked_dataset.id}/delete")
    parents = {"scorings": "models", "study-jobs": "experiments"}
    if collection in parents:
        return go_to(request, f"/ui/{parents[collection]}/{job.parent_id}")
    return go_to(request, f"/ui/{collection}")


@router.post("/{collection}/{id}/cancel")
def cancel(context: Service, request: Request, collection: Collection, id: str) -> Response:
    job = jobs.get(context, _KINDS[collection], id)
    # The job may have moved on since the button was drawn. Its page then says where it stands.
    with suppress(Conflict):
        jobs.cancel(context, job.kind, id)
    return go_to(request, _page_of(collection, job))


@router.post("/{collection}/{id}/retry")
def retry(
    context: Service, request: Request, collection: Collection, id: str, form: Posted
) -> Response:
    """If the calls are not those that the page showed, it shows the new ones and nothing starts."""
    job = jobs.get(context, _KINDS[collection], id)
    prepared, quote, refusal = quote_retry(context, id)
    shown = str(form.get("fingerprint", ""))
    is_agreed = quote is None or not quote.new_calls or shown == quote.fingerprint
    if is_agreed and not refusal:
        with suppress(Conflict):
            submitting.retry(context, job.kind, id, prepared)
    return go_to(request, _page_of(collection, job))


def _checked_dataset(context: AppContext, job: Job) -> datasets.Dataset | None:
    return checked_files.find_dataset(context, job) if job.kind == scorings.KIND else None


def _page_of(collection: Collection, job: Job) -> str:
    if collection == "study-jobs":
        return f"/ui/experiments/{job.parent_id}#studies"
    return f"/ui/{collection}/{job.id}"
