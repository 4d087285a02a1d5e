"""Quoting a job of any kind, putting it in the queue, and putting it there again."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel

from sentikappa.errors import Conflict, QueueFull
from sentikappa.pipelines.jobs import quotes
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.quotes import Quote
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import agreements
from sentikappa_service.services.schemas import key_reused, new_id
from sentikappa_service.store import artifacts, datasets, jobs
from sentikappa_service.store.database import Session
from sentikappa_service.store.tables import Job

_SHORT_SECONDS = 10


@dataclass(frozen=True)
class NewJob:
    """A request that has been planned, and is not stored yet. Each kind's `prepare` makes one."""

    kind: str
    """The `KIND` of the service module whose `perform` carries it out."""
    dataset_id: str
    plan: BaseModel
    prepared: PreparedJob
    fingerprint: str | None
    """Of the quote that the request agrees to."""
    parent_id: str | None = None
    test_dataset_id: str | None = None
    title: str | None = None
    inputs: Mapping[str, bytes] = field(default_factory=dict)
    """The job's first artifacts."""
    needs_fingerprint: bool = False
    """Whether even calls within the cap must be agreed to, because nobody would expect any."""


def quote(new: NewJob, *, uncapped: bool = False) -> Quote:
    """What the job would buy, download and take. Refuses calls other than its fingerprint's.

    `uncapped` is for a user who will see the number of calls, and agree to that in place of a cap.
    """
    if uncapped or new.fingerprint or new.needs_fingerprint:
        new.prepared.allow(agreements.NO_CAP)
    if new.fingerprint:
        quotes.hold_to(new.fingerprint, new.prepared.charges)
    return new.prepared.quote()


def submit(context: AppContext, new: NewJob, key: str | None = None) -> Job:
    """Queues the job, held to the calls of its quote. `key` is an idempotency key."""
    quoted = quote(new)
    if new.needs_fingerprint and quoted.new_calls and not new.fingerprint:
        raise Conflict(
            f"This {new.kind} needs {quoted.new_calls:,} new calls, which nobody has agreed to. "
            "Either the settings have changed since the experiment, or some of its answers are not "
            "cached.",
            "Get a quote, and send its $fingerprint.",
            code="quote_needed",
            field="fingerprint",
            calls=quoted.new_calls,
        )
    plan = new.plan.model_dump(mode="json")
    columns = {"dataset_id": new.dataset_id, "parent_id": new.parent_id, "plan": plan}
    with context.database.write() as session:
        for id in filter(None, (new.dataset_id, new.test_dataset_id)):
            datasets.get(session, id, hold=True)
        if new.parent_id is not None:
            jobs.get(session, new.parent_id, hold=True)
        id = new_id(new.kind, key)
        job, created = jobs.add(
            session, id, new.kind, queue=_queue_for(quoted), title=new.title, **columns
        )
        if created:
            _enqueue(context, session, job)
            artifacts.put(session, job.id, new.inputs)
            agreements.record(session, job.id, new.prepared.charges)
    if (job.dataset_id, job.parent_id, job.plan) != (new.dataset_id, new.parent_id, plan):
        raise key_reused()
    context.wake_worker(job.queue)
    return job


def retry(context: AppContext, kind: str, id: str, requoted: PreparedJob | None = None) -> Job:
    """Queues a stopped job again, under its old agreement, or else that to `requoted`'s calls."""
    charges = requoted.charges if requoted else {}
    with context.database.write() as session:
        status = jobs.get(session, id, kind).status
        job = jobs.reopen(session, id)
        if job is None:
            raise not_stopped(kind, status)
        agreements.record(session, id, charges)
        if any(charge.new_calls for charge in charges.values()):
            job.queue = jobs.WAITING
        _enqueue(context, session, job)
    context.wake_worker(job.queue)
    return job


def not_stopped(kind: str, status: str) -> Conflict:
    return Conflict(f"Only a failed or cancelled {kind} can be retried. Status: {status}.")


def _queue_for(quoted: Quote) -> str:
    """A job that waits on a remote service, and a short one, each have slots of their own."""
    if quoted.new_calls:
        return jobs.WAITING
    is_short = quoted.seconds <= _SHORT_SECONDS and not quoted.download_bytes
    return jobs.SHORT if is_short else jobs.LONG


def _enqueue(context: AppContext, session: Session, job: Job) -> None:
    most = context.settings.max_queued_jobs
    if jobs.count_by_status(session, "queued")["queued"] > most:
        raise QueueFull(
            f"{most:,} jobs are already waiting (SENTIKAPPA_MAX_QUEUED_JOBS).", "Try again later."
        )
    context.queue.add(session, job)
