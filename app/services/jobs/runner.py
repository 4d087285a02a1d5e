"""A job's life in a worker: taking it, doing it, and writing its one result."""

import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pkgutil import walk_packages

from app import services
from app.logs import log
from app.services.context import AppContext
from app.store import artifacts, jobs
from app.store.jobs import Lease as Lease
from app.store.tables import Job
from sentikappa.core.progress import Progress
from sentikappa.errors import SentikappaError, Unavailable

_MODULES = [import_module(x.name) for x in walk_packages(services.__path__, "app.services.")]
PERFORMERS: dict[str, Callable[[AppContext, Job, Progress], dict[str, bytes]]] = {
    module.KIND: module.perform for module in _MODULES if {"KIND", "perform"} <= vars(module).keys()
}
"""A kind of job is a service module with a `KIND` and a `perform`, which gives the artifacts to
store and may be run more than once."""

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
        lease = Lease(job.id, job.lease)
        if job.starts > _MOST_STARTS:
            jobs.fail(session, lease, f"The job was interrupted {_MOST_STARTS} times. Retry it.")
            return None
        return lease


def still_held(context: AppContext, lease: Lease) -> bool:
    """Without a database to ask, the work goes on."""
    with suppress(Unavailable), context.database.read() as session:
        return jobs.holds(session, lease)
    return True


def perform(context: AppContext, lease: Lease) -> None:
    """If the database is lost, the job is left as it is, for a sweep to hand on."""
    with suppress(Unavailable):
        try:
            _perform(context, lease)
        except _LeaseLost:
            return
        except Unavailable:
            raise
        except SentikappaError as error:
            fail(context, lease, error.detail)
        except MemoryError:
            fail(context, lease, "The job ran out of memory. Use fewer rows or a larger machine.")
        except Exception as error:
            log.exception("job raised")
            name = type(error).__name__
            fail(context, lease, f"An internal error ({name}). The worker's log has its trace.")


def fail(context: AppContext, lease: Lease, error: str) -> None:
    with context.database.write() as session:
        if jobs.fail(session, lease, error):
            log.warning("job failed")


def _perform(context: AppContext, lease: Lease) -> None:
    with context.database.read() as session:
        job = jobs.get(session, lease.job_id)
    made = PERFORMERS[job.kind](context, job, Progress(_reporter(context, lease)))
    with context.database.write() as session:
        if jobs.succeed(session, lease):
            artifacts.put(session, job.id, made)
            log.info("job succeeded", extra={"facts": {"kind": job.kind}})


def _reporter(context: AppContext, lease: Lease) -> Callable[[float, str], None]:
    due, noted = 0.0, ""

    def report(fraction: float, stage: str) -> None:
        nonlocal due, noted
        if stage == noted and time.monotonic() < due:
            return
        with suppress(Unavailable), context.database.write() as session:
            if jobs.note_progress(session, lease, fraction, stage) is None:
                raise _LeaseLost
        due, noted = time.monotonic() + _SECONDS_BETWEEN_REPORTS, stage

    return report
