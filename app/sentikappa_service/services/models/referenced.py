"""The stored model that a request names as `model:ID`."""

from collections.abc import Sequence
from functools import cache

from sentikappa.errors import InvalidInput, NotFound
from sentikappa.pipelines.models.referenced import ReferencedModel
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import models


def referenced_model(
    context: AppContext, id: str, dataset_id: str | None = None
) -> ReferencedModel:
    """`dataset_id` is that of the job which uses it."""
    try:
        job = jobs.succeeded(context, models.KIND, id)
        saved = models.read(context, job)
    except NotFound as error:
        raise InvalidInput(error.cause, "Name another in $systems.", field="systems") from None

    @cache
    def training_texts() -> Sequence[str]:
        if saved.info.kind != "trained":
            return []
        corpus = datasets.corpus(context, job.dataset_id, version=saved.info.dataset_version)
        return corpus.inputs.texts

    # Paid answers about new texts go with the model's dataset in a purge.
    system_context = context.for_systems(saved.info.language, job.dataset_id)
    return ReferencedModel(saved, system_context, training_texts, job.dataset_id == dataset_id)
