"""Taking back an added file or a returned sheet, in a new version. Other work since then stays."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.results import Document
from sentikappa.errors import Conflict
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets.next_version import advanced, store_version
from sentikappa_service.services.datasets.versions import Version, counting, rows_of_file
from sentikappa_service.store import batches, blocks, changes, datasets, tables
from sentikappa_service.store.blocks import Records


class Consequences(Document):
    """What taking a change back would do."""

    leaving_rows: int
    staying_rows: int
    """Rows that the file added, and that a later file had too."""
    other_labels: int
    """Labels that the leaving rows were given since, which leave with them."""


def consequences(context: AppContext, dataset_id: str, change_id: str) -> Consequences:
    with context.database.read() as session:
        opened = Version.open(session, dataset_id)
        change = changes.get(session, dataset_id, change_id)
        leaving = _TakingBack(opened, change).leaving_rows
        records = opened.records(leaving)
        own = _added_rows(change)
        return Consequences(
            leaving_rows=len(leaving),
            staying_rows=len(np.setdiff1d(own, leaving)),
            other_labels=((records["label"] >= 0) & (records["version"] != change.version)).sum(),
        )


def take_back(context: AppContext, dataset_id: str, change_id: str) -> None:
    """The file's records no longer count, and the rows that only it had leave. No index shifts."""
    with context.database.write() as session:
        opened = Version.to_change(session, dataset_id)
        change = changes.get(session, dataset_id, change_id)
        undoing = _TakingBack(opened, change)
        rows, labellers = undoing.touched_rows, opened.labellers
        staying = np.setdiff1d(rows, undoing.leaving_rows, assume_unique=True)
        history = opened.history(rows)
        before = counting(blocks.newest(history), labellers).settled(rows)
        after = counting(blocks.newest(undoing.rest(history)), labellers).settled(staying)
        new = advanced(opened.dataset, f"without {change.version}".encode(), before, after)
        datasets.take_back_names(
            session,
            dataset_id,
            new.version,
            labellers=undoing.leaving_labellers(history),
            columns=undoing.leaving_columns(),
            word_lists=undoing.leaving_word_lists(),
        )
        store_version(opened, new)
        change.taken_back_version = new.version
        if change.file is not None:
            change.file = change.file | {"gaps": _run_edges(undoing.leaving_rows)}


@dataclass(frozen=True)
class _TakingBack:
    opened: Version
    change: tables.Change

    @cached_property
    def leaving_rows(self) -> Rows:
        """Its own, and any that stayed only for its sake when an earlier file was taken back."""
        if self.change.kind != "rows":
            return np.empty(0, np.intp)
        self._check_later_files()
        rows = np.union1d(_added_rows(self.change), _known_rows(self.change))
        for file in self.opened.file_rows:
            if file.version not in (self.change.version, *self.opened.taken_back_versions):
                rows = rows[(rows < file.start) | (rows >= file.stop)]
        others = [x for x in self.opened.added_files if x.version != self.change.version]
        rows = np.setdiff1d(rows, np.concatenate([rows[:0], *map(_known_rows, others)]))
        return rows[self.opened.has_rows(rows)]

    @property
    def touched_rows(self) -> Rows:
        """Those that leave, or whose label may change."""
        version = self.change.version
        labelled = self.opened.records_between(version - 1, version)["row"]
        rows = np.unique(np.concatenate([labelled, _added_rows(self.change), self.leaving_rows]))
        return rows[self.opened.has_rows(rows)]

    def rest(self, records: Records) -> Records:
        """Those of these records that stay."""
        of_others: Mask = records["version"] != self.change.version
        return records[of_others & ~np.isin(records["row"], self.leaving_rows)]

    def leaving_labellers(self, touched: Records) -> set[str]:
        """Those who have no other record, such as a name that was mistyped."""
        places = np.setdiff1d(touched["labeller"], self.rest(touched)["labeller"])
        first = Version.open(self.opened.session, self.opened.dataset.id, 1).dataset
        if len(places := places[places >= len(first.labellers)]):
            places = places[~np.isin(places, self.rest(self.opened.history())["labeller"])]
        return {self.opened.labellers[place] for place in places.tolist()}

    def leaving_columns(self) -> set[str]:
        """Those that no other added file has. The first file's never leave."""
        kept = {name for file in self._other_files for name in file["columns"]}
        return set(self.opened.dataset.columns) - kept

    def leaving_word_lists(self) -> set[str]:
        """The `each_target` of its own, unless another file has the same."""

        def word_lists(files: list[dict[str, Any]]) -> set[str]:
            return {json.dumps(file["read_as"].get("each_target")) for file in files}

        own = [self.change.file] if self.change.file else []
        return word_lists(own) - word_lists(self._other_files)

    @property
    def _other_files(self) -> list[dict[str, Any]]:
        added = self.opened.added_files
        return [x.file for x in added if x.file and x.version != self.change.version]

    def _check_later_files(self) -> None:
        for later in self.opened.added_files:
            if later.version > self.change.version and later.known_rows is None:
                raise Conflict(
                    f"The later file '{later.description['name']}' may have had some of these rows "
                    "too. It was added by sentikappa 0.2.0, which did not record which.",
                    "Take that file back first, and add it again afterwards.",
                    code="later_file_overlaps",
                )


def _run_edges(rows: Rows) -> list[int]:
    """Where each run of these rising indices starts and stops: 3, 4, 7 gives 3, 5, 7, 8."""
    edges: list[int] = np.setxor1d(rows, rows + 1, assume_unique=True).tolist()
    return edges


def _known_rows(change: tables.Change) -> Rows:
    return batches.unpack_rows(change.known_rows or b"")


def _added_rows(change: tables.Change) -> Rows:
    if change.kind != "rows":
        return np.empty(0, np.intp)
    file = rows_of_file(change)
    return np.arange(file.start, file.stop)
