"""Which workers are alive."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from sentikappa_service.store.database import clock, upsert
from sentikappa_service.store.tables import Heartbeat


def beat(session: Session, worker_id: str) -> None:
    insert = upsert(session, Heartbeat).values(worker_id=worker_id, seen_at=clock(session))
    session.execute(
        insert.on_conflict_do_update(
            index_elements=[Heartbeat.worker_id], set_={"seen_at": insert.excluded.seen_at}
        )
    )


def heard_within(session: Session, seconds: float) -> set[str]:
    recent = Heartbeat.seen_at >= clock(session) - seconds
    return set(session.scalars(sa.select(Heartbeat.worker_id).where(recent)))


def forget_silent(session: Session, seconds: float) -> None:
    session.execute(sa.delete(Heartbeat).where(Heartbeat.seen_at < clock(session) - seconds))


def leave(session: Session, worker_id: str) -> None:
    session.execute(sa.delete(Heartbeat).filter_by(worker_id=worker_id))
