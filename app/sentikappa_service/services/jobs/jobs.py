"""What all background work shares: submitting, following, cancelling, retrying and deleting it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from sentikappa.billing.charges import Charge
from sentikappa.core.results import Document
from sentikappa.errors import Conflict, QueueFull
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs.paid_calls import agreement_to
from sentikappa_service.services.schemas import Window, key_reused, new_id
from sentikappa_service.store import artifacts, datasets, jobs
from sentikappa_service.store.database import Session
from sentikappa_service.store.tables import ACTIVE, Job, Status

TROUBLE_MARK = "\n"
"""In a stored stage, it sets the stage's name apart from its trouble."""

_SHORT_SECONDS = 10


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


def state(job: Job) -> dict[str, Any]:
    """The fields of `JobState`."""
    progress = JobProgress(
        fraction=round(job.fraction, 4),
        stage=job.stage.replace(TROUBLE_MARK, ": "),
        trouble=job.stage.partition(TROUBLE_MARK)[2] or None,
    )
    fields = (name for name in JobState.model_fields if name != "progress")
    return {"progress": progress, **{name: getattr(job, name) for name in fields}}


def submit(
    context: AppContext,
    kind: str,
    dataset_id: str,
    plan: BaseModel,
    key: str | None,
    *,
    parent_id: str | None = None,
    test_dataset_id: str | None = None,
    inputs: Mapping[str, bytes] | None = None,
    charges: Mapping[str, Charge],
    seconds: float | None = None,
) -> Job:
    """Queues a job, which `perform` of the service module whose `KIND` is `kind` carries out.

    Args:
        key: An idempotency key.
        inputs: The job's first artifacts.
        charges: What it may buy, by system. A job with new calls waits in a queue of its own.
        seconds: Roughly how long it computes. A short job passes those that are not known to be.
    """
    planned = plan.model_dump(mode="json")
    columns = {"dataset_id": dataset_id, "parent_id": parent_id, "plan": planned}
    if any(charge.new_calls for charge in charges.values()):
        queue = jobs.WAITING
    else:
        queue = jobs.SHORT if seconds is not None and seconds <= _SHORT_SECONDS else jobs.LONG
    with context.database.write() as session:
        for id in filter(None, (dataset_id, test_dataset_id)):
            datasets.get(session, id, hold=True)
        if parent_id is not None:
            jobs.get(session, parent_id, hold=True)
        job, created = jobs.add(session, new_id(kind, key), kind, queue=queue, **columns)
        if created:
            _enqueue(context, session, job)
            artifacts.put(session, job.id, agreement_to(charges) | dict(inputs or {}))
    if (job.dataset_id, job.parent_id, job.plan) != (dataset_id, parent_id, planned):
        raise key_reused()
    context.wake_worker(job.queue)
    return job


def get(context: AppContext, kind: str, id: str) -> Job:
    with context.database.read() as session:
        return jobs.get(session, id, kind)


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
        return jobs.newest(session, kind, window.limit, window.offset, **equal)


def cancel(context: AppContext, kind: str, id: str) -> Job:
    with context.database.write() as session:
        job = jobs.cancel(session, jobs.get(session, id, kind).id) or jobs.get(session, id, kind)
    if job.status != "cancelled":
        raise Conflict(f"The {kind} has already {job.status}, so there is nothing to cancel.")
    return job


def retry(context: AppContext, kind: str, id: str) -> Job:
    with context.database.write() as session:
        status = jobs.get(session, id, kind).status
        job = jobs.reopen(session, id)
        if job is None:
            raise Conflict(f"Only a failed or cancelled {kind} can be retried. Status: {status}.")
        _enqueue(context, session, job)
    context.wake_worker(job.queue)
    return job


def delete(context: AppContext, kind: str, id: str) -> None:
    context.database.delete(lambda session: jobs.delete(session, id, kind))


def _enqueue(context: AppContext, session: Session, job: Job) -> None:
    most = context.settings.max_queued_jobs
    if jobs.count_by_status(session, "queued")["queued"] > most:
        raise QueueFull(
            f"{most:,} jobs are already waiting (SENTIKAPPA_MAX_QUEUED_JOBS).", "Try again later."
        )
    context.queue.add(session, job)
