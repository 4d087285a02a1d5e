"""Checking a scoring: a random batch of its file's rows, for a person to label."""

from pydantic import Field

from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.labels import batches
from sentikappa_service.services.labels.batch_requests import MOST_ROWS, BatchRequest
from sentikappa_service.services.models import checked_files, scorings


class CheckingRequest(BatchRequest):
    size: int = Field(100, ge=1, le=MOST_ROWS, description="How many rows to label.")


def draw(
    context: AppContext,
    scoring_id: str,
    request: CheckingRequest,
    key: str | None = None,
    *,
    may_close: bool = True,
) -> batches.Batch:
    """The first batch makes the file a dataset of its own."""
    job = jobs.get(context, scorings.KIND, scoring_id)
    dataset = checked_files.make_dataset(context, job)
    return batches.draw(context, dataset.id, request, key, may_close=may_close, scoring_id=job.id)
