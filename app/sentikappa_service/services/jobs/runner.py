"""A job's life in a worker: taking it, doing it, and writing its one result."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event

from sentikappa.billing.charges import Trouble
from sentikappa.core.progress import Progress
from sentikappa.errors import SentikappaError, Unavailable
from sentikappa_service.logs import log
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import helpers, kinds
from sentikappa_service.services.jobs.jobs import TROUBLE_MARK
from sentikappa_service.services.jobs.team import JobTeam
from sentikappa_service.store import artifacts, jobs
from sentikappa_service.store.caches import StoredBudget
from sentikappa_service.store.jobs import Lease as Lease

_MOST_STARTS = 20
_SECONDS_BETWEEN_REPORTS = 0.2


class _LeaseLost(Exception):
    pass


def take(context: AppContext, job_id: str, workflow_id: str) -> Lease | None:
    """None if the job has ended or has a newer entry in the queue."""
    with context.database.write() as session:
        job = jobs.start(session, job_id, workflow_id)
        if job is None or job.lease is None:
            return None
        lease = Lease(job.id, job.lease, job.parent_id if job.kind == jobs.HELPER else None)
        if job.starts > _MOST_STARTS:
            cause = f"The job was interrupted {_MOST_STARTS} times."
            jobs.fail(session, lease, SentikappaError(cause, "Retry it.", code="interrupted"))
            return None
        return lease


def still_held(context: AppContext, lease: Lease) -> bool:
    """Without a database to ask, the work goes on."""
    with suppress(Unavailable), context.database.read() as session:
        return jobs.holds(session, lease)
    return True


def perform(context: AppContext, lease: Lease, stopping: Event | None = None) -> None:
    """If the database is lost or `stopping` is set, the job is left for a sweep to hand on."""
    with suppress(Unavailable):
        try:
            _perform(context, lease, stopping or Event())
        except _LeaseLost:
            return
        except Unavailable:
            raise
        except SentikappaError as error:
            fail(context, lease, error)
        except MemoryError:
            fail(context, lease, out_of_memory("The job ran out of memory."))
        except Exception as error:
            log.exception("job raised")
            cause = f"An internal error ({type(error).__name__}). The worker's log has its trace."
            fail(context, lease, SentikappaError(cause, code="internal_error"))


def out_of_memory(cause: str) -> SentikappaError:
    return SentikappaError(cause, "Use fewer rows or a larger machine.", code="out_of_memory")


def fail(context: AppContext, lease: Lease, error: SentikappaError) -> None:
    with context.database.write() as session:
        if jobs.fail(session, lease, error):
            log.warning("job failed")


def _perform(context: AppContext, lease: Lease, stopping: Event) -> None:
    with context.database.read() as session:
        job = jobs.get(session, lease.job_id)
    reporter = _Reporter(context, lease, stopping)
    context.budget = StoredBudget(context.database, job.id)
    context.watch_calls = reporter.watch_calls
    context.team = JobTeam(context, job, lease)
    perform = helpers.perform if lease.helps else kinds.BY_NAME[job.kind].perform
    made = perform(context, job, Progress(reporter.report))
    with context.database.write() as session:
        if jobs.succeed(session, lease):
            artifacts.put(session, job.id, made)
            log.info("job succeeded", extra={"facts": {"kind": job.kind}})


@dataclass
class _Reporter:
    """Writes a job's progress to its row, and stops the job once that is no longer its own."""

    context: AppContext
    lease: Lease
    stopping: Event
    _fraction: float = 0
    _stage: str = "starting"
    _trouble: str = ""
    _noted: str = ""
    _written: float = 0
    _due: float = 0

    def report(self, fraction: float, stage: str) -> None:
        if self.stopping.is_set():
            raise _LeaseLost
        self._fraction, self._stage, stage = fraction, stage, stage + self._trouble
        if stage == self._noted and (time.monotonic() < self._due or fraction == self._written):
            return
        with suppress(Unavailable), self.context.database.write() as session:
            if jobs.note_progress(session, self.lease, fraction, stage) is None:
                raise _LeaseLost
        self._due, self._noted = time.monotonic() + _SECONDS_BETWEEN_REPORTS, stage
        self._written = fraction

    @contextmanager
    def watch_calls(self) -> Iterator[Callable[[Trouble | None], None]]:
        def tell(trouble: Trouble | None) -> None:
            told = f"{TROUBLE_MARK}{trouble.message} Trying again." if trouble else ""
            if told != self._trouble:
                self._trouble = told
                self.report(self._fraction, self._stage)

        yield tell
