"""Where a job gets its rows: from memory here, and from its database in the service."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus, Question
from sentikappa.core.labellers import labeller_agreement
from sentikappa.core.results import LabellerAgreement
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.description import Description
from sentikappa.datasets.read_as import LEFT_OUT, ReadAs, Skipped
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import GivenAnswers

MOST_TEXTS_FOR_LANGUAGE_MODELS = 20_000
"""Above this many different texts, a language model reads them all only if it is named."""
SAMPLE_ROWS = 1_000
"""Enough rows to tell what a dataset's texts and columns are like."""


class DatasetFile(NamedTuple):
    """The file that a dataset began with, or one that was added."""

    name: str
    row_count: int
    """With any that the dataset had already."""
    labelled_at_random: bool
    skipped: Skipped
    read_as: ReadAs
    has_known_rows: bool = False

    @classmethod
    def first_of(cls, dataset: Description) -> "DatasetFile":
        """`dataset` must be the first version."""
        at_random = dataset.labelled_at_random
        return cls(dataset.name, dataset.total_count, at_random, dataset.skipped, dataset.read_as)

    @property
    def has_dropped_rows(self) -> bool:
        """Whether `drop_labels` left any out."""
        return any(x.reason.endswith(LEFT_OUT) for x in self.skipped.reasons)


class DatasetSource(Protocol):
    """One version of a dataset. Nothing is loaded until it is asked for."""

    @property
    def description(self) -> Description: ...

    @property
    def files(self) -> Sequence[DatasetFile]:
        """Oldest first, without those that were taken back."""

    @property
    def labelled_rows(self) -> Rows:
        """Their lasting indices."""

    @property
    def all_rows(self) -> Rows:
        """The lasting indices of its rows, labelled or not."""

    def corpus(self, rows: Rows, columns: Sequence[str] = ()) -> Corpus:
        """The rows at these indices, with these of the other columns."""

    def labellers(self) -> LabellerAgreement | None: ...

    def uploaded(self, name: str, rows: Rows) -> GivenAnswers:
        """Another tool's answers for these rows. Raises `InvalidInput` if there are none."""


@dataclass(frozen=True)
class ReadDataset:
    """A dataset that was just read from a file or a frame."""

    description: Description
    snapshot: Snapshot

    @property
    def files(self) -> Sequence[DatasetFile]:
        return [DatasetFile.first_of(self.description)]

    @property
    def labelled_rows(self) -> Rows:
        return self.snapshot.labelled_rows

    @property
    def all_rows(self) -> Rows:
        return np.arange(self.description.total_count)

    def corpus(self, rows: Rows, columns: Sequence[str] = ()) -> Corpus:
        read = self.snapshot
        if np.array_equal(rows, self.labelled_rows):
            return read.corpus  # Its copies were found for the audit already.
        kept = {name: read.columns[name] for name in columns}
        return Corpus(read.inputs, read.labels, read.scale, read.ids, kept).take(rows)

    def labellers(self) -> LabellerAgreement | None:
        return labeller_agreement(self.snapshot.records, self.snapshot.scale)

    def uploaded(self, name: str, rows: Rows) -> GivenAnswers:
        raise InvalidInput(
            "Uploaded predictions belong to a dataset on a server.",
            "Put the answers in a column, and name that in $systems as column:NAME.",
            code="needs_server",
            field="systems",
        )


def sample_of(dataset: DatasetSource, columns: Sequence[str] = ()) -> Corpus:
    """The first labelled rows, for questions whose answer must not wait for a large corpus."""
    return dataset.corpus(dataset.labelled_rows[:SAMPLE_ROWS], columns)


def has_many_texts(selections: Sequence[tuple[DatasetSource, Rows]], most: int) -> bool:
    """Whether these rows of these datasets hold more than so many different texts."""
    if sum(len(rows) for _, rows in selections) <= most:
        return False
    seen: set[Question] = set()
    # Most large datasets need only their first part read.
    step = most + SAMPLE_ROWS
    for dataset, rows in selections:
        for start in range(0, len(rows), step):
            seen.update(dataset.corpus(rows[start : start + step]).inputs.questions())
            if len(seen) > most:
                return True
    return False
