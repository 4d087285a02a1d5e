"""Who is working on which item just now, so that no two processes do the same."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session

from sentikappa_service.store.database import clock, upsert
from sentikappa_service.store.tables import ACTIVE, Job, WorkClaim

_MOST_SECONDS = 900
"""After this long, a process that hangs holds up nobody."""


def take(session: Session, keys: Sequence[str], lease: str) -> set[str]:
    """Claims those of the keys that are free, and gives them."""
    now = session.scalar(sa.select(clock(session)))
    # Sorted, so that two processes with the same keys cannot deadlock.
    rows = [{"key": key, "lease": lease, "taken_at": now} for key in sorted(keys)]
    insert = upsert(session, WorkClaim).on_conflict_do_nothing().returning(WorkClaim.key)
    return set(session.scalars(insert, rows))


def release(session: Session, keys: Collection[str], lease: str) -> None:
    _delete(session, WorkClaim.key.in_(keys) & (WorkClaim.lease == lease))


def release_lapsed(session: Session, lost_leases: Collection[str]) -> None:
    """Frees the claims of these leases, and of all that have ended."""
    held = sa.select(Job.lease).where(Job.status.in_(ACTIVE), Job.lease.is_not(None))
    old = WorkClaim.taken_at < clock(session) - _MOST_SECONDS
    _delete(session, WorkClaim.lease.not_in(held) | WorkClaim.lease.in_(lost_leases) | old)


def release_all(session: Session) -> None:
    _delete(session, sa.true())


def _delete(session: Session, condition: sa.ColumnElement[bool]) -> None:
    """Rows that another process is deleting are left to it, so neither waits for the other."""
    keys = sa.select(WorkClaim.key).where(condition).with_for_update(skip_locked=True)
    delete = sa.delete(WorkClaim).where(WorkClaim.key.in_(keys.correlate(None)))
    session.execute(delete, execution_options={"synchronize_session": False})
