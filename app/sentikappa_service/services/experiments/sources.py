"""The database as the source of an experiment's rows, uploaded answers and stored models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.labellers import labeller_agreement
from sentikappa.core.results import LabellerAgreement
from sentikappa.core.scale import Scale
from sentikappa.errors import InvalidInput, NotFound, redirecting
from sentikappa.evaluation.compared_systems import GivenAnswers
from sentikappa.pipelines.experiments.plans import Plan
from sentikappa.pipelines.experiments.sources import SavedModel, Sources
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets, uploaded_predictions


@dataclass(frozen=True)
class StoredDataset:
    context: AppContext
    description: datasets.Dataset

    @cached_property
    def labelled_rows(self) -> Rows:
        return datasets.labelled_rows(self.context, self.description.id, self.description.version)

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


def stored_sources(
    context: AppContext,
    dataset_id: str,
    test_dataset_id: str | None = None,
    versions: tuple[int | None, int | None] = (None, None),
) -> Sources:
    """A version of None is the newest."""
    # A file's own audit stands for later versions too: its doubts are about the scale.
    dataset, tested = datasets.get(context, dataset_id, versions[0]), None
    if test_dataset_id is not None:
        with redirecting("dataset_id", to="test_dataset_id"):
            tested = StoredDataset(context, datasets.get(context, test_dataset_id, versions[1]))
    system_context = context.for_systems(dataset.language, dataset.id)
    return Sources(
        StoredDataset(context, dataset), system_context, tested, partial(_saved_model, context)
    )


def planned_sources(context: AppContext, dataset_id: str, plan: Plan) -> Sources:
    """At the versions that the plan was made for."""
    versions = plan.dataset_version, plan.test_dataset_version
    return stored_sources(context, dataset_id, plan.protocol.test_dataset_id, versions)


def _saved_model(context: AppContext, id: str, name: str, scale: Scale) -> SavedModel:
    from sentikappa_service.services.models import serving  # Models are made from experiments.

    try:
        stored = serving.as_system(context, id, name, scale)
    except NotFound as error:
        raise InvalidInput(error.cause, "Check model:ID in $systems.", field="systems") from None

    @cache
    def training_texts() -> Texts:
        rows, version = stored.training_rows, stored.dataset_version
        return datasets.corpus(context, stored.dataset_id, rows, version).inputs

    return SavedModel(stored.compared, training_texts)
