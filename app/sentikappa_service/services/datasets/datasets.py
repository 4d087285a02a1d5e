"""Storing, reading and deleting datasets. Wherever a version is optional, None is the newest."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.phrasing import counted
from sentikappa.core.results import Document
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.audit import audit
from sentikappa.datasets.description import Description, Naming, describe
from sentikappa.errors import Conflict
from sentikappa.reading import Audit, Origin, Reading
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.copies import StoredCopies
from sentikappa_service.services.datasets.next_version import store_first_rows
from sentikappa_service.services.datasets.rows import DatasetRow, in_full
from sentikappa_service.services.datasets.rows import Row as Row
from sentikappa_service.services.datasets.rows import as_rows as as_rows
from sentikappa_service.services.datasets.versions import Dataset as Dataset
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.schemas import Page, Window, key_reused, new_id
from sentikappa_service.store import caches, datasets
from sentikappa_service.store.database import Session

_PREVIEW_ROWS = 10
_MOST_NAMED = 10
_AUDITED_QUICKLY = 50_000
_IDENTITY = {"name", "group", "labels", "target", "language", "sha256"}


class Preview(Description):
    columns: list[str] = Field(description="All the file's columns.")
    kept_columns: list[str] = Field(description="Those that would be the dataset's `columns`.")
    rows: list[DatasetRow] = Field(description="The first few.")


class TestedExperiment(Document):
    id: str
    created_at: datetime
    dataset_id: str
    dataset_name: str


def preview(reading: Reading, naming: Naming) -> Preview:
    """What `create` would store, without storing it."""
    about, read = describe(reading, naming), reading.snapshot
    first = np.arange(min(_PREVIEW_ROWS, len(read)))
    part = read.all_rows.take(first)
    return Preview(
        **dict(about) | {"columns": reading.columns},
        kept_columns=about.columns,
        rows=in_full(part, first, read.records),
    )


def create(
    context: AppContext, reading: Reading, naming: Naming, key: str | None = None
) -> Dataset:
    id, about, origin = new_id("dataset", key), describe(reading, naming), reading.origin
    places = origin and np.append(origin.row_count, origin.rows).astype("<i4").tobytes()
    with context.database.write() as session:
        added = datasets.add(session, id, about.model_dump(mode="json"), places)
        opened = Version.open(session, id, 1)
        if added:
            store_first_rows(opened, reading.snapshot)
    dataset = opened.dataset
    if dataset.model_dump(include=_IDENTITY) != about.model_dump(include=_IDENTITY):
        raise key_reused()
    _copies(context, id).keep(reading.snapshot.corpus)
    return dataset


def get(context: AppContext, id: str, version: int | None = None) -> Dataset:
    """Quick, but with the audit of version 1."""
    with context.database.read() as session:
        return Version.open(session, id, version).dataset


def audited(
    context: AppContext, id: str, version: int | None = None, *, quickly: bool = False
) -> Dataset:
    """With the audit of that version's rows and labels, and what reviews have changed.

    `quickly` leaves a large dataset its first audit, rather than read all its rows again.
    """
    with context.database.read() as session:
        opened = Version.open(session, id, version)
        dataset = opened.dataset
        if dataset.version == 1:
            return dataset
        dataset.reviewed = opened.reviewed()
        if known := datasets.version(session, id, dataset.version).audit:
            return dataset.model_copy(
                update={"audit": Audit(**known), "audit_version": dataset.version}
            )
        if quickly and dataset.total_count > _AUDITED_QUICKLY:
            return dataset
        read = opened.snapshot()
    dataset.audit = audit(read, dataset.read_as, dataset.skipped)
    dataset.audit_version = dataset.version
    _copies(context, id).keep(read.corpus)
    with context.database.write() as session:
        datasets.get(session, id, hold=True)
        datasets.version(session, id, dataset.version).audit = dataset.audit.model_dump(mode="json")
    return dataset


def newest(context: AppContext, window: Window) -> Page[Dataset]:
    with context.database.read() as session:
        found, total = datasets.newest(session, window.page_size, window.offset)
        return Page(items=[Version.of(session, stored).dataset for stored in found], total=total)


def rename(context: AppContext, id: str, naming: Naming) -> Dataset:
    """Changes the members that were given. A null group removes it."""
    changes = naming.model_dump(exclude_unset=True, exclude=None if naming.name else {"name"})
    with context.database.write() as session:
        stored = datasets.get(session, id, change=True)
        stored.description = stored.description | changes
        return Version.of(session, stored).dataset


def snapshot(
    context: AppContext, id: str, version: int | None = None, columns: Sequence[str] = ()
) -> Snapshot:
    """All rows, with these of the other columns."""
    with context.database.read() as session:
        return Version.open(session, id, version).snapshot(columns)


def corpus(
    context: AppContext,
    id: str,
    rows: Rows | None = None,
    version: int | None = None,
    columns: Sequence[str] = (),
) -> Corpus:
    """The labelled rows; or those at the indices `rows`, `UNANSWERED` where they have no label."""
    with context.database.read() as session:
        opened = Version.open(session, id, version)
        read = opened.corpus(opened.labelled_rows() if rows is None else rows, columns)
    return replace(read, find_copies=_copies(context, id).find)


def _copies(context: AppContext, id: str) -> StoredCopies:
    return StoredCopies(caches.StoredVectors(context.database, id))


def all_rows(context: AppContext, id: str, version: int | None = None) -> Rows:
    """The lasting index of each row. Rows that were taken back leave gaps."""
    with context.database.read() as session:
        return Version.open(session, id, version).all_rows


def labelled_rows(context: AppContext, id: str, version: int | None = None) -> Rows:
    """The lasting index of each row of `corpus`."""
    with context.database.read() as session:
        return Version.open(session, id, version).labelled_rows()


def origin(context: AppContext, id: str) -> Origin | None:
    """Where the rows stood in the first file, if some of its rows were left out."""
    with context.database.read() as session:
        packed = datasets.get(session, id).origin
    if packed is None:
        return None
    numbers = np.frombuffer(packed, "<i4")
    return Origin(int(numbers[0]), numbers[1:].astype(np.intp))


def tested_on(context: AppContext, id: str) -> list[TestedExperiment]:
    """The experiments of other datasets that had this one as their test set."""
    with context.database.read() as session:
        return _tested_on(session, id)


def _tested_on(session: Session, id: str) -> list[TestedExperiment]:
    return [
        TestedExperiment(
            id=job.id,
            created_at=job.created_at,
            dataset_id=job.dataset_id,
            dataset_name=datasets.get(session, job.dataset_id).description["name"],
        )
        for job in datasets.tested_on(session, id)
    ]


def delete(context: AppContext, id: str, purge_answers: bool, cascade: bool = False) -> None:
    """Its experiments and models go with it, and those that are running stop.

    Raises:
        Conflict: If experiments of other datasets would go too, unless `cascade` allows that.
    """

    def remove(session: Session) -> None:
        if not cascade and (others := _tested_on(session, datasets.lock(session, id))):
            named = [f"{x.id} (of '{x.dataset_name}')" for x in others[:_MOST_NAMED]]
            raise Conflict(
                f"It is the test set of {counted(len(others), 'experiment')} on other datasets, "
                f"which would be deleted too: {', '.join(named)}"
                f"{', …' if len(others) > len(named) else '.'}",
                "To delete all of them, send $cascade.",
                code="used_as_test_set",
                field="cascade",
                experiments=[x.model_dump(mode="json") for x in others],
            )
        if purge_answers:
            caches.purge_answers(session, context.answer_file, datasets.lock(session, id))
        datasets.delete(session, id)

    context.database.delete(remove)
