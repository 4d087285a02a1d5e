"""The state of the queue and its workers."""

from typing import NamedTuple, get_args

from app.services.runtime import Runtime
from app.store import heartbeats, jobs
from app.store.tables import Status


class Load(NamedTuple):
    jobs: dict[Status, int]
    workers: int


def load(runtime: Runtime) -> Load:
    with runtime.database.read() as session:
        alive = heartbeats.heard_within(session, runtime.settings.silence_seconds)
        return Load(jobs.count_by_status(session, *get_args(Status)), len(alive))
