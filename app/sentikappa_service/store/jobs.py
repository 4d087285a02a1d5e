"""Jobs and their changes of status. Each change is one guarded UPDATE, so races have one winner."""

from typing import Any, NamedTuple
from uuid import uuid4

import sqlalchemy as sa
from sqlalchemy.orm import Session

from sentikappa.errors import NotFound, SentikappaError
from sentikappa_service.store.database import Database, upsert
from sentikappa_service.store.paging import page
from sentikappa_service.store.tables import ACTIVE, CallBudget, Job, Status, now

LONG, SHORT, WAITING = "jobs", "short jobs", "waiting jobs"
"""Each queue has slots of its own in every worker, so that none holds up another."""

_STATUS = sa.select(Job.status).filter_by(id=sa.bindparam("id"))
_SUCCESSFUL_RUN = sa.select(Job.workflow_id).filter_by(id=sa.bindparam("id"), status="succeeded")


class Lease(NamedTuple):
    """The right to work on a job. It lapses when the job is cancelled, deleted or handed on."""

    job_id: str
    token: str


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
    query = sa.select(Job.status, sa.func.count()).where(Job.status.in_(statuses))
    found = dict(session.execute(query.group_by(Job.status)).all())
    return {status: found.get(status, 0) for status in statuses}


def active_workflows(session: Session) -> dict[str, str]:
    """The ids of unfinished jobs, by their queue entries."""
    query = sa.select(Job.workflow_id, Job.id).where(Job.status.in_(ACTIVE))
    return dict(session.execute(query.order_by(Job.created_at)).all())


def cancel(session: Session, id: str) -> Job | None:
    return _change(session, id, Job.status.in_(ACTIVE), **_ended("cancelled"))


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


def note_progress(session: Session, lease: Lease, fraction: float, stage: str) -> Job | None:
    return _change(session, lease.job_id, Job.lease == lease.token, fraction=fraction, stage=stage)


def succeed(session: Session, lease: Lease) -> Job | None:
    held = Job.lease == lease.token
    return _change(session, lease.job_id, held, fraction=1, **_ended("succeeded"))


def fail(session: Session, lease: Lease, error: SentikappaError) -> Job | None:
    failure = {name: getattr(error, name) for name in ("code", "advice", "field")}
    failure["cause"] = _storable(error.describe(advice=""))
    held, ended = Job.lease == lease.token, _ended("failed")
    return _change(
        session, lease.job_id, held, error=_storable(error.detail), failure=failure, **ended
    )


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


def _current(workflow_id: str) -> sa.ColumnElement[bool]:
    return Job.status.in_(ACTIVE) & (Job.workflow_id == workflow_id)


def _waiting() -> dict[str, Any]:
    blank = {"fraction": 0, "lease": None, "error": None, "failure": None, "finished_at": None}
    return {"status": "queued", "stage": "queued", "workflow_id": uuid4().hex, **blank}


def _ended(status: Status) -> dict[str, Any]:
    return {"status": status, "stage": status, "lease": None, "finished_at": now()}


def _change(session: Session, id: str, guard: sa.ColumnElement[bool], **values: Any) -> Job | None:
    """The changed job, or None if the guard did not hold."""
    update = sa.update(Job).where(Job.id == id, guard).values(values).returning(Job)
    return session.scalar(update, execution_options={"populate_existing": True})
