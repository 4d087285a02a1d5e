"""What trying a stopped job again would cost now, which may differ from what was agreed to."""

from typing import NamedTuple

from sentikappa.errors import Conflict, InvalidInput, NotFound, SentikappaError
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.quotes import Quote
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import agreements, jobs, kinds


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
        prepared = kinds.BY_NAME[job.kind].prepare_stored(context, job)
        prepared.allow(agreements.NO_CAP)
        return Retry(prepared, prepared.quote())
    except (InvalidInput, Conflict, NotFound) as error:
        return Retry(refusal=error)
