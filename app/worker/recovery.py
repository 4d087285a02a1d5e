"""Heartbeats, and the sweep that puts stranded jobs back in the queue."""

from threading import Event

from dbos import DBOS

from app.errors import SentikappaError
from app.logs import log
from app.services.runtime import Runtime
from app.store import heartbeats, jobs


def keep_watch(runtime: Runtime, worker_id: str, stopping: Event) -> None:
    beats_in_a_row = 0
    while not stopping.is_set():
        try:
            with runtime.database.write() as session:
                heartbeats.beat(session, worker_id)
            beats_in_a_row += 1
            # After an outage everyone looks silent, until each has had time to beat.
            sweep(runtime, judge_workers=beats_in_a_row > 2)
        except Exception as error:
            beats_in_a_row = 0
            cause = error.detail if isinstance(error, SentikappaError) else None
            log.warning("heartbeat failed", exc_info=not cause, extra={"facts": {"cause": cause}})
        stopping.wait(runtime.settings.heartbeat_seconds)


def sweep(runtime: Runtime, *, judge_workers: bool) -> None:
    with runtime.database.read() as session:
        unfinished = jobs.active_workflows(session)
    entries = runtime.queue.open_entries(unfinished) if unfinished else {}
    for workflow_id, job_id in unfinished.items():
        if workflow_id not in entries:
            with runtime.database.write() as session:
                if job := jobs.hand_on(session, job_id, workflow_id):
                    runtime.queue.add(session, job)
    if judge_workers:
        silence = runtime.settings.silence_seconds
        with runtime.database.write() as session:
            heartbeats.forget_silent(session, silence)
            alive = heartbeats.heard_within(session, silence)
        if dead := [worker for worker in set(entries.values()) - alive if worker]:
            log.warning("taking over from silent workers", extra={"facts": {"workers": dead}})
            DBOS.recover_workflows(dead)
