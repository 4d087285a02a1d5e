"""A dataset at one version: all its rows, labelled or not, and who gave which label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.scale import Scale

FINAL = "final"
"""The labeller whose label settles a row."""

FILE_LABELLER = "file"
"""Who gave the labels of a file that names no labeller."""


@dataclass(frozen=True, eq=False)
class LabelRecords:
    """The labels that count: at most one for each row and labeller."""

    labellers: tuple[str, ...]
    rows: Rows
    given_by: Rows
    """Positions in `labellers`."""
    labels: Labels

    def take(self, which: Mask) -> "LabelRecords":
        return LabelRecords(
            self.labellers, self.rows[which], self.given_by[which], self.labels[which]
        )

    @property
    def active_labellers(self) -> list[str]:
        """Those that have a record."""
        return [self.labellers[at] for at in np.flatnonzero(np.bincount(self.given_by))]

    @property
    def final(self) -> Mask:
        """The records that `FINAL` gave."""
        return np.array([name == FINAL for name in self.labellers], np.bool_)[self.given_by]

    def settled(self, rows: Rows) -> Labels:
        """These rows' labels: `FINAL`'s, or else the most frequent, or else `UNANSWERED`."""
        having, labels = self.rows, self.labels
        if (np.diff(having) <= 0).any():
            having, places = np.unique(having, return_inverse=True)
            votes = tie_breakers(having, int(labels.max()) + 1)
            np.add.at(votes, (places, labels), np.where(self.final, np.inf, 1))
            labels = votes.argmax(1).astype(np.int8)
        places = np.searchsorted(having, rows)
        found = np.append(having, -1)[places] == rows
        return np.where(found, np.append(labels, 0)[places], UNANSWERED).astype(np.int8)

    def disagreed(self) -> Rows:
        """The rows that were given different labels, settled or not."""
        rows = np.unique(self.rows * 128 + self.labels) // 128
        return np.unique(rows[1:][np.diff(rows) == 0])

    def disputed(self) -> Rows:
        """The rows on which labellers differ, and that `FINAL` has not settled."""
        return np.setdiff1d(self.disagreed(), self.rows[self.final])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All rows in the order of their lasting indices. Its members name a row by its position."""

    inputs: Texts
    scale: Scale
    records: LabelRecords
    ids: Sequence[str | None] | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The other columns, as they were written. A stored dataset loads only those asked for."""
    stored_indices: Rows | None = None
    """Of a stored dataset, in which rows that were taken back leave gaps."""

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def indices(self) -> Rows:
        """Each row's lasting `index`."""
        return np.arange(len(self)) if self.stored_indices is None else self.stored_indices

    @cached_property
    def labels(self) -> Labels:
        """Each row's label, `UNANSWERED` if it has none."""
        return replace(self.records, rows=self.indices[self.records.rows]).settled(self.indices)

    @cached_property
    def labelled_rows(self) -> Rows:
        return np.flatnonzero(self.labels != UNANSWERED)

    @cached_property
    def corpus(self) -> Corpus:
        """The labelled rows. `labelled_rows` gives their positions."""
        whole, rows = self.all_rows, self.labelled_rows
        return whole if len(rows) == len(self) else whole.take(rows)

    @property
    def all_rows(self) -> Corpus:
        """With `UNANSWERED` among the labels, so not for training or metrics."""
        return Corpus(self.inputs, self.labels, self.scale, self.ids, self.columns)

    def take(self, rows: Rows) -> "Snapshot":
        """The rows at these rising positions, counted from 0 again."""
        part, given = self.all_rows.take(rows), self.records.take(np.isin(self.records.rows, rows))
        given = replace(given, rows=np.searchsorted(rows, given.rows))
        return Snapshot(part.inputs, self.scale, given, part.ids, part.columns)


def tie_breakers(rows: Rows, label_count: int) -> Floats:
    """A lasting draw in [0, 1) for each row and label, whatever other rows there are.

    Leaving tied rows out would flatter every system and bias the shares.
    """
    mixed = rows.astype(np.uint64)[:, None] * np.uint64(128) + np.arange(label_count, dtype="u8")
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
        mixed = (mixed + np.uint64(1)) * np.uint64(factor)
        mixed ^= mixed >> np.uint64(30)
    return np.asarray((mixed >> np.uint64(32)) / 2**32)
