"""The files that changed a dataset: added rows and returned sheets."""

import zlib
from typing import TypeAlias

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.orm import Session

from sentikappa.errors import NotFound
from sentikappa_service.store.paging import page
from sentikappa_service.store.tables import Change

Cells: TypeAlias = dict[str, list[tuple[int, str]]]
"""By column, some rows' indices, each with its cell."""


def pack_cells(cells: Cells) -> bytes | None:
    return zlib.compress(to_json(cells), 1) if cells else None


def unpack_cells(packed: bytes | None) -> Cells:
    return dict(from_json(zlib.decompress(packed))) if packed else {}


def find(session: Session, dataset_id: str, id: str) -> Change | None:
    """The change with this id, even if it was taken back."""
    return session.scalar(sa.select(Change).filter_by(dataset_id=dataset_id, id=id))


def get(session: Session, dataset_id: str, id: str) -> Change:
    change = find(session, dataset_id, id) if id.isalnum() else None
    if change is None or change.taken_back_version is not None:
        raise NotFound(
            "The dataset has no change with this id. It may have been taken back.", code="no_change"
        )
    return change


def newest(session: Session, dataset_id: str, limit: int, offset: int) -> tuple[list[Change], int]:
    """A page of those that have not been taken back, and how many there are."""
    query = sa.select(Change).filter_by(dataset_id=dataset_id, taken_back_version=None)
    return page(session, query.order_by(Change.version.desc()), limit, offset)


def added_files(session: Session, dataset_id: str, version: int) -> list[Change]:
    """Those that had been added by that version, taken back or not, oldest first."""
    query = sa.select(Change).filter_by(dataset_id=dataset_id, kind="rows")
    return list(session.scalars(query.where(Change.version <= version).order_by(Change.version)))


def taken_back(session: Session, dataset_id: str, version: int) -> list[Change]:
    """Those that had been taken back by that version."""
    query = sa.select(Change).filter_by(dataset_id=dataset_id)
    return list(session.scalars(query.where(Change.taken_back_version <= version)))
