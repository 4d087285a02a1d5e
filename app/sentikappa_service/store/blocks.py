"""A dataset's rows, other columns and label records, in blocks of consecutive rows.

Rows and records are only ever appended, so every version can be read from the same blocks, and
the cost of reading or labelling a row does not depend on how many there are.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from pydantic_core import from_json, to_json
from sqlalchemy.orm import InstrumentedAttribute, Session

from sentikappa.core.arrays import UNANSWERED, Rows
from sentikappa.errors import NotFound
from sentikappa_service.store.database import upsert
from sentikappa_service.store.tables import DatasetVersion, FieldBlock, LabelBlock, RowBlock

BLOCK_ROWS = 1_000
_BLOCKS_AT_ONCE = 100

RECORD = np.dtype([("row", "<i4"), ("labeller", "<i4"), ("label", "<i4"), ("version", "<i4")])
"""`labeller` is a place among all that the dataset ever had. The version's entry has the time."""
Records: TypeAlias = NDArray[np.void]
WITHDRAWN, SKIPPED = UNANSWERED, -2
"""A record's label, where it gives none."""


class RowColumns(NamedTuple):
    texts: Sequence[str]
    ids: Sequence[str | None] | None
    targets: Sequence[tuple[str, ...]] | None


def append_rows(session: Session, dataset_id: str, start: int, rows: RowColumns) -> None:
    """`start` is the number of rows that the dataset has."""
    last = read_rows(session, dataset_id, np.arange(start - start % BLOCK_ROWS, start))

    def packed(number: int, span: slice) -> bytes:
        old = last if number * BLOCK_ROWS < start else RowColumns([], None, None)
        texts = rows.texts[span]

        def joined(before: Any, added: Any, blank: object) -> list[object] | None:
            if before is None and added is None:
                return None
            before = before or [blank] * len(old.texts)
            return [*before, *([blank] * len(texts) if added is None else added[span])]

        return to_json(
            {
                "texts": [*old.texts, *texts],
                "ids": joined(old.ids, rows.ids, None),
                "targets": joined(old.targets, rows.targets, ()),
            }
        )

    blocks = ((number, packed(number, span)) for number, span in _spans(start, len(rows.texts)))
    _write(session, RowBlock.columns, blocks, dataset_id=dataset_id)


def append_column(
    session: Session, dataset_id: str, place: int, start: int, cells: Sequence[str]
) -> None:
    last = read_column(session, dataset_id, place, np.arange(start - start % BLOCK_ROWS, start))
    blocks = (
        (number, to_json([*last, *cells[span]] if number * BLOCK_ROWS < start else cells[span]))
        for number, span in _spans(start, len(cells))
    )
    _write(session, FieldBlock.cells, blocks, dataset_id=dataset_id, place=place)


