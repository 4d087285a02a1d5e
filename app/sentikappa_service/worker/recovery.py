"""Heartbeats, and the sweep that puts stranded jobs back in the queue."""

from threading import Event

from dbos import DBOS

from sentikappa.errors import SentikappaError
from sentikappa_service.logs import log
from sentikappa_service.services.context import AppContext
from sentikappa_service.store import heartbeats, jobs, work_claims


def keep_watch(context: AppContext, worker_id: str, stopping: Event) -> None:
    beats_in_a_row = 0
    while not stopping.is_set():
        try:
            with context.database.write() as session:
                heartbeats.beat(session, worker_id)
            beats_in_a_row += 1
            # After an outage everyone looks silent, until each has had time to beat.
            sweep(context, judge_workers=beats_in_a_row > 2)
        except Exception as error:
            beats_in_a_row = 0
            cause = error.detail if isinstance(error, SentikappaError) else None
            log.warning("heartbeat failed", exc_info=not cause, extra={"facts": {"cause": cause}})
        stopping.wait(context.settings.heartbeat_seconds)


def sweep(context: AppContext, *, judge_workers: bool) -> None:
    # In this order, the lease of a job that has just been taken over is never taken for lost.
    with context.database.read() as session:
        unfinished = jobs.unfinished(session)
    workflow_ids = [workflow_id for _, workflow_id, _ in unfinished]
    entries = context.queue.open_entries(workflow_ids) if unfinished else {}
    for job_id, workflow_id, _ in unfinished:
        if workflow_id not in entries:
            with context.database.write() as session:
                if job := jobs.requeue(session, job_id, workflow_id):
                    context.queue.add(session, job)
    dead: list[str] = []
    with context.database.write() as session:
        if judge_workers:
            silence = context.settings.silence_seconds
            heartbeats.forget_silent(session, silence)
            alive = heartbeats.heard_within(session, silence)
            dead = [worker for worker in set(entries.values()) - alive if worker]
        # Others may wait for these claims in the very slots that their jobs need to start again.
        lost = [lease for _, entry, lease in unfinished if lease and entries.get(entry) in dead]
        work_claims.release_lapsed(session, lost)
    if dead:
        log.warning("taking over from silent workers", extra={"facts": {"workers": dead}})
        DBOS.recover_workflows(dead)
