"""What all background work shares: submitting, following, cancelling, retrying and deleting it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from app.core.results import Document
from app.errors import Conflict, QueueFull
from app.services.contract import Window, key_reused, new_id
from app.services.runtime import Runtime
from app.store import artifacts, datasets, jobs
from app.store.database import Session
from app.store.tables import ACTIVE, Job, Status


class JobProgress(Document):
    fraction: float
    stage: str


class JobState(Document):
    id: str
    dataset_id: str
    status: Status
    progress: JobProgress
    error: str | None = Field(description="Why it failed.")
    created_at: datetime
    finished_at: datetime | None

    @property
    def active(self) -> bool:
        return self.status in ACTIVE


def state(job: Job) -> dict[str, Any]:
    """The fields of `JobState`."""
    progress = JobProgress(fraction=round(job.fraction, 4), stage=job.stage)
    fields = (name for name in JobState.model_fields if name != "progress")
    return {"progress": progress, **{name: getattr(job, name) for name in fields}}


def submit(
    runtime: Runtime,
    kind: str,
    dataset_id: str,
    plan: BaseModel,
    key: str | None,
    *,
    parent_id: str | None = None,
    inputs: Mapping[str, bytes] | None = None,
) -> Job:
    """`inputs` become the job's first artifacts."""
    planned = plan.model_dump(mode="json")
    with runtime.database.write() as session:
        datasets.get(session, dataset_id, hold=True)
        if parent_id is not None:
            jobs.get(session, parent_id, hold=True)
        job, created = jobs.add(session, new_id(kind, key), kind, dataset_id, parent_id, planned)
        if created:
            _enqueue(runtime, session, job)
            artifacts.put(session, job.id, inputs or {})
    if (job.dataset_id, job.parent_id, job.plan) != (dataset_id, parent_id, planned):
        raise key_reused()
    runtime.wake_worker()
    return job


def get(runtime: Runtime, kind: str, id: str) -> Job:
    with runtime.database.read() as session:
        return jobs.get(session, id, kind)


def succeeded(runtime: Runtime, kind: str, id: str) -> Job:
    job = get(runtime, kind, id)
    if job.status in ACTIVE:
        raise Conflict(f"The {kind} is still {job.status}. Follow it with `wait`, then ask again.")
    if job.status != "succeeded":
        cause = f"failed: {job.error}" if job.error else "was cancelled."
        raise Conflict(f"The {kind} {cause} It has no results until it is retried.")
    return job


def artifact(runtime: Runtime, job_id: str, name: str) -> bytes:
    with runtime.database.read() as session:
        return artifacts.get(session, job_id, name)


def newest(
    runtime: Runtime, kind: str, window: Window, **equal: str | None
) -> tuple[list[Job], int]:
    with runtime.database.read() as session:
        return jobs.newest(session, kind, window.limit, window.offset, **equal)


def cancel(runtime: Runtime, kind: str, id: str) -> Job:
    with runtime.database.write() as session:
        job = jobs.cancel(session, jobs.get(session, id, kind).id) or jobs.get(session, id, kind)
    if job.status != "cancelled":
        raise Conflict(f"The {kind} has already {job.status}, so there is nothing to cancel.")
    return job


def retry(runtime: Runtime, kind: str, id: str) -> Job:
    with runtime.database.write() as session:
        status = jobs.get(session, id, kind).status
        job = jobs.reopen(session, id)
        if job is None:
            raise Conflict(f"Only a failed or cancelled {kind} can be retried. Status: {status}.")
        _enqueue(runtime, session, job)
    runtime.wake_worker()
    return job


def delete(runtime: Runtime, kind: str, id: str) -> None:
    with runtime.database.write() as session:
        jobs.delete(session, id, kind)
    runtime.database.forget_deleted()


def _enqueue(runtime: Runtime, session: Session, job: Job) -> None:
    most = runtime.settings.max_queued_jobs
    if jobs.count_by_status(session, "queued")["queued"] > most:
        raise QueueFull(
            f"{most:,} jobs are already waiting (SENTIKAPPA_MAX_QUEUED_JOBS). Try again later."
        )
    runtime.queue.add(session, job)
