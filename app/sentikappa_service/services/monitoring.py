"""The state of the queue and its workers."""

from typing import NamedTuple, get_args

from sentikappa_service.services.context import AppContext
from sentikappa_service.store import heartbeats, jobs
from sentikappa_service.store.tables import Status


class Load(NamedTuple):
    jobs: dict[Status, int]
    workers: int


def load(context: AppContext) -> Load:
    with context.database.read() as session:
        alive = heartbeats.heard_within(session, context.settings.silence_seconds)
        return Load(jobs.count_by_status(session, *get_args(Status)), len(alive))
