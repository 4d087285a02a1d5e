"""Checking a scoring: its rows join the model's dataset, and a random batch is drawn to label."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pydantic import Field

from sentikappa.errors import Conflict
from sentikappa.pipelines.models.scoring import unpack_rows
from sentikappa.reading import JsonRows, read_rows
from sentikappa.reading.contents.later_files import LaterReading
from sentikappa.reading.options import JsonRow
from sentikappa_service.services.changes import added_rows
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.labels import batches
from sentikappa_service.services.models import scorings
from sentikappa_service.store.tables import Job


class CheckingRequest(batches.BatchRequest):
    size: int = Field(100, ge=1, le=batches.MOST_ROWS, description="How many rows to label.")


def draw(
    context: AppContext, scoring_id: str, request: CheckingRequest, key: str | None = None
) -> batches.Batch:
    """The rows go in without the model's labels, and only once, however often they are scored."""
    job = jobs.get(context, scorings.KIND, scoring_id)
    plan, dataset = scorings.ScoringPlan(**job.plan), datasets.get(context, job.dataset_id)
    body = JsonRows(rows=[], language=dataset.language)
    body = body.model_copy(update={"rows": _Rows(context, job, plan)})
    reading = read_rows(body, context.settings, scale=dataset.scale)
    reading = replace(reading, name=plan.name, read_as=plan.read_as)
    try:
        later, adding = (
            LaterReading(reading, [], [], []),
            added_rows.AddingOptions(known_rows="skip"),
        )
        added_rows.add(context, dataset.id, later, adding, f"scoring:{plan.sha256}:{plan.columns}")
    except Conflict as error:
        if error.code != "no_new_rows":
            raise
    return batches.draw(context, dataset.id, request, key)


@dataclass(frozen=True)
class _Rows:
    """Unpacked a part at a time on each pass, as a list of them all would take gigabytes."""

    context: AppContext
    job: Job
    plan: scorings.ScoringPlan

    def __iter__(self) -> Iterator[JsonRow]:
        read_as = self.plan.read_as
        own = read_as.text_column, read_as.id_column, read_as.target_column
        others = [(place, name) for place, name in enumerate(self.plan.columns) if name not in own]
        for part in scorings.stored_parts(self.context, self.job, "texts"):
            for id, text, aliases, cells in unpack_rows(part):
                yield JsonRow(
                    text=text,
                    id=id,
                    target=list(aliases) or None,
                    fields={name: cells[place] for place, name in others},
                )
