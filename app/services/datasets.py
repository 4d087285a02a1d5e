"""Storing, reading and deleting datasets."""

from datetime import datetime
from hashlib import sha256

import numpy as np
from pydantic import Field

from app.core.arrays import Rows
from app.core.corpus import Corpus
from app.core.results import Document
from app.reading import Audit, ReadAs, Reading, Skipped
from app.services.contract import Name, Page, Request, Window, key_reused, new_id
from app.services.runtime import Runtime
from app.store import caches, datasets, tables

_PREVIEW_ROWS = 10
_IDENTITY = ("name", "group", "labels", "target", "language", "sha256")


class Naming(Request):
    name: Name | None = Field(None, description="By default, the file's name.")
    group: Name | None = Field(
        None, description="A kind of corpus, such as `review`, for GET /comparisons to pool by."
    )


class Description(Document):
    name: str
    group: str | None
    row_count: int
    labels: list[str] = Field(description="The scale, lowest first.")
    label_counts: dict[str, int]
    target: list[str]
    language: str
    skipped: Skipped
    read_as: ReadAs
    audit: Audit
    sha256: str = Field(description="Of the rows as they were read, whatever the file's format.")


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


def describe(reading: Reading, naming: Naming, blocks: list[bytes] | None = None) -> Description:
    corpus, digest = reading.corpus, sha256()
    for block in blocks or datasets.pack(corpus):
        digest.update(block)
    counts = np.bincount(corpus.labels, minlength=len(corpus.scale)).tolist()
    return Description(
        name=naming.name or "rows",
        group=naming.group,
        row_count=len(corpus),
        labels=list(corpus.scale.labels),
        label_counts=dict(zip(corpus.scale.labels, counts, strict=True)),
        target=list(corpus.inputs.target),
        language=corpus.inputs.language,
        skipped=reading.skipped,
        read_as=reading.read_as,
        audit=reading.audit,
        sha256=digest.hexdigest(),
    )


def preview(reading: Reading, naming: Naming) -> Preview:
    """What `create` would store, without storing it."""
    first = np.arange(min(_PREVIEW_ROWS, len(reading.corpus)))
    return Preview(
        **dict(describe(reading, naming)),
        columns=reading.columns,
        rows=as_rows(reading.corpus.take(first), first),
    )


def create(runtime: Runtime, reading: Reading, naming: Naming, key: str | None = None) -> Dataset:
    blocks = datasets.pack(reading.corpus)
    description = describe(reading, naming, blocks).model_dump(mode="json")
    with runtime.database.write() as session:
        stored = datasets.add(session, new_id("dataset", key), description, blocks)
    if any(stored.description[part] != description[part] for part in _IDENTITY):
        raise key_reused()
    return _view(stored)


def get(runtime: Runtime, id: str) -> Dataset:
    with runtime.database.read() as session:
        return _view(datasets.get(session, id))


def newest(runtime: Runtime, window: Window) -> Page[Dataset]:
    with runtime.database.read() as session:
        found, total = datasets.newest(session, window.limit, window.offset)
    return Page(items=[_view(stored) for stored in found], total=total)


def rows(runtime: Runtime, id: str, window: Window) -> Page[Row]:
    total = get(runtime, id).row_count
    wanted = np.array(range(total)[window.span], np.intp)
    return Page(items=as_rows(corpus(runtime, id, wanted), wanted), total=total)


def corpus(runtime: Runtime, id: str, rows: Rows | None = None) -> Corpus:
    with runtime.database.read() as session:
        return datasets.corpus(session, datasets.get(session, id), rows)


def delete(runtime: Runtime, id: str, purge_answers: bool) -> None:
    """Its experiments and models go with it, and those that are running stop."""
    with runtime.database.write() as session:
        if purge_answers:
            caches.purge_answers(session, datasets.lock(session, id))
        datasets.delete(session, id)
    runtime.database.forget_deleted()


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
