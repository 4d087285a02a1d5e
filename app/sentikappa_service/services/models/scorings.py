"""Scoring a whole file with a model. Its rows and its answers are stored in parts, so that neither
the worker nor the download ever holds more than a few."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence

from pydantic import Field

from sentikappa.core.progress import Progress
from sentikappa.pipelines.jobs.quotes import Fingerprint, Quote
from sentikappa.pipelines.models import scoring
from sentikappa.pipelines.models.scorer import Tally, as_workbook_rows
from sentikappa.pipelines.models.scoring import (
    PreparedScoring,
    ScoringOptions,
    ScoringSummary,
    TableDescription,
)
from sentikappa.reading import Upload
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import agreements, jobs, submitting
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.services.models import checked_files, models
from sentikappa_service.services.models.checked_files import Checked
from sentikappa_service.services.models.scored_rows import stored_parts
from sentikappa_service.services.models.scoring_parts import score_parts
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.store.tables import Job

KIND = "scoring"


class ScoringPlan(TableDescription):
    model_id: str
    name: str = Field(description="The file's.")
    min_confidence: float | None = None
    max_calls: int | None


class Scoring(ScoringPlan, ScoringSummary, jobs.JobState):
    checked_dataset_id: str | None = Field(
        description="The file as a dataset of its own, once a batch has been drawn to check it. "
        "That dataset stays when the scoring is deleted."
    )
    checked: Checked | None = Field(description="Null until some of those rows have a label.")
    learnt_count: int = Field(
        description="Labelled rows that `checked` leaves out, as the model learnt from them."
    )


class ScoringRequest(ScoringOptions):
    fingerprint: Fingerprint = None


class ScoringQuote(Quote, ScoringPlan):
    pass


def view(context: AppContext, job: Job) -> Scoring:
    summary = jobs.artifact(context, job.id, "tally") if job.status == "succeeded" else b"{}"
    dataset = checked_files.find_dataset(context, job)
    found = (
        checked_files.check_result(context, job, dataset)
        if dataset
        else checked_files.CheckResult()
    )
    return Scoring(
        **jobs.state(job),
        **job.plan,
        **dict(ScoringSummary.model_validate_json(summary)),
        checked_dataset_id=dataset.id if dataset else None,
        checked=found.checked,
        learnt_count=found.learnt_count,
    )


def of_model(context: AppContext, model_id: str, window: Window) -> Page[Scoring]:
    model = jobs.get(context, models.KIND, model_id)
    found, total = jobs.newest(context, KIND, window, parent_id=model.id)
    return Page(items=[view(context, job) for job in found], total=total)


def prepare(context: AppContext, model_id: str, file: Upload, request: ScoringRequest) -> NewJob:
    """Reads the whole file."""
    model = jobs.succeeded(context, models.KIND, model_id)
    model_plan = models.trained_plan(context, model)
    table, parts, first_rows = scoring.pack_table(model_plan, file, request, context.settings)
    plan = ScoringPlan(
        **dict(table),
        model_id=model.id,
        name=file.name[:200].replace("\0", ""),
        min_confidence=request.min_confidence,
        max_calls=request.max_calls,
    )
    texts = {f"texts/{number}": part for number, part in enumerate(parts)}
    return NewJob(
        KIND,
        model.dataset_id,
        plan,
        _prepare(context, model, plan, parts.__getitem__),
        request.fingerprint,
        parent_id=model.id,
        inputs={"first_rows": json.dumps(first_rows).encode(), **texts},
    )


def quote(
    context: AppContext, model_id: str, file: Upload, request: ScoringRequest
) -> ScoringQuote:
    new = prepare(context, model_id, file, request)
    return ScoringQuote(**dict(new.plan), **dict(submitting.quote(new)))


def start(
    context: AppContext,
    model_id: str,
    file: Upload,
    request: ScoringRequest,
    key: str | None = None,
) -> Scoring:
    return view(context, submitting.submit(context, prepare(context, model_id, file, request), key))


def prepare_stored(context: AppContext, job: Job) -> PreparedScoring:
    plan = ScoringPlan(**job.plan)
    model = jobs.get(context, models.KIND, plan.model_id)
    return _prepare(
        context, model, plan, lambda number: jobs.artifact(context, job.id, f"texts/{number}")
    )


def _prepare(
    context: AppContext, model: Job, plan: ScoringPlan, part: Callable[[int], bytes]
) -> PreparedScoring:
    model_plan = models.trained_plan(context, model)
    system_context = context.for_systems(model_plan.language, model.dataset_id)
    return PreparedScoring(model_plan, plan, part, system_context, plan.max_calls)


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    agreements.enforce(context, job.id, prepare_stored(context, job))
    scorer = score_parts(context, job, progress)
    tallies = [Tally.model_validate_json(tally) for tally in stored_parts(context, job, "tally")]
    return {
        "header": scorer.header(),
        "tally": scorer.summary(tallies).model_dump_json().encode(),
    }


def as_csv(context: AppContext, job: Job) -> Iterator[bytes]:
    yield jobs.artifact(context, job.id, "header")
    yield from map(zlib.decompress, stored_parts(context, job, "csv"))


def as_rows(context: AppContext, job: Job) -> Iterator[Sequence[object]]:
    """The same, header first, with numbers and dates as such."""
    return as_workbook_rows(as_csv(context, job), ScoringPlan(**job.plan))
