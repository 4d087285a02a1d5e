"""Jobs and their changes of status. Each change is one guarded UPDATE, so races have one winner."""

from typing import Any, NamedTuple
from uuid import uuid4

import sqlalchemy as sa
from sqlalchemy.orm import Session

from sentikappa.errors import NotFound, SentikappaError
from sentikappa_service.store import artifacts
from sentikappa_service.store.database import Database, upsert
from sentikappa_service.store.paging import page
from sentikappa_service.store.tables import ACTIVE, CallBudget, Job, Status, now

LONG, SHORT, WAITING, HELPING = "jobs", "short jobs", "waiting jobs", "helpers"
"""Each queue has slots of its own in every worker, so that none holds up another."""
HELPER = "helper"
"""The kind of job that does parts of its parent's work. Users never see one."""
HELPERS_INPUTS = "for helpers/"
"""How the names begin of the artifacts that a job stores for its helpers."""

_STATUS = sa.select(Job.status).filter_by(id=sa.bindparam("id"))
_SUCCESSFUL_RUN = sa.select(Job.workflow_id).filter_by(id=sa.bindparam("id"), status="succeeded")


class Lease(NamedTuple):
    """The right to work on a job. It lapses when the job is cancelled, deleted or handed on."""

    job_id: str
    token: str
    helps: str | None = None
    """For a helper, the job that it works for."""


def add(session: Session, id: str, kind: str, **columns: Any) -> tuple[Job, bool]:
    """The job with that id, and whether it is new."""
    insert = upsert(session, Job).values(id=id, kind=kind, **columns, **_waiting())
    created = session.scalar(insert.on_conflict_do_nothing().returning(Job.id))
    return get(session, id, kind), created is not None


def get(session: Session, id: str, kind: str | None = None, *, hold: bool = False) -> Job:
    """`hold` keeps the job from being deleted until the transaction ends."""
    lock = {"read": True, "key_share": True} if hold else None
    job = None
    if id.isalnum():
        job = session.get(Job, id, with_for_update=lock, populate_existing=True)
    if job is None or kind not in (None, job.kind):
        raise NotFound(f"No {kind or 'job'} has this id.")
    return job


def is_active(database: Database, id: str) -> bool:
    return id.isalnum() and database.scalar(_STATUS, id=id) in ACTIVE


def successful_run(database: Database, id: str) -> str | None:
    """What tells a job that has succeeded from any other that had, or will have, its id."""
    return database.scalar(_SUCCESSFUL_RUN, id=id) if id.isalnum() else None


def newest(
    session: Session, kind: str, limit: int, offset: int, **equal: str | None
) -> tuple[list[Job], int]:
    """Filters that are None are not applied."""
    filters = {name: value for name, value in equal.items() if value is not None}
    query = sa.select(Job).filter_by(kind=kind, **filters).order_by(Job.created_at.desc(), Job.id)
    return page(session, query, limit, offset)


def delete(session: Session, id: str, kind: str) -> None:
    session.execute(sa.delete(Job).where(Job.id == get(session, id, kind).id))


def count_by_status(session: Session, *statuses: Status) -> dict[Status, int]:
    query = sa.select(Job.status, sa.func.count()).where(
        Job.status.in_(statuses), Job.kind != HELPER
    )
    found = dict(session.execute(query.group_by(Job.status)).all())
    return {status: found.get(status, 0) for status in statuses}


def unfinished(session: Session) -> list[tuple[str, str, str | None]]:
    """Each unfinished job's id, queue entry and lease."""
    query = sa.select(Job.id, Job.workflow_id, Job.lease).where(Job.status.in_(ACTIVE))
    return list(session.execute(query.order_by(Job.created_at)).tuples())


def helpers_of(session: Session, id: str) -> list[Job]:
    return list(session.scalars(sa.select(Job).filter_by(parent_id=id, kind=HELPER)))


def dismiss_helpers(session: Session, id: str) -> None:
    """Deletes them, which ends their leases and voids their entries in the queue."""
    session.execute(sa.delete(Job).filter_by(parent_id=id, kind=HELPER))
    artifacts.delete(session, id, HELPERS_INPUTS)


def cancel(session: Session, id: str) -> Job | None:
    return _end(session, id, Job.status.in_(ACTIVE), "cancelled")


def reopen(session: Session, id: str) -> Job | None:
    """Asking again agrees again to the calls that are still missing, so the budget starts anew."""
    job = _change(session, id, Job.status.in_(("failed", "cancelled")), starts=0, **_waiting())
    if job is not None:
        session.execute(sa.delete(CallBudget).filter_by(job_id=id))
    return job


def requeue(session: Session, id: str, workflow_id: str) -> Job | None:
    return _change(session, id, _current(workflow_id), **_waiting())


def start(session: Session, id: str, workflow_id: str) -> Job | None:
    """Takes the lease, also from a worker that still believes it holds it."""
    return _change(
        session,
        id,
        _current(workflow_id),
        status="running",
        stage="starting",
        fraction=0,
        lease=uuid4().hex,
        starts=Job.starts + 1,
    )


def holds(session: Session, lease: Lease) -> bool:
    return session.scalar(sa.select(Job.lease).where(Job.id == lease.job_id)) == lease.token


def lock_if_held(session: Session, lease: Lease) -> bool:
    """Whether the lease holds. If so, it does until the transaction ends."""
    held = sa.select(Job.id).filter_by(id=lease.job_id, lease=lease.token)
    return session.scalar(held.with_for_update(read=True)) is not None


def note_progress(session: Session, lease: Lease, fraction: float, stage: str) -> Job | None:
    return _change(session, lease.job_id, Job.lease == lease.token, fraction=fraction, stage=stage)


def succeed(session: Session, lease: Lease) -> Job | None:
    held = Job.lease == lease.token
    return _end(session, lease.job_id, held, "succeeded", fraction=1)


def fail(session: Session, lease: Lease, error: SentikappaError) -> Job | None:
    failure = {name: getattr(error, name) for name in ("code", "advice", "field")}
    failure["cause"] = _storable(error.describe(advice=""))
    held = Job.lease == lease.token
    return _end(
        session, lease.job_id, held, "failed", error=_storable(error.detail), failure=failure
    )


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


def _current(workflow_id: str) -> sa.ColumnElement[bool]:
    return Job.status.in_(ACTIVE) & (Job.workflow_id == workflow_id)


def _waiting() -> dict[str, Any]:
    blank = {"fraction": 0, "lease": None, "error": None, "failure": None, "finished_at": None}
    return {"status": "queued", "stage": "queued", "workflow_id": uuid4().hex, **blank}


def _end(
    session: Session, id: str, guard: sa.ColumnElement[bool], status: Status, **values: Any
) -> Job | None:
    job = _change(
        session, id, guard, status=status, stage=status, lease=None, finished_at=now(), **values
    )
    if job is not None:
        dismiss_helpers(session, id)
    return job


def _change(session: Session, id: str, guard: sa.ColumnElement[bool], **values: Any) -> Job | None:
    """The changed job, or None if the guard did not hold."""
    update = sa.update(Job).where(Job.id == id, guard).values(values).returning(Job)
    return session.scalar(update, execution_options={"populate_existing": True})
