"""Where a job gets its rows: from memory here, and from its database in the service."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus, Question
from sentikappa.core.labellers import labeller_agreement
from sentikappa.core.results import LabellerAgreement
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.description import Description
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import GivenAnswers

MOST_TEXTS_FOR_LANGUAGE_MODELS = 20_000
"""Above this many different texts, a language model reads them all only if it is named."""
SAMPLE_ROWS = 1_000
"""Enough rows to tell what a dataset's texts and columns are like."""


class DatasetSource(Protocol):
    """One version of a dataset. Nothing is loaded until it is asked for."""

    @property
    def description(self) -> Description: ...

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
