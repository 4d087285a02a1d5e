"""Storing, reading and deleting datasets."""

from datetime import datetime

import numpy as np
from pydantic import Field

from app.services.context import AppContext
from app.services.schemas import Page, Window, key_reused, new_id
from app.store import caches, datasets, tables
from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.results import Document
from sentikappa.reading import Reading
from sentikappa.reading.description import Description, Naming, describe, pack

_PREVIEW_ROWS = 10
_IDENTITY = ("name", "group", "labels", "target", "language", "sha256")


class Dataset(Description):
    id: str
    created_at: datetime


class Row(Document):
    index: int = Field(description="The position among the rows that were kept, from 0.")
    id: str | None
    text: str
    label: str
    target: str | list[str] | None


class Preview(Description):
    columns: list[str]
    rows: list[Row] = Field(description="The first few.")


def preview(reading: Reading, naming: Naming) -> Preview:
    """What `create` would store, without storing it."""
    first = np.arange(min(_PREVIEW_ROWS, len(reading.corpus)))
    return Preview(
        **dict(describe(reading, naming)),
        columns=reading.columns,
        rows=as_rows(reading.corpus.take(first), first),
    )


def create(
    context: AppContext, reading: Reading, naming: Naming, key: str | None = None
) -> Dataset:
    blocks = pack(reading.corpus)
    description = describe(reading, naming, blocks).model_dump(mode="json")
    with context.database.write() as session:
        stored = datasets.add(session, new_id("dataset", key), description, blocks)
    if any(stored.description[part] != description[part] for part in _IDENTITY):
        raise key_reused()
    return _view(stored)


def get(context: AppContext, id: str) -> Dataset:
    with context.database.read() as session:
        return _view(datasets.get(session, id))


def newest(context: AppContext, window: Window) -> Page[Dataset]:
    with context.database.read() as session:
        found, total = datasets.newest(session, window.limit, window.offset)
    return Page(items=[_view(stored) for stored in found], total=total)


def rows(context: AppContext, id: str, window: Window) -> Page[Row]:
    total = get(context, id).row_count
    wanted = np.array(range(total)[window.span], np.intp)
    return Page(items=as_rows(corpus(context, id, wanted), wanted), total=total)


def corpus(context: AppContext, id: str, rows: Rows | None = None) -> Corpus:
    with context.database.read() as session:
        return datasets.corpus(session, datasets.get(session, id), rows)


def delete(context: AppContext, id: str, purge_answers: bool) -> None:
    """Its experiments and models go with it, and those that are running stop."""
    with context.database.write() as session:
        if purge_answers:
            caches.purge_answers(session, datasets.lock(session, id))
        datasets.delete(session, id)
    context.database.forget_deleted()


def as_rows(part: Corpus, indices: Rows) -> list[Row]:
    """`part` holds the dataset's rows at `indices`."""
    ids = part.ids or [None] * len(part)
    columns = zip(indices.tolist(), ids, part.inputs.questions(), part.labels.tolist(), strict=True)
    return [
        Row(
            index=index,
            id=id,
            text=text,
            label=part.scale.labels[label],
            target=aliases[0] if len(aliases) == 1 else list(aliases) or None,
        )
        for index, id, (text, aliases), label in columns
    ]


def _view(stored: tables.Dataset) -> Dataset:
    return Dataset(id=stored.id, created_at=stored.created_at, **stored.description)
