"""A dataset's next version: worked out first, so that it can be shown, and then stored as it is."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels, Mask, Rows
from sentikappa.core.snapshot import FINAL, LabelRecords, Snapshot
from sentikappa.core.targets import merged_word_lists
from sentikappa.core.values import value_key
from sentikappa.errors import TooLarge
from sentikappa_service.services.datasets.versions import Dataset, Version, counting
from sentikappa_service.store import blocks, datasets, row_index
from sentikappa_service.store.blocks import RECORD, SKIPPED, WITHDRAWN, Records, RowColumns

_MOST_LABELLERS = 10_000
_STORED_WITH_EACH_VERSION = {
    "version",
    "row_count",
    "unlabelled_count",
    "taken_back_count",
    "label_counts",
    "sha256",
}


class Entries(NamedTuple):
    """Labels, withdrawals and skips for rows that are there. Of two that clash, the last counts."""

    rows: Rows
    labellers: Sequence[str]
    labels: Rows

    @classmethod
    def joined(cls, parts: Sequence["Entries"]) -> "Entries":
        return cls(
            np.concatenate([part.rows for part in parts]),
            [name for part in parts for name in part.labellers],
            np.concatenate([part.labels for part in parts]),
        )

    def take(self, which: Mask) -> "Entries":
        labellers = [self.labellers[place] for place in np.flatnonzero(which).tolist()]
        return Entries(self.rows[which], labellers, self.labels[which])


@dataclass(frozen=True, eq=False)
class NextVersion:
    """What new rows and labels would make of a dataset."""

    opened: Version
    entries: Entries
    rows: Snapshot | None = None
    """To add at the end, with their own labels."""
    rows_hash: str = ""
    from_file: bool = False
    """A file's labels are all recorded, repeats too, so that they outlast taking back another."""
    skips_since: int | None = None
    """A skip is a repeat if that labeller has skipped the row since this version."""

    @property
    def changes_anything(self) -> bool:
        return self.rows is not None or bool(self.is_news.any())

    @cached_property
    def sent(self) -> Records:
        """The entries as records, one for each row and labeller, sorted by row."""
        rows, names, labels = self.entries
        places = np.fromiter(map(self._places.__getitem__, names), np.intp, len(names))
        return blocks.newest(_records(rows, places, labels, self.opened.dataset.version + 1))

    @cached_property
    def replaced(self) -> Records:
        """For each of `sent`, that labeller's record so far, or else a withdrawal."""
        none = np.array([(2**31 - 1, 0, WITHDRAWN, 0)], RECORD)
        old = np.concatenate([self._old, none])
        keys, old_keys = blocks.record_keys(self.sent), blocks.record_keys(old)
        places = np.searchsorted(old_keys, keys)
        return old[np.where(old_keys[places] == keys, places, -1)]

    @cached_property
    def is_news(self) -> Mask:
        """Which of `sent` are no repeats."""
        labels, before = self.sent["label"], self.replaced["label"]
        since = self.opened.dataset.version if self.skips_since is None else self.skips_since
        skipped_before = (before == SKIPPED) & (self.replaced["version"] > since)
        new_skip = self._may_stand & ~skipped_before
        is_news: Mask = np.where(labels == SKIPPED, new_skip, labels != before)
        return is_news

    @cached_property
    def added_records(self) -> Records:
        """The labels that the new rows bring."""
        old = self.opened.dataset
        if self.rows is None:
            return np.empty(0, RECORD)
        return _file_records(self.rows.records, self._places, old.next_index, old.version + 1)

    @cached_property
    def labellers(self) -> list[str]:
        """By the place that records give, with any new ones at the end."""
        labellers = list(self.opened.labellers)
        for name, place in self._places.items():
            if place == len(labellers):
                labellers.append(FINAL if value_key(name) == FINAL else name)
        return labellers

    @cached_property
    def dataset(self) -> Dataset:
        """As it will be described."""
        old, rows = self.opened.dataset, self._touched_rows
        if not self.changes_anything:
            return old
        records = blocks.newest(np.concatenate([self._old, self._kept]))
        new_rows = old.next_index + np.arange(len(self.rows or ()))
        before = counting(self._old, self.labellers).settled(rows)
        after = counting(records, self.labellers).settled(rows)
        added = counting(self.added_records, self.labellers).settled(new_rows)
        change = self.rows_hash.encode() + self._kept.tobytes()
        new = advanced(old, change, before, np.concatenate([after, added]))
        new.labellers = list(filter(None, self.labellers))
        new.columns = list(dict.fromkeys([*old.columns, *(self.rows.columns if self.rows else ())]))
        new.each_target = merged_word_lists([old.each_target, self._word_list]) or None
        return new

    def store(self) -> None:
        """Makes it the newest version, if it changes anything. `opened` must be `to_change`."""
        if not self.changes_anything:
            return
        session, old, new = self.opened.session, self.opened.dataset, self.dataset
        labellers, columns = new.labellers[len(old.labellers) :], new.columns[len(old.columns) :]
        word_lists = [] if new.each_target == old.each_target else [json.dumps(self._word_list)]
        datasets.add_names(
            session,
            new.id,
            new.version,
            labellers=labellers,
            columns=columns,
            word_lists=word_lists,
        )
        store_version(self.opened, new, self._kept)
        blocks.append_records(session, new.id, np.concatenate([self._kept, self.added_records]))
        if self.rows is not None:
            _append_rows(Version.open(session, new.id, new.version), old.next_index, self.rows)

    @property
    def _word_list(self) -> dict[str, list[str]]:
        """The `each_target` that the new rows were read with."""
        given = self.rows.inputs.each_target if self.rows else None
        return {name: list(words) for name, words in (given or {}).items()}

    @cached_property
    def _places(self) -> dict[str, int]:
        """Each name's place. Case does not count: one person must not become two who agree."""
        known = self.opened.labellers
        names = [
            *self.entries.labellers,
            *(self.rows.records.active_labellers if self.rows else ()),
        ]
        exact = {name: place for place, name in enumerate(known)}
        places = {name: exact.get(name, -1) for name in dict.fromkeys(names)}
        if others := [name for name, place in places.items() if place < 0]:
            folded = {value_key(name): place for name, place in reversed(exact.items())}
            count = len(known)
            for name in others:
                places[name] = folded.setdefault(value_key(name), count)
                count += places[name] == count
            if count > len(known) and count > _MOST_LABELLERS + 1:  # One more for `FINAL`.
                raise TooLarge(f"The limit is {_MOST_LABELLERS:,} labellers.", field="labeller")
        return places

    @cached_property
    def _touched_rows(self) -> Rows:
        return np.unique(self.entries.rows)

    @cached_property
    def _old(self) -> Records:
        return self.opened.records(self._touched_rows)

    @property
    def _may_stand(self) -> Mask:
        """A skip from a screen or a sheet that is out of date must not take a label away."""
        stands: Mask = (self.sent["label"] != SKIPPED) | (self.replaced["label"] < 0)
        return stands

    @cached_property
    def _kept(self) -> Records:
        return self.sent[self._may_stand if self.from_file else self.is_news]


