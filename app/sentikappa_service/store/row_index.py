"""Which rows may have an id or a text, found without reading the others.

A hash of each row's id, and of its text, is kept with the row in one of a fixed number of buckets.
Entries are only ever appended. Different keys can share a hash, so the caller compares the rows
that it gets. Stored buckets depend on the keys and the hash, so changing either needs a migration.
"""

from collections.abc import Collection, Iterable, Sequence
from zlib import crc32

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy.orm import InstrumentedAttribute, Session

from sentikappa.core.arrays import Rows
from sentikappa.reading.matching.keys import text_key
from sentikappa.reading.tables.names import plain_id
from sentikappa_service.store import blocks
from sentikappa_service.store.blocks import RowColumns
from sentikappa_service.store.tables import IdBucket, TextBucket

_BUCKETS = 256
_ENTRY = np.dtype([("hash", "<u4"), ("row", "<i4")])


def append(session: Session, dataset_id: str, start: int, rows: RowColumns) -> None:
    """Takes in the rows from the index `start` on."""
    ids = rows.ids or []
    with_ids = np.flatnonzero(np.fromiter(map(bool, ids), np.bool_, len(ids)))
    for table, keys, places in (
        (IdBucket.entries, map(plain_id, filter(None, ids)), with_ids),
        (TextBucket.entries, map(text_key, rows.texts), np.arange(len(rows.texts))),
    ):
        entries = np.empty(len(places), _ENTRY)
        entries["hash"], entries["row"] = _hashes(keys), start + places
        buckets = (entries["hash"] % _BUCKETS).astype(np.uint8)
        blocks.append_entries(session, table, dataset_id, entries, buckets)


def rows_with_ids(session: Session, dataset_id: str, ids: Sequence[str]) -> Rows:
    """Rising indices, among which are all rows that ever had one of these ids."""
    return _candidates(session, IdBucket.entries, dataset_id, map(plain_id, ids))


def rows_with_text_keys(session: Session, dataset_id: str, keys: Collection[str]) -> Rows:
    """Rising indices, among which are all rows whose text ever had one of these keys."""
    return _candidates(session, TextBucket.entries, dataset_id, keys)


def id_count(session: Session, dataset_id: str) -> int:
    """How many of the rows that the dataset ever had have an id."""
    size = sa.select(sa.func.sum(sa.func.length(IdBucket.entries))).filter_by(dataset_id=dataset_id)
    return (session.scalar(size) or 0) // _ENTRY.itemsize


def _candidates(
    session: Session, table: InstrumentedAttribute[bytes], dataset_id: str, keys: Iterable[str]
) -> Rows:
    hashes = _hashes(keys)
    numbers = np.unique(hashes % _BUCKETS).tolist()
    buckets = blocks.read_blocks(session, table, numbers, dataset_id=dataset_id)
    entries = np.frombuffer(b"".join(filter(None, buckets)), _ENTRY)
    return np.sort(entries["row"][np.isin(entries["hash"], hashes)]).astype(np.intp)


def _hashes(keys: Iterable[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(crc32, map(str.encode, keys)), np.uint32)
