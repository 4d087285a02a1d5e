"""The database as the source of an experiment's datasets and of the models that it names."""

from functools import partial

from sentikappa.errors import redirecting
from sentikappa.pipelines.experiments.plans import Plan
from sentikappa.pipelines.experiments.sources import Sources
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.models.referenced import referenced_model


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
        StoredDataset(context, dataset), system_context, tested, partial(referenced_model, context)
    )


def planned_sources(context: AppContext, dataset_id: str, plan: Plan) -> Sources:
    """At the versions that the plan was made for."""
    versions = plan.dataset_version, plan.test_dataset_version
    return stored_sources(context, dataset_id, plan.protocol.test_dataset_id, versions)
