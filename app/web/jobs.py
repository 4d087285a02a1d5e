"""Cancelling, retrying and deleting any background work."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request, Response

from app.api.dependencies import Service
from app.services.datasets import datasets
from app.services.experiments import analyses, experiments
from app.services.jobs import jobs
from app.services.models import models, scorings
from app.services.schemas import Window
from app.services.shares import shares
from app.store.tables import Job
from app.web.rendering import go_to, render
from sentikappa.errors import Conflict

router = APIRouter(prefix="/ui")

_KINDS = {
    "experiments": experiments.KIND,
    "models": models.KIND,
    "scorings": scorings.KIND,
    "study-jobs": analyses.KIND,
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
        back=_page_of(collection, job),
    )


@router.post("/{collection}/{id}/delete")
def delete(context: Service, request: Request, collection: Collection, id: str) -> Response:
    job = jobs.get(context, _KINDS[collection], id)
    jobs.delete(context, job.kind, id)
    parents = {"scorings": "models", "study-jobs": "experiments"}
    if collection in parents:
        return go_to(request, f"/ui/{parents[collection]}/{job.parent_id}")
    return go_to(request, f"/ui/{collection}")


@router.post("/{collection}/{id}/{action}")
def cancel_or_retry(
    context: Service,
    request: Request,
    collection: Collection,
    id: str,
    action: Literal["cancel", "retry"],
) -> Response:
    job = jobs.get(context, _KINDS[collection], id)
    # The job may have moved on since the button was drawn. Its page then says where it stands.
    with suppress(Conflict):
        (jobs.cancel if action == "cancel" else jobs.retry)(context, job.kind, id)
    return go_to(request, _page_of(collection, job))


def _page_of(collection: Collection, job: Job) -> str:
    if collection == "study-jobs":
        return f"/ui/experiments/{job.parent_id}#studies"
    return f"/ui/{collection}/{job.id}"
