"""Batches of rows to label, and the rows of them that are on someone's screen."""

from datetime import timedelta

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session

from sentikappa.core.arrays import Rows
from sentikappa.errors import NotFound
from sentikappa_service.store.tables import Batch, Claim, now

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


def claimed_by_others(session: Session, batch_id: str, labeller: str) -> Rows:
    query = sa.select(Claim.rows).filter_by(batch_id=batch_id).where(Claim.labeller != labeller)
    recent = session.scalars(query.where(Claim.claimed_at > now() - _CLAIM_LASTS))
    return unpack_rows(b"".join(recent))


def claim(session: Session, batch_id: str, labeller: str, rows: Rows) -> None:
    packed = pack_rows(rows)
    session.merge(Claim(batch_id=batch_id, labeller=labeller, rows=packed, claimed_at=now()))


def pack_rows(rows: Rows) -> bytes:
    return rows.astype("<i4").tobytes()


def unpack_rows(packed: bytes) -> Rows:
    return np.frombuffer(packed, "<i4").astype(np.intp)
