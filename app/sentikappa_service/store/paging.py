"""One page of a query, with the total."""

from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session

T = TypeVar("T")


def page(session: Session, query: sa.Select[T], limit: int, offset: int) -> tuple[list[T], int]:
    total = session.scalar(sa.select(sa.func.count()).select_from(query.order_by(None).subquery()))
    return list(session.scalars(query.limit(limit).offset(offset))), total or 0
