"""A stored dataset as the source of a job's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.labellers import labeller_agreement
from sentikappa.core.results import LabellerAgreement
from sentikappa.datasets.read_as import ReadAs, Skipped
from sentikappa.evaluation.compared_systems import GivenAnswers
from sentikappa.pipelines.sources.datasets import DatasetFile
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets, uploaded_predictions
from sentikappa_service.services.datasets.versions import Version


@dataclass(frozen=True)
class StoredDataset:
    context: AppContext
    description: datasets.Dataset

    @cached_property
    def files(self) -> Sequence[DatasetFile]:
        id = self.description.id
        with self.context.database.read() as session:
            files = [DatasetFile.first_of(Version.open(session, id, 1).dataset)]
            added = Version.open(session, id, self.description.version).added_files
            return files + [_added_file(change.file or {}) for change in added]

    @cached_property
    def labelled_rows(self) -> Rows:
        return datasets.labelled_rows(self.context, self.description.id, self.description.version)

    @cached_property
    def all_rows(self) -> Rows:
        return datasets.all_rows(self.context, self.description.id, self.description.version)

    def corpus(self, rows: Rows, columns: Sequence[str] = ()) -> Corpus:
        dataset = self.description
        return datasets.corpus(self.context, dataset.id, rows, dataset.version, columns)

    def labellers(self) -> LabellerAgreement | None:
        dataset = self.description
        if len(dataset.labellers) < 2:
            return None
        records = datasets.snapshot(self.context, dataset.id, dataset.version).records
        return labeller_agreement(records, dataset.scale)

    def uploaded(self, name: str, rows: Rows) -> GivenAnswers:
        return uploaded_predictions.given_answers(self.context, self.description.id, name, rows)


def _added_file(stored: dict[str, Any]) -> DatasetFile:
    return DatasetFile(
        stored["name"],
        stored["row_count"] + stored["known_count"],
        stored["labelled_at_random"],
        Skipped(**stored["skipped"]),
        ReadAs(**stored["read_as"]),
        has_known_rows=stored["known_count"] > 0,
    )
