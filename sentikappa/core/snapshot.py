"""A dataset at one version: all its rows, labelled or not, and who gave which label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Rows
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

    @classmethod
    def of_one(cls, labels: Labels, labeller: str = FILE_LABELLER) -> "LabelRecords":
        """From one label for each row, `UNANSWERED` where it has none."""
        rows = np.flatnonzero(labels != UNANSWERED)
        return cls((labeller,), rows, np.zeros(len(rows), np.intp), labels[rows])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A row's position is its lasting `index`."""

    inputs: Texts
    scale: Scale
    records: LabelRecords
    ids: Sequence[str | None] | None = None
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The other columns, as they were written. A stored dataset loads only those asked for."""

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def labels(self) -> Labels:
        """Each row's label: `FINAL`'s, or else the most frequent. `UNANSWERED` if it has none."""
        records, labels = self.records, np.full(len(self), UNANSWERED, np.int8)
        labels[records.rows] = records.labels
        if len(records.labellers) > 1:
            rows, places = np.unique(records.rows, return_inverse=True)
            votes = np.zeros((len(rows), len(self.scale)))
            weights = [np.inf if name == FINAL else 1 for name in records.labellers]
            np.add.at(votes, (places, records.labels), np.take(weights, records.given_by))
            labels[rows] = (votes + tie_breakers(rows, len(self.scale))).argmax(1)
        return labels

    @cached_property
    def labelled_rows(self) -> Rows:
        return np.flatnonzero(self.labels != UNANSWERED)

    @cached_property
    def corpus(self) -> Corpus:
        """The labelled rows. `labelled_rows` gives their indices."""
        whole = Corpus(self.inputs, self.labels, self.scale, self.ids, self.fields)
        return whole if len(self.labelled_rows) == len(self) else whole.take(self.labelled_rows)


def tie_breakers(rows: Rows, label_count: int) -> Floats:
    """A lasting draw in [0, 1) for each row and label, whatever other rows there are.

    Leaving tied rows out would flatter every system and bias the shares.
    """
    mixed = rows.astype(np.uint64)[:, None] * np.uint64(128) + np.arange(label_count, dtype="u8")
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
        mixed = (mixed + np.uint64(1)) * np.uint64(factor)
        mixed ^= mixed >> np.uint64(30)
    return np.asarray((mixed >> np.uint64(32)) / 2**32)
