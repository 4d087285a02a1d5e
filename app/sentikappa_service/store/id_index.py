"""Which rows may have an id, found without reading the others.

Each id's hash is kept with its row, in one of a fixed number of buckets. Entries are only ever
appended. Different ids can share a hash, so the caller compares the ids of the rows that it gets.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from sentikappa.core.arrays import Rows
from sentikappa.reading.tables.names import plain_id
from sentikappa_service.store import blocks
from sentikappa_service.store.tables import IdBucket

_BUCKETS = 256
_ENTRY = np.dtype([("hash", "<u4"), ("row", "<i4")])


def append(session: Session, dataset_id: str, start: int, ids: Sequence[str | None]) -> None:
    """Takes in the ids of the rows from the index `start` on."""
    places = np.flatnonzero(np.fromiter(map(bool, ids), np.bool_, len(ids)))
    entries = np.empty(len(places), _ENTRY)
    entries["hash"], entries["row"] = _hashes(list(filter(None, ids))), start + places
    buckets = (entries["hash"] % _BUCKETS).astype(np.uint8)
    blocks.append_entries(session, IdBucket.entries, dataset_id, entries, buckets)


def candidates(session: Session, dataset_id: str, ids: Sequence[str]) -> Rows:
    """Rising indices, among which are all rows that ever had one of these ids."""
    hashes = _hashes(ids)
    numbers = np.unique(hashes % _BUCKETS).tolist()
    buckets = blocks.read_blocks(session, IdBucket.entries, numbers, dataset_id=dataset_id)
    entries = np.frombuffer(b"".join(filter(None, buckets)), _ENTRY)
    return np.sort(entries["row"][np.isin(entries["hash"], hashes)]).astype(np.intp)


def count(session: Session, dataset_id: str) -> int:
    """How many of the rows that the dataset ever had have an id."""
    size = sa.select(sa.func.sum(sa.func.length(IdBucket.entries))).filter_by(dataset_id=dataset_id)
    return (session.scalar(size) or 0) // _ENTRY.itemsize


def _hashes(ids: Sequence[str]) -> NDArray[np.uint32]:
    """Stored buckets depend on this, so a change to it needs a migration."""
    return np.fromiter(map(crc32, map(str.encode, map(plain_id, ids))), np.uint32, len(ids))
