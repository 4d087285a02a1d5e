"""What all background work shares: following, cancelling and deleting it."""

from datetime import datetime
from typing import Any

from pydantic import Field

from sentikappa.core.results import Document
from sentikappa.errors import Conflict, NotFound
from sentikappa.schemas import Name, Request
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.schemas import Window
from sentikappa_service.store import artifacts, jobs
from sentikappa_service.store.tables import ACTIVE, Job, Status

TROUBLE_MARK = "\n"
"""In a stored stage, it sets the stage's name apart from its trouble."""


class JobProgress(Document):
    fraction: float
    stage: str = Field(description="What it is doing, followed by any `trouble`.")
    trouble: str | None = Field(None, description="Why a remote service is not answering.")


class Failure(Document):
    code: str = Field(description="A lasting name for the fault, for programs.")
    cause: str
    advice: str = Field(description="It names request fields as `$field`.")
    field: str | None


class JobState(Document):
    id: str
    dataset_id: str
    status: Status
    progress: JobProgress
    error: str | None = Field(description="Why it failed.")
    failure: Failure | None = Field(None, description="The same in parts, where they were kept.")
    created_at: datetime
    finished_at: datetime | None

    @property
    def active(self) -> bool:
        return self.status in ACTIVE


class Titled(Document):
    title: str | None = Field(None, description="What you call it.")


class Titling(Request):
    title: Name | None = Field(None, description="What to call it, so that you can tell it apart.")


def state(job: Job) -> dict[str, Any]:
    """The fields of `JobState`."""
    progress = JobProgress(
        fraction=round(job.fraction, 4),
        stage=job.stage.replace(TROUBLE_MARK, ": "),
        trouble=job.stage.partition(TROUBLE_MARK)[2] or None,
    )
    fields = (name for name in JobState.model_fields if name != "progress")
    return {"progress": progress, **{name: getattr(job, name) for name in fields}}


def get(context: AppContext, kind: str | None, id: str) -> Job:
    with context.database.read() as session:
        return jobs.get(session, id, kind)


def exists(context: AppContext, id: str) -> bool:
    try:
        get(context, None, id)
    except NotFound:
        return False
    return True


def is_active(context: AppContext, id: str) -> bool:
    """The cheapest question about a job, for those who ask it often."""
    return jobs.is_active(context.database, id)


def succeeded(context: AppContext, kind: str, id: str) -> Job:
    job = get(context, kind, id)
    if job.status in ACTIVE:
        advice = "Follow it with $wait, then ask again."
        raise Conflict(f"The {kind} is still {job.status}.", advice, code="job_unfinished")
    if job.status != "succeeded":
        cause = f"failed: {job.error}" if job.error else "was cancelled."
        advice = "It has no results until it is retried."
        raise Conflict(f"The {kind} {cause}", advice, code="job_without_results")
    return job


def artifact(context: AppContext, job_id: str, name: str) -> bytes:
    with context.database.read() as session:
        return artifacts.get(session, job_id, name)


def newest(
    context: AppContext, kind: str, window: Window, **equal: str | None
) -> tuple[list[Job], int]:
    with context.database.read() as session:
        return jobs.newest(session, kind, window.page_size, window.offset, **equal)


def cancel(context: AppContext, kind: str, id: str) -> Job:
    with context.database.write() as session:
        job = jobs.cancel(session, jobs.get(session, id, kind).id) or jobs.get(session, id, kind)
    if job.status != "cancelled":
        raise Conflict(f"The {kind} has already {job.status}, so there is nothing to cancel.")
    return job


def set_title(context: AppContext, kind: str, id: str, titling: Titling) -> Job:
    with context.database.write() as session:
        job = jobs.get(session, id, kind, hold=True)
        job.title = titling.title
    return job


def delete(context: AppContext, kind: str, id: str) -> None:
    context.database.delete(lambda session: jobs.delete(session, id, kind))
