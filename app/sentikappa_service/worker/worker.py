"""Takes jobs from the queue and sees each through its compute process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from uuid import uuid4

from dbos import DBOS, DBOSPortableJSONSerializer

from sentikappa.errors import Unavailable
from sentikappa_service import logs
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import runner
from sentikappa_service.store import heartbeats, jobs, queue, work_claims
from sentikappa_service.store.lock import exclusive_lock
from sentikappa_service.worker import compute, recovery

_TRIES = 2
_SECONDS_BETWEEN_CHECKS = 0.25
_SECONDS_TO_STOP = 1.5
"""In these, a job stores the texts that it has read and the paid answers that are on their way."""


@contextmanager
def working(context: AppContext) -> Iterator[None]:
    """Works in the background for the length of the block, then hands unfinished jobs back."""
    # The one worker of a SQLite file keeps its name, so that a restart resumes its jobs at once.
    worker_id = "local" if context.database.is_sqlite else uuid4().hex
    stopping = Event()
    watch = Thread(target=recovery.keep_watch, args=(context, worker_id, stopping), daemon=True)
    with exclusive_lock("worker", context.database):
        compute.wait_until_warm()
        with context.database.write() as session:
            heartbeats.beat(session, worker_id)
            if context.database.is_sqlite:  # No other worker can hold any.
                work_claims.release_all(session)
        _launch(context, worker_id, stopping)
        watch.start()
        logs.log.info("worker started", extra={"facts": {"worker": worker_id}})
        try:
            yield
        finally:
            stopping.set()
            DBOS.destroy(workflow_completion_timeout_sec=5)
            with suppress(Unavailable):
                recovery.sweep(context, judge_workers=False)
                with context.database.write() as session:
                    heartbeats.leave(session, worker_id)
            logs.log.info("worker stopped", extra={"facts": {"worker": worker_id}})


def _launch(context: AppContext, worker_id: str, stopping: Event) -> None:
    computing, waiting = context.settings.jobs_at_once, context.settings.waiting_jobs_at_once
    slots = {jobs.LONG: computing, jobs.SHORT: computing, jobs.WAITING: waiting, jobs.HELPING: 1}
    running: list[str] = []
    DBOS(
        config={
            "name": queue.APPLICATION,
            "system_database_url": context.queue.url,
            "application_version": queue.VERSION,
            "executor_id": worker_id,
            "serializer": DBOSPortableJSONSerializer(),
            "run_migrations": False,
            "sys_db_pool_size": context.settings.jobs_at_once + 3,
            "use_listen_notify": False,
            "log_level": "ERROR",
        }
    )

    @DBOS.step(name="supervise")
    def step(job_id: str, workflow_id: str) -> None:
        logs.job_id.set(job_id)
        running.append(job_id)
        try:
            with suppress(Unavailable):
                _supervise(context, job_id, workflow_id, stopping, running)
        finally:
            running.remove(job_id)

    @DBOS.workflow(name=queue.WORKFLOW, max_recovery_attempts=5)
    def workflow(job_id: str, workflow_id: str) -> None:
        step(job_id, workflow_id)

    DBOS.launch()
    for name, count in slots.items():
        DBOS.register_queue(name, worker_concurrency=count, polling_interval_sec=0.1)
    context.wake_worker = DBOS.wake_queue


def _supervise(
    context: AppContext, job_id: str, workflow_id: str, stopping: Event, running: list[str]
) -> None:
    """`running` are this worker's jobs. Returning early is safe: a sweep hands the job on."""
    for tries in range(1, _TRIES + 1):
        if stopping.is_set() or not (lease := runner.take(context, job_id, workflow_id)):
            return
        # A job needs no helper on the cores that it has already. Keeping the slot leaves the job's
        # other helpers to the other workers.
        while lease.helps in running:
            if stopping.wait(_SECONDS_BETWEEN_CHECKS) or not runner.still_held(context, lease):
                return
        logs.log.info("helper started" if lease.helps else "job started")
        process = compute.start(context.settings, *lease)
        try:
            while process.exitcode is None:
                if stopping.is_set():
                    logs.log.info("job handed back")
                    return
                if not runner.still_held(context, lease):
                    logs.log.info("job no longer held: it ended, or was cancelled or moved")
                    return
                process.join(_SECONDS_BETWEEN_CHECKS)
        finally:
            process.terminate()
            process.join(_SECONDS_TO_STOP)
            process.kill()
            process.join()
        if process.exitcode == 0:
            return
        if tries == _TRIES:
            cause = (
                f"The job's process died {_TRIES} times (exit code {process.exitcode}). It may "
                "have run out of memory."
            )
            runner.fail(context, lease, runner.out_of_memory(cause))
