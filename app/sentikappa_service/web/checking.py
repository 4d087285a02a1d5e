"""What the pages show of a scored file's check."""

from typing import NamedTuple

from sentikappa.core.results import Estimate
from sentikappa.pipelines.shares.suggestions import suggest
from sentikappa.systems.references import SystemReference
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.datasets import Dataset
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.labels import batches
from sentikappa_service.services.labels.batches import Batch
from sentikappa_service.services.models.models import ModelJob
from sentikappa_service.services.models.scorings import Scoring


class Check(NamedTuple):
    expected: Estimate | None
    """The share of rows that the model should match, at the scoring's `min_confidence`."""
    is_worse: bool = False
    """Whether the share that it did match is lower beyond both intervals."""
    dataset: Dataset | None = None
    open_batch: Batch | None = None
    shares_fields: dict[str, str] | None = None
    """What the shares' form would send for this file and this model."""


def check_of(context: AppContext, scoring: Scoring, model: ModelJob) -> Check:
    expected = _expected_accuracy(scoring, model)
    if scoring.checked_dataset_id is None:
        return Check(expected)
    dataset = datasets.get(context, scoring.checked_dataset_id)
    found = scoring.checked.accuracy.high if scoring.checked else None
    is_worse = found is not None and expected is not None and found < (expected.low or 0)
    open_batch = batches.open_batch(context, dataset.id)
    return Check(expected, is_worse, dataset, open_batch, _shares_fields(context, dataset, model))


def _expected_accuracy(scoring: Scoring, model: ModelJob) -> Estimate | None:
    if model.expected is None:
        return None
    by_limit = {level.min_confidence: level.accuracy for level in model.expected.by_confidence}
    limit = scoring.min_confidence
    accuracy = by_limit.get(limit) if limit else model.expected.accuracy
    return accuracy if accuracy and accuracy.value is not None else None


def _shares_fields(context: AppContext, dataset: Dataset, model: ModelJob) -> dict[str, str]:
    suggested = suggest(StoredDataset(context, dataset))
    fields = {
        "system": str(SystemReference("model", model.id)) if model.kind == "trained" else None,
        "by": suggested.by,
        "period": suggested.unit,
        "period_column": next(iter(suggested.date_columns), None),
    }
    return {name: value for name, value in fields.items() if value}
