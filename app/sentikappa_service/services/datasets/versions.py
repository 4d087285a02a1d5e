"""Reading a dataset as it was at one version, within one transaction."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import UNANSWERED, Mask, Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.snapshot import LabelRecords, Snapshot
from sentikappa.core.targets import merged_word_lists
from sentikappa.datasets.description import Description, Reviewed
from sentikappa.errors import InvalidInput
from sentikappa_service.store import batches, blocks, changes, datasets, tables
from sentikappa_service.store.blocks import Records
from sentikappa_service.store.database import Session


class Dataset(Description):
    id: str
    created_at: datetime
    audit_version: int = Field(1, description="The version that `audit` is about.")
    taken_back_count: int = Field(
        0, description="Rows that were taken back. No other row ever gets their indexes."
    )

    @property
    def next_index(self) -> int:
        """The index that the next added row would get. Arrays by index have this length."""
        return self.total_count + self.taken_back_count


class FileRows(NamedTuple):
    """The rows that came with the first file, or with an added one."""

    version: int
    start: int
    stop: int
    labelled_at_random: bool
    columns: list[str]


@dataclass(frozen=True)
class Version:
    session: Session
    dataset: Dataset
    labellers: list[str]
    """By the place that records give. A name that this version does not have is blank."""
    column_places: dict[str, int]
    """Where the cells of each of the dataset's `columns` are stored."""

    @classmethod
    def of(cls, session: Session, stored: tables.Dataset, number: int | None = None) -> "Version":
        """The version with this number, or by default the newest."""
        number = number or stored.version
        changed = datasets.version(session, stored.id, number).description if number > 1 else {}
        dataset = Dataset(
            id=stored.id, created_at=stored.created_at, **stored.description | changed
        )
        labellers = [*dataset.labellers, *datasets.later_names(stored, "labellers", number)]
        columns = [*dataset.columns, *datasets.later_names(stored, "columns", number)]
        places = {name: place for place, name in enumerate(columns) if name is not None}
        dataset.labellers, dataset.columns = list(filter(None, labellers)), list(places)
        for word_list in filter(None, datasets.later_names(stored, "word_lists", number)):
            dataset.each_target = merged_word_lists([dataset.each_target, json.loads(word_list)])
        return cls(session, dataset, [name or "" for name in labellers], places)

    @classmethod
    def open(cls, session: Session, id: str, number: int | None = None) -> "Version":
        return cls.of(session, datasets.get(session, id), number)

    @classmethod
    def to_change(cls, session: Session, id: str) -> "Version":
        """The newest, which stays the newest until the transaction ends."""
        return cls.of(session, datasets.get(session, id, change=True))

    @property
    def all_rows(self) -> Rows:
        """The rising indices of the rows. Those that were taken back leave gaps."""
        rows = np.arange(self.dataset.next_index)
        return rows[self.has_rows(rows)] if self.dataset.taken_back_count else rows

    def has_rows(self, rows: Rows) -> Mask:
        """For each of these indices, whether a row has it."""
        exist = (rows >= 0) & (rows < self.dataset.next_index)
        if len(self._gaps):
            exist &= np.searchsorted(self._gaps, rows, "right") % 2 == 0
        return exist

    def labelled_rows(self) -> Rows:
        if not self.dataset.unlabelled_count:
            return self.all_rows
        return np.flatnonzero(np.bincount(self.labels_given().rows))

    def records(self, rows: Rows | None = None) -> Records:
        """Each labeller's newest label, withdrawal or skip, for all rows or for these."""
        return blocks.newest(self.history(rows))

    def history(self, rows: Rows | None = None) -> Records:
        """All records that have not been taken back, for all rows or for these, oldest first."""
        dataset = self.dataset
        return self._standing(blocks.read_records(self.session, dataset.id, dataset.version, rows))

    def records_between(self, after: int, until: int) -> Records:
        """As `records`, but of those made between two versions, for rows that were there before."""
        made = blocks.records_since(self.session, self.dataset.id, after, until)
        return blocks.newest(self._standing(made))

    def labels_given(self, rows: Rows | None = None) -> LabelRecords:
        return counting(self.records(rows), self.labellers)

    def column(self, name: str, rows: Rows) -> list[str]:
        """One of the other columns' cells, for the rows at these rising indices."""
        columns = self.dataset.columns
        if name not in self.column_places:
            raise InvalidInput(
                f"The dataset has no column '{name[:60]}'. Its other columns are: "
                f"{', '.join(columns[:50]) or 'none'}.",
                code="unknown_column",
                field="column",
                candidates=columns,
            )
        cells = self.stored_cells(name, rows)
        if later := self._cells_of_later_files.get(name):
            return list(map(later.get, rows.tolist(), cells))
        return cells

    def stored_cells(self, name: str, rows: Rows) -> list[str]:
        """Those that the rows came with, even from a file that was taken back."""
        if name not in self.column_places:
            return [""] * len(rows)
        return blocks.read_column(self.session, self.dataset.id, self.column_places[name], rows)

    def texts(self, rows: Rows) -> tuple[Texts, Sequence[str | None] | None]:
        """The rows at these rising indices, and their ids."""
        about = self.dataset
        texts, ids, targets = blocks.read_rows(self.session, about.id, rows)
        return Texts(texts, targets, tuple(about.target), about.language, about.each_target), ids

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
        """All rows, with these of the other columns."""
        rows, given = self.all_rows, self.labels_given()
        cells = {name: self.column(name, rows) for name in columns}
        inputs, ids = self.texts(rows)
        given = replace(given, rows=np.searchsorted(rows, given.rows))
        return Snapshot(inputs, self.dataset.scale, given, ids, cells, rows)

    def reviewed(self) -> Reviewed | None:
        """What `FINAL` has made of the rows of reviews, against their labels before the first."""
        drawn = batches.of_dataset(self.session, self.dataset.id, "review")
        if not (reviews := [batch for batch in drawn if batch.version < self.dataset.version]):
            return None
        given, before = self.labels_given(), np.full(self.dataset.next_index, UNANSWERED)
        for batch in reviews:
            rows = batches.unpack_rows(batch.rows)
            then = Version.open(self.session, self.dataset.id, batch.version)
            before[rows] = then.labels_given(rows).settled(rows)
        given = given.take(given.final & (before[given.rows] != UNANSWERED))
        changed = int((given.labels != before[given.rows]).sum())
        return Reviewed(row_count=len(given.rows), changed=changed) if len(given.rows) else None

    @property
    def taken_back_versions(self) -> list[int]:
        """The versions whose files had been taken back by this one."""
        return [change.version for change in self._taken_back]

    @cached_property
    def _every_added_file(self) -> list[tables.Change]:
        return changes.added_files(self.session, self.dataset.id, self.dataset.version)

    @property
    def added_files(self) -> list[tables.Change]:
        """Those that have not been taken back, oldest first."""
        gone = set(self.taken_back_versions)
        return [file for file in self._every_added_file if file.version not in gone]

    @property
    def file_rows(self) -> list[FileRows]:
        """For every file that gave indices to rows, even if it was taken back, oldest first."""
        added = [rows_of_file(file) for file in self._every_added_file]
        first = Version.open(self.session, self.dataset.id, 1).dataset
        return [FileRows(1, 0, first.total_count, first.labelled_at_random, first.columns), *added]

    @cached_property
    def _taken_back(self) -> list[tables.Change]:
        return changes.taken_back(self.session, self.dataset.id, self.dataset.version)

    @cached_property
    def _gaps(self) -> Rows:
        """The rising indices at which each run of rows that were taken back starts and stops."""
        gone = self._taken_back if self.dataset.taken_back_count else []
        edges = [edge for change in gone if change.file for edge in change.file["gaps"]]
        return np.sort(np.array(edges, np.intp))

    @cached_property
    def _cells_of_later_files(self) -> dict[str, dict[int, str]]:
        """A row that has outlasted its own file has the cells of the next file that had it."""
        gone = [rows_of_file(change) for change in self._taken_back if change.file]
        rows = np.concatenate([np.arange(0), *(np.arange(x.start, x.stop) for x in gone)])
        rows = rows[self.has_rows(rows)]
        found = defaultdict[str, dict[int, str]](dict)
        for file in self.added_files if gone else ():
            if not len(rows):
                break
            has = np.isin(rows, batches.unpack_rows(file.known_rows or b""))
            own, rows = set(rows[has].tolist()), rows[~has]
            for name in set(self.dataset.columns) - set(rows_of_file(file).columns):
                found[name].update(dict.fromkeys(own, ""))
            for name, cells in changes.unpack_cells(file.other_cells if own else None).items():
                found[name].update((row, cell) for row, cell in cells if row in own)
        return found

    def _standing(self, records: Records) -> Records:
        """Without those of files that were taken back, and those of rows that went with them."""
        if not len(records) or not self.taken_back_versions:
            return records
        stand = ~np.isin(records["version"], self.taken_back_versions)
        return records[stand & self.has_rows(records["row"])]


def rows_of_file(added: tables.Change) -> FileRows:
    file = added.file or {}
    start, stop = file["first_index"], file["first_index"] + file["row_count"]
    return FileRows(added.version, start, stop, file["labelled_at_random"], file["columns"])


def counting(records: Records, labellers: Sequence[str]) -> LabelRecords:
    """The records that give a label, without the withdrawals and skips."""
    given = records[records["label"] >= 0]
    rows, given_by = given["row"].astype(np.intp), given["labeller"].astype(np.intp)
    return LabelRecords(tuple(labellers), rows, given_by, given["label"].astype(np.int8))
