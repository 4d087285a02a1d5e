"""Reading a dataset as it was at one version, and making its next, within one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import UNANSWERED, Labels, Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.snapshot import LabelRecords, Snapshot
from sentikappa.datasets.description import Description, Reviewed
from sentikappa.errors import InvalidInput
from sentikappa_service.store import batches, blocks, datasets, tables
from sentikappa_service.store.blocks import RECORD, Records, RowColumns
from sentikappa_service.store.database import Session

_CHANGING = {
    "version",
    "row_count",
    "unlabelled_count",
    "label_counts",
    "labellers",
    "columns",
    "sha256",
}


class Dataset(Description):
    id: str
    created_at: datetime
    audit_version: int = Field(1, description="The version that `audit` is about.")


@dataclass(frozen=True)
class Version:
    session: Session
    dataset: Dataset

    @classmethod
    def of(cls, session: Session, stored: tables.Dataset, number: int | None = None) -> "Version":
        """By default the newest."""
        number = number or stored.version
        changed = datasets.version(session, stored.id, number).description if number > 1 else {}
        about = stored.description | changed
        return cls(session, Dataset(id=stored.id, created_at=stored.created_at, **about))

    @classmethod
    def open(cls, session: Session, id: str, number: int | None = None) -> "Version":
        return cls.of(session, datasets.get(session, id), number)

    @classmethod
    def to_change(cls, session: Session, id: str) -> "Version":
        """The newest, which stays the newest until the transaction ends."""
        return cls.of(session, datasets.get(session, id, change=True))

    @property
    def all_rows(self) -> Rows:
        return np.arange(self.dataset.total_count)

    def labelled_rows(self) -> Rows:
        if not self.dataset.unlabelled_count:
            return self.all_rows
        return np.flatnonzero(np.bincount(self.labels_given().rows))

    def records(self, rows: Rows | None = None) -> Records:
        """Each labeller's newest label, withdrawal or skip, for all rows or for these."""
        return blocks.read_records(self.session, self.dataset.id, self.dataset.version, rows)

    def labels_given(self, rows: Rows | None = None) -> LabelRecords:
        return counting(self.records(rows), self.dataset.labellers)

    def column(self, name: str, rows: Rows) -> list[str]:
        columns = self.dataset.columns
        if name not in columns:
            raise InvalidInput(
                f"The dataset has no column '{name[:60]}'. Its other columns are: "
                f"{', '.join(columns[:50]) or 'none'}.",
                code="unknown_column",
                field="column",
                candidates=columns,
            )
        return blocks.read_column(self.session, self.dataset.id, columns.index(name), rows)

    def texts(self, rows: Rows) -> tuple[Texts, Sequence[str | None] | None]:
        """The rows at these rising indices, and their ids."""
        about = self.dataset
        texts, ids, targets = blocks.read_rows(self.session, about.id, rows)
        return Texts(texts, targets, tuple(about.target), about.language), ids

    def corpus(self, rows: Rows, columns: Sequence[str] = ()) -> Corpus:
        """The rows at these indices, in any order. One that has no label has `UNANSWERED`."""
        if (np.diff(rows) <= 0).any():
            rising, places = np.unique(rows, return_inverse=True)
            return self.corpus(rising, columns).take(places)
        cells = {name: self.column(name, rows) for name in columns}
        inputs, ids = self.texts(rows)
        labels = self.labels_given(rows).settled(rows)
        return Corpus(inputs, labels, self.dataset.scale, ids, cells)

    def snapshot(self, columns: Sequence[str] = ()) -> Snapshot:
        cells = {name: self.column(name, self.all_rows) for name in columns}
        inputs, ids = self.texts(self.all_rows)
        return Snapshot(inputs, self.dataset.scale, self.labels_given(), ids, cells)

    def reviewed(self) -> Reviewed | None:
        """What `FINAL` has made of the rows of reviews, against their labels before the first."""
        drawn = batches.of_dataset(self.session, self.dataset.id, "review")
        if not (reviews := [batch for batch in drawn if batch.version < self.dataset.version]):
            return None
        given, before = self.labels_given(), np.full(self.dataset.total_count, UNANSWERED)
        for batch in reviews:
            rows = batches.unpack_rows(batch.rows)
            then = Version.open(self.session, self.dataset.id, batch.version)
            before[rows] = then.labels_given(rows).settled(rows)
        given = given.take(given.final & (before[given.rows] != UNANSWERED))
        changed = int((given.labels != before[given.rows]).sum())
        return Reviewed(row_count=len(given.rows), changed=changed) if len(given.rows) else None

    def advance(
        self,
        change: bytes,
        before: Labels,
        after: Labels,
        records: Records | None = None,
        **members: list[str],
    ) -> Dataset:
        """Makes the next version.

        Args:
            change: What the hash is to take in.
            before: The labels that the changed rows had.
            after: Their labels now, followed by those of any new rows.
            records: Those made for rows that were there already.
            members: The `labellers` and `columns`, if there are new ones.
        """
        old = self.dataset
        size = len(old.labels) + 1
        gained = np.bincount(after - UNANSWERED, minlength=size)
        gained -= np.bincount(before - UNANSWERED, minlength=size)
        counts = (gained[1:] + [old.label_counts[label] for label in old.labels]).tolist()
        new = old.model_copy(
            update={
                "version": old.version + 1,
                "row_count": sum(counts),
                "unlabelled_count": old.unlabelled_count + int(gained[0]),
                "label_counts": dict(zip(old.labels, counts, strict=True)),
                "sha256": sha256(old.sha256.encode() + change).hexdigest(),
                **members,
            }
        )
        logged = b"" if records is None else records.tobytes()
        changed = new.model_dump(include=_CHANGING)
        datasets.add_version(self.session, new.id, new.version, changed, logged)
        return new


def counting(records: Records, labellers: Sequence[str]) -> LabelRecords:
    """Without the withdrawals and skips."""
    given = records[records["label"] >= 0]
    rows, given_by = given["row"].astype(np.intp), given["labeller"].astype(np.intp)
    return LabelRecords(tuple(labellers), rows, given_by, given["label"].astype(np.int8))


def as_records(given: LabelRecords, dataset: Dataset, start: int = 0) -> Records:
    """As the version that makes them stores them, with their rows counted from `start`."""
    places = {name: place for place, name in enumerate(dataset.labellers)}
    records = np.empty(len(given.rows), RECORD)
    records["row"], records["label"] = given.rows + start, given.labels
    records["labeller"] = np.take([places.get(x, -1) for x in given.labellers], given.given_by)
    records["version"] = dataset.version
    return records


def append(session: Session, dataset: Dataset, rows: Snapshot) -> None:
    """Stores the rows that `dataset`, a new version, has at its end."""
    start, inputs = dataset.total_count - len(rows), rows.inputs
    columns = RowColumns(inputs.texts, rows.ids, inputs.row_targets)
    blocks.append_rows(session, dataset.id, start, columns)
    for name, cells in rows.columns.items():
        blocks.append_column(session, dataset.id, dataset.columns.index(name), start, cells)
    blocks.append_records(session, dataset.id, as_records(rows.records, dataset, start))
