"""Trying a stopped job again, whose cost may now differ from what was agreed to."""

from typing import NamedTuple

from sentikappa.errors import Conflict, InvalidInput, NotFound, SentikappaError
from sentikappa.pipelines.jobs import quotes
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.quotes import Quote
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import agreements, jobs, kinds, submitting
from sentikappa_service.store.tables import Job


class Retry(NamedTuple):
    """All None for a job with no remote system, which can simply run again."""

    prepared: PreparedJob | None = None
    quote: Quote | None = None
    refusal: SentikappaError | None = None
    """Why it cannot run under the present settings."""


def quote_retry(context: AppContext, job_id: str) -> Retry:
    if agreements.agreed(context, job_id) is None:
        return Retry()
    job = jobs.get(context, None, job_id)
    try:
        prepared = _prepare(context, job)
        return Retry(prepared, prepared.quote())
    except (InvalidInput, Conflict, NotFound) as error:
        return Retry(refusal=error)


def quote(context: AppContext, kind: str, id: str) -> Quote:
    """What a stopped job would take under the present settings. Refuses one that cannot run."""
    return _prepare(context, _stopped(context, kind, id)).quote()


def retry(context: AppContext, kind: str, id: str, fingerprint: str | None) -> Job:
    """Queues it again, held to the fingerprint's calls, or else to those that it started with."""
    if fingerprint is None:
        return submitting.retry(context, kind, id)
    prepared = _prepare(context, _stopped(context, kind, id))
    quotes.hold_to(fingerprint, prepared.charges)
    return submitting.retry(context, kind, id, prepared)


def _stopped(context: AppContext, kind: str, id: str) -> Job:
    job = jobs.get(context, kind, id)
    if job.status not in ("failed", "cancelled"):
        raise submitting.not_stopped(kind, job.status)
    return job


def _prepare(context: AppContext, job: Job) -> PreparedJob:
    prepared = kinds.BY_NAME[job.kind].prepare_stored(context, job)
    prepared.allow(agreements.NO_CAP)
    return prepared
