"""What the pages show of a scored file's check."""

from typing import NamedTuple

from sentikappa.core.results import Estimate, LabelMatch
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.datasets import Dataset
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
    match: LabelMatch | None = None
    """For the whole file if a random sample speaks for it, and else on the labelled rows."""


def check_of(context: AppContext, scoring: Scoring, model: ModelJob) -> Check:
    expected = _expected_accuracy(scoring, model)
    if scoring.checked_dataset_id is None:
        return Check(expected)
    dataset = datasets.get(context, scoring.checked_dataset_id)
    match = (scoring.checked.whole_file or scoring.checked) if scoring.checked else None
    found = match.accuracy.high if match else None
    is_worse = found is not None and expected is not None and found < (expected.low or 0)
    return Check(expected, is_worse, dataset, batches.open_batch(context, dataset.id), match)


def _expected_accuracy(scoring: Scoring, model: ModelJob) -> Estimate | None:
    scores = model.expected or model.cross_validation
    if scores is None:
        return None
    by_limit = {level.min_confidence: level.accuracy for level in scores.by_confidence}
    accuracy = by_limit.get(scoring.min_confidence) if scoring.min_confidence else scores.accuracy
    return accuracy if accuracy and accuracy.value is not None else None
