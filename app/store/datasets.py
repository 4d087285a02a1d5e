"""Datasets, their rows, and the predictions uploaded for them."""

from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np
import sqlalchemy as sa
from pydantic_core import from_json
from sqlalchemy.orm import Session

from app.store.database import upsert
from app.store.paging import page
from app.store.tables import Dataset, RowBlock, UploadedPredictions, now
from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.scale import Scale
from sentikappa.errors import NotFound
from sentikappa.reading.description import BLOCK_ROWS


class _Columns(TypedDict):
    texts: list[str]
    labels: list[int]
    ids: list[str | None] | None
    targets: list[list[str]] | None


def add(session: Session, id: str, description: dict[str, Any], blocks: list[bytes]) -> Dataset:
    """If the id is taken, nothing is written and the dataset that has it is returned."""
    insert = upsert(session, Dataset).values(id=id, description=description, created_at=now())
    if session.scalar(insert.on_conflict_do_nothing().returning(Dataset.id)):
        session.execute(
            sa.insert(RowBlock),
            [{"dataset_id": id, "number": n, "columns": block} for n, block in enumerate(blocks)],
        )
    return get(session, id)


def get(session: Session, id: str, *, hold: bool = False) -> Dataset:
    """`hold` keeps the dataset from being deleted until the transaction ends."""
    lock = {"read": True, "key_share": True} if hold else None
    dataset = session.get(Dataset, id, with_for_update=lock) if id.isalnum() else None
    if dataset is None:
        raise NotFound("No dataset has this id. GET /datasets lists them.", field="dataset_id")
    return dataset


def lock(session: Session, id: str) -> str:
    """Waits for those that hold the dataset, and lets no other begin."""
    session.refresh(get(session, id), with_for_update=True)
    return id


def newest(session: Session, limit: int, offset: int) -> tuple[list[Dataset], int]:
    query = sa.select(Dataset).order_by(Dataset.created_at.desc(), Dataset.id)
    return page(session, query, limit, offset)


def delete(session: Session, id: str) -> None:
    session.execute(sa.delete(Dataset).where(Dataset.id == get(session, id).id))


def corpus(session: Session, dataset: Dataset, rows: Rows | None = None) -> Corpus:
    """The whole corpus, or just those rows of it, read from the blocks that hold them."""
    if rows is None:
        blocks = -(-dataset.description["row_count"] // BLOCK_ROWS)
        return _join(dataset, _blocks(session, dataset, list(range(blocks))))
    numbers, places = np.unique(rows // BLOCK_ROWS, return_inverse=True)
    joined = _join(dataset, _blocks(session, dataset, numbers.tolist()))
    return joined.take(places * BLOCK_ROWS + rows % BLOCK_ROWS)


def add_predictions(
    session: Session, dataset_id: str, name: str, description: dict[str, Any], labels: bytes
) -> None:
    """If the name is taken, nothing is written."""
    insert = upsert(session, UploadedPredictions).values(
        dataset_id=dataset_id, name=name, description=description, labels=labels, created_at=now()
    )
    session.execute(insert.on_conflict_do_nothing())


def predictions(session: Session, dataset_id: str) -> dict[str, UploadedPredictions]:
    query = sa.select(UploadedPredictions).filter_by(dataset_id=dataset_id)
    return {row.name: row for row in session.scalars(query.order_by(UploadedPredictions.name))}


def _blocks(session: Session, dataset: Dataset, numbers: list[int]) -> Iterator[_Columns]:
    query = sa.select(RowBlock.columns).filter_by(dataset_id=dataset.id).order_by(RowBlock.number)
    for start in range(0, len(numbers), 100):
        wanted = numbers[start : start + 100]
        found = session.scalars(query.where(RowBlock.number.in_(wanted))).all()
        if len(found) < len(wanted):
            raise NotFound("The dataset was deleted while it was being read.")
        yield from map(from_json, found)


def _join(dataset: Dataset, blocks: Iterator[_Columns]) -> Corpus:
    texts: list[str] = []
    labels: list[int] = []
    ids: list[str | None] = []
    targets: list[tuple[str, ...]] = []
    for block in blocks:
        texts += block["texts"]
        labels += block["labels"]
        ids += block["ids"] or ()
        targets += map(tuple, block["targets"] or ())
    about = dataset.description
    inputs = Texts(texts, targets or None, tuple(about["target"]), about["language"])
    return Corpus(inputs, np.array(labels, np.int8), Scale(tuple(about["labels"])), ids or None)