def advanced(old: Dataset, change: bytes, before: Labels, after: Labels) -> Dataset:
    """The description of the next version, with its counts and its hash.

    Args:
        old: The newest version's.
        change: What the hash is to take in.
        before: The labels that the changed rows had, those that go included.
        after: The labels of the changed rows that stay, and of any new rows.
    """
    size = len(old.labels) + 1
    gained = np.bincount(after - UNANSWERED, minlength=size)
    gained -= np.bincount(before - UNANSWERED, minlength=size)
    counts = (gained[1:] + [old.label_counts[label] for label in old.labels]).tolist()
    return old.model_copy(
        update={
            "version": old.version + 1,
            "row_count": sum(counts),
            "unlabelled_count": old.unlabelled_count + int(gained[0]),
            "taken_back_count": old.taken_back_count + max(0, len(before) - len(after)),
            "label_counts": dict(zip(old.labels, counts, strict=True)),
            "sha256": sha256(old.sha256.encode() + change).hexdigest(),
        }
    )


def store_version(opened: Version, new: Dataset, records: Records | None = None) -> None:
    """`records` are those that the version gives to rows that were there before."""
    logged = b"" if records is None else records.tobytes()
    changed = new.model_dump(include=_STORED_WITH_EACH_VERSION)
    datasets.add_version(opened.session, new.id, new.version, changed, logged)


def store_first_rows(opened: Version, rows: Snapshot) -> None:
    """Stores the rows and labels of a new dataset's first version."""
    places = {name: place for place, name in enumerate(opened.labellers)}
    _append_rows(opened, 0, rows)
    records = _file_records(rows.records, places, start=0, version=1)
    blocks.append_records(opened.session, opened.dataset.id, records)


def _append_rows(opened: Version, start: int, rows: Snapshot) -> None:
    session, id, inputs = opened.session, opened.dataset.id, rows.inputs
    columns = RowColumns(inputs.texts, rows.ids, inputs.row_targets)
    blocks.append_rows(session, id, start, columns)
    row_index.append(session, id, start, columns)
    for name, cells in rows.columns.items():
        blocks.append_column(session, id, opened.column_places[name], start, cells)


def _file_records(given: LabelRecords, places: dict[str, int], start: int, version: int) -> Records:
    """A file's labels as records, with its rows counted from `start`."""
    labellers = np.array([places.get(name, -1) for name in given.labellers], np.intp)
    return blocks.newest(
        _records(given.rows + start, labellers[given.given_by], given.labels, version)
    )


def _records(rows: Rows, labellers: Rows, labels: Rows | Labels, version: int) -> Records:
    records = np.empty(len(rows), RECORD)
    records["row"], records["labeller"], records["label"] = rows, labellers, labels
    records["version"] = version
    return records
