"""Starting a measurement of shares, carrying it out, and reading its estimates."""

from functools import partial

from pydantic import Field

from sentikappa.core.progress import Progress
from sentikappa.npz import pack_arrays
from sentikappa.pipelines.jobs.quotes import Fingerprint, Quote
from sentikappa.pipelines.shares.document import ShareEstimates
from sentikappa.pipelines.shares.pipeline import measure
from sentikappa.pipelines.shares.plans import SUGGEST, ShareOptions, SharesPlan, make_plan
from sentikappa.pipelines.shares.prepared import PreparedShares
from sentikappa.schemas import Id
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.jobs import agreements, jobs, submitting
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.services.labels import batches
from sentikappa_service.services.models.referenced import referenced_model
from sentikappa_service.services.schemas import Window
from sentikappa_service.store import artifacts
from sentikappa_service.store.tables import Job

KIND = "measurement"
ROWS = "rows"
"""The artifact that holds what was known of each row."""


class SharesRequest(ShareOptions):
    dataset_id: Id = Field(description="The `id` that POST /datasets gave.")
    fingerprint: Fingerprint = None


class SharesJob(SharesPlan, jobs.JobState):
    pass


class SharesQuote(Quote, SharesPlan):
    pass


def view(job: Job) -> SharesJob:
    return SharesJob(**jobs.state(job), **job.plan)


def request_again(context: AppContext, job: SharesJob) -> SharesRequest:
    """What would measure the same again, on the dataset's newest version."""
    fields = job.model_dump(include=set(SharesRequest.model_fields) - {"system"})
    if job.system and not job.default_system:
        fields["system"] = {**job.system.options, "name": job.system.system}
    return SharesRequest(**fields | {"topics": topics_of(context, job) or job.topics})


def topics_of(context: AppContext, job: SharesJob) -> dict[str, list[str]]:
    """The word list that it was given or came up with, so that the topics keep their meaning."""
    if job.topics != SUGGEST:
        return job.topics or {}
    return estimates(context, job.id).word_list if job.status == "succeeded" else {}


def last_topics(context: AppContext, dataset_id: str) -> dict[str, list[str]]:
    """The word list of the dataset's newest measurement that had one."""
    recent, _ = jobs.newest(context, KIND, Window(), dataset_id=dataset_id)
    return next(filter(None, (topics_of(context, view(job)) for job in recent)), {})


def prepare(context: AppContext, request: SharesRequest) -> NewJob:
    dataset = datasets.get(context, request.dataset_id)
    plan = make_plan(request, StoredDataset(context, dataset))
    return NewJob(KIND, dataset.id, plan, _prepare(context, dataset, plan), request.fingerprint)


def prepare_usual(context: AppContext, dataset: datasets.Dataset) -> PreparedShares:
    """The overall shares with the default system, for a form that has not been filled in."""
    return _prepare(context, dataset, make_plan(ShareOptions(), StoredDataset(context, dataset)))


def quote(context: AppContext, request: SharesRequest) -> SharesQuote:
    new = prepare(context, request)
    return SharesQuote(**dict(new.plan), **dict(submitting.quote(new)))


def start(context: AppContext, request: SharesRequest, key: str | None = None) -> SharesJob:
    return view(submitting.submit(context, prepare(context, request), key))


def prepare_stored(context: AppContext, job: Job) -> PreparedShares:
    plan = SharesPlan(**job.plan)
    return _prepare(context, datasets.audited(context, job.dataset_id, plan.dataset_version), plan)


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    prepared = prepare_stored(context, job)
    agreements.enforce(context, job.id, prepared)
    sample = batches.sample(context, job.dataset_id, prepared.plan.dataset_version)
    found, known = measure(prepared, sample, progress)
    found.shares_id, found.dataset_id = job.id, job.dataset_id
    return {"estimates": found.model_dump_json().encode(), ROWS: pack_arrays(known._asdict())}


def estimates(context: AppContext, id: str) -> ShareEstimates:
    job = jobs.succeeded(context, KIND, id)
    found = ShareEstimates.model_validate_json(jobs.artifact(context, id, "estimates"))
    found.dataset_name = datasets.get(context, job.dataset_id).name  # It may have been renamed.
    return found


def _prepare(context: AppContext, dataset: datasets.Dataset, plan: SharesPlan) -> PreparedShares:
    system_context = context.for_systems(dataset.language, dataset.id)
    open_model = partial(referenced_model, context, dataset_id=dataset.id)
    return PreparedShares(plan, StoredDataset(context, dataset), system_context, open_model)


def has_rows(context: AppContext, id: str) -> bool:
    """False until they have been measured, and for shares of version 0.2."""
    with context.database.read() as session:
        return bool(artifacts.names(session, id, ROWS))
