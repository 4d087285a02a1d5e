"""Batches of rows to label, and the rows of them that are on someone's screen."""

from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.store.tables import Batch, Claim, now
from sentikappa.errors import NotFound

_CLAIM_LASTS = timedelta(minutes=2)


def get(session: Session, id: str) -> Batch:
    batch = session.get(Batch, id) if id.isalnum() else None
    if batch is None:
        raise NotFound(
            "No batch has this id.", "GET /datasets/{id}/batches lists them.", code="no_batch"
        )
    return batch


def of_dataset(session: Session, dataset_id: str, kind: str | None = None) -> list[Batch]:
    """Newest first."""
    query = sa.select(Batch).filter_by(dataset_id=dataset_id).order_by(Batch.created_at.desc())
    return [batch for batch in session.scalars(query) if kind in (None, batch.request["kind"])]


def claimed_by_others(session: Session, batch_id: str, labeller: str) -> bytes:
    query = sa.select(Claim.rows).filter_by(batch_id=batch_id).where(Claim.labeller != labeller)
    return b"".join(session.scalars(query.where(Claim.claimed_at > now() - _CLAIM_LASTS)))


def claim(session: Session, batch_id: str, labeller: str, rows: bytes) -> None:
    session.merge(Claim(batch_id=batch_id, labeller=labeller, rows=rows, claimed_at=now()))