def append_records(session: Session, dataset_id: str, records: Records) -> None:
    append_entries(session, LabelBlock.records, dataset_id, records, records["row"] // BLOCK_ROWS)


def append_entries(
    session: Session,
    data: InstrumentedAttribute[bytes],
    dataset_id: str,
    entries: NDArray[np.void],
    block_numbers: NDArray[np.integer],
) -> None:
    """Puts each entry at the end of the block with its number."""
    if not len(entries):
        return
    order = np.argsort(block_numbers, kind="stable")
    numbers, starts = np.unique(block_numbers[order], return_index=True)
    older = read_blocks(session, data, numbers.tolist(), dataset_id=dataset_id)
    parts = zip(numbers.tolist(), older, np.split(entries[order], starts[1:]), strict=True)
    blocks = ((number, (old or b"") + new.tobytes()) for number, old, new in parts)
    _write(session, data, blocks, dataset_id=dataset_id)


def read_rows(session: Session, dataset_id: str, rows: Rows) -> RowColumns:
    """The rows at these indices, which must rise."""
    texts: list[str] = []
    ids: list[str | None] = []
    targets: list[tuple[str, ...]] = []
    for data, picks in _picks(session, RowBlock.columns, rows, dataset_id=dataset_id):
        if data is None:
            raise NotFound("The dataset was deleted while it was being read.", code="no_dataset")
        block = from_json(data)
        texts += _pick(block["texts"], picks, "")
        ids += _pick(block["ids"] or [], picks, None)
        targets += map(tuple, _pick(block["targets"] or [], picks, ()))
    return RowColumns(texts, ids if any(ids) else None, targets if any(targets) else None)


def read_column(session: Session, dataset_id: str, place: int, rows: Rows) -> list[str]:
    """One column's cells at these indices, which must rise. Blank where a file lacked it."""
    cells: list[str] = []
    for data, picks in _picks(session, FieldBlock.cells, rows, dataset_id=dataset_id, place=place):
        cells += _pick(from_json(data or b"[]"), picks, "")
    return cells


def read_records(
    session: Session, dataset_id: str, version: int, rows: Rows | None = None
) -> Records:
    """The records made up to that version, for all rows or these. A row's oldest comes first."""
    if rows is None:
        query = sa.select(LabelBlock.records).filter_by(dataset_id=dataset_id)
        blocks: Iterable[bytes | None] = session.scalars(query.order_by(LabelBlock.number))
    else:
        numbers = np.flatnonzero(np.bincount(rows // BLOCK_ROWS)).tolist()
        blocks = read_blocks(session, LabelBlock.records, numbers, dataset_id=dataset_id)
    records = np.frombuffer(b"".join(filter(None, blocks)), RECORD)
    wanted = records["version"] <= version
    return records[wanted if rows is None else wanted & np.isin(records["row"], rows)]


def records_since(session: Session, dataset_id: str, after: int, until: int) -> Records:
    """The same, but only of those made between two versions, for rows that were there already."""
    query = sa.select(DatasetVersion.records).filter_by(dataset_id=dataset_id)
    query = query.where(DatasetVersion.version.between(after + 1, until))
    changes = session.connection().scalars(query.order_by(DatasetVersion.version)).all()
    return np.frombuffer(b"".join(changes), RECORD)


def newest(records: Records) -> Records:
    """The last record for each row and labeller, sorted by row."""
    keys = record_keys(records)
    if (np.diff(keys) > 0).all():
        return records
    return records[::-1][np.unique(keys[::-1], return_index=True)[1]]


def record_keys(records: Records) -> NDArray[np.int64]:
    """One number for each row and labeller."""
    keys: NDArray[np.int64] = records["row"].astype(np.int64) << 32 | records["labeller"]
    return keys


def _spans(start: int, count: int) -> Iterator[tuple[int, slice]]:
    """Each block that rows appended at `start` fall into, and which of them it gets."""
    for number in range(start // BLOCK_ROWS, (start + count - 1) // BLOCK_ROWS + 1):
        first = number * BLOCK_ROWS - start
        yield number, slice(max(first, 0), first + BLOCK_ROWS)


def _picks(
    session: Session, data: InstrumentedAttribute[bytes], rows: Rows, **key: object
) -> Iterator[tuple[bytes | None, Rows]]:
    """Each block that holds some of the rows, and their places in it."""
    starts = np.flatnonzero(np.diff(rows // BLOCK_ROWS, prepend=-1))
    blocks = read_blocks(session, data, (rows[starts] // BLOCK_ROWS).tolist(), **key)
    return zip(blocks, np.split(rows % BLOCK_ROWS, starts)[1:], strict=True)


def _pick(values: list[Any], picks: Rows, blank: object) -> list[Any]:
    values += [blank] * (picks[-1] + 1 - len(values))
    return values if len(picks) == len(values) else [values[at] for at in picks.tolist()]


def read_blocks(
    session: Session, data: InstrumentedAttribute[bytes], numbers: list[int], **key: object
) -> Iterator[bytes | None]:
    """The blocks with these numbers, in that order, and None for any that is not stored."""
    number = data.table.c.number
    query = sa.select(number, data).filter_by(**key)
    for start in range(0, len(numbers), _BLOCKS_AT_ONCE):
        wanted = numbers[start : start + _BLOCKS_AT_ONCE]
        result = session.connection().execute(query.where(number.in_(wanted)))
        found: dict[int, bytes] = dict(result.all())
        yield from map(found.get, wanted)


def _write(
    session: Session,
    data: InstrumentedAttribute[bytes],
    blocks: Iterator[tuple[int, bytes]],
    **key: object,
) -> None:
    insert = upsert(session, data.parent.class_)
    replace = insert.on_conflict_do_update(
        index_elements=[*key, "number"], set_={data.key: insert.excluded[data.key]}
    )
    while some := list(islice(blocks, _BLOCKS_AT_ONCE)):
        entries = [key | {"number": number, data.key: block} for number, block in some]
        session.connection().execute(replace, entries)
