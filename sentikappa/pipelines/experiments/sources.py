"""Where an experiment gets its rows: from memory here, and from its database in the service."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.labellers import labeller_agreement
from sentikappa.core.results import LabellerAgreement
from sentikappa.core.scale import Scale
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.description import Description
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers
from sentikappa.systems.definition import SystemContext


class DatasetSource(Protocol):
    """One version of a dataset. Nothing is loaded until it is asked for."""

    @property
    def description(self) -> Description: ...

    @property
    def labelled_rows(self) -> Rows:
        """Their lasting indices."""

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


class SavedModel(NamedTuple):
    compared: ComparedSystem
    training_texts: Callable[[], Texts]


def _no_saved_models(id: str, name: str, scale: Scale) -> SavedModel:
    raise InvalidInput(
        "Stored models belong to a server.",
        "Put the model's labels in a column, and name that in $systems as column:NAME.",
        code="needs_server",
        field="systems",
    )


@dataclass(frozen=True)
class Sources:
    """All that an experiment reads besides its plan."""

    dataset: DatasetSource
    context: SystemContext
    """Its `language` and `scale` are replaced by the dataset's."""
    test_dataset: DatasetSource | None = None
    saved_model: Callable[[str, str, Scale], SavedModel] = _no_saved_models
    """For `model:ID`: from the id, the name to enter it under and the labels to answer with."""

    @property
    def datasets(self) -> list[DatasetSource]:
        """The one whose rows are tested comes last."""
        return [self.dataset, *filter(None, [self.test_dataset])]
