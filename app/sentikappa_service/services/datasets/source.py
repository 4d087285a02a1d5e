"""A stored dataset as the source of a job's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.labellers import labeller_agreement
from sentikappa.core.results import LabellerAgreement
from sentikappa.evaluation.compared_systems import GivenAnswers
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets, uploaded_predictions


@dataclass(frozen=True)
class StoredDataset:
    context: AppContext
    description: datasets.Dataset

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
