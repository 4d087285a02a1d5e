"""Starting a measurement of shares, carrying it out, and reading its estimates."""

from pydantic import Field

from sentikappa.billing.charges import Charge
from sentikappa.core.progress import Progress
from sentikappa.pipelines.experiments import quotes
from sentikappa.pipelines.shares.document import ShareEstimates
from sentikappa.pipelines.shares.pipeline import PreparedShares, measure
from sentikappa.pipelines.shares.plans import ShareOptions, SharesPlan, make_plan
from sentikappa.schemas import Id
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.jobs import jobs, paid_calls
from sentikappa_service.services.labels import batches
from sentikappa_service.store.tables import Job

KIND = "measurement"

_ROWS_A_SECOND = 5_000
"""What counting n-grams and predicting take, roughly."""


class SharesRequest(ShareOptions):
    dataset_id: Id = Field(description="The `id` that POST /datasets gave.")
    fingerprint: paid_calls.Fingerprint = None


class SharesJob(SharesPlan, jobs.JobState):
    pass


class SharesQuote(SharesPlan):
    calls: list[quotes.Calls] = Field(description="Of the paid systems in `informed_by`.")
    download_bytes: int = Field(description="Of language models that are not on this machine yet.")
    seconds: float = Field(description="Roughly, without downloads, calls or cached features.")
    fingerprint: str = Field(description="Send it with the request, to agree to just this.")


def view(job: Job) -> SharesJob:
    return SharesJob(**jobs.state(job), **job.plan)


def request_again(job: SharesJob) -> SharesRequest:
    """What would measure the same again, on the dataset's newest version."""
    fields = job.model_dump(include=set(SharesRequest.model_fields) - {"system"})
    if job.system and not job.default_system:
        fields["system"] = {**job.system.options, "name": job.system.system}
    return SharesRequest(**fields)


def quote(context: AppContext, request: SharesRequest, *, uncapped: bool = False) -> SharesQuote:
    """What it would run and cost. Refuses whatever `start` would, or with `uncapped` all but the
    number of calls."""
    return _quote(context, request, uncapped)[0]


def start(context: AppContext, request: SharesRequest, key: str | None = None) -> SharesJob:
    quoted, charges = _quote(context, request, uncapped=False)
    job = jobs.submit(
        context,
        KIND,
        request.dataset_id,
        SharesPlan.model_validate(quoted.model_dump()),
        key,
        charges=charges,
        seconds=None if quoted.download_bytes else quoted.seconds,
    )
    return view(job)


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    plan = SharesPlan(**job.plan)
    dataset = datasets.audited(context, job.dataset_id, plan.dataset_version)
    sample = batches.sample(context, dataset.id, dataset.version)
    approve = paid_calls.as_agreed(context, job)
    found = measure(_prepare(context, dataset, plan), sample, progress, approve)
    found.shares_id, found.dataset_id = job.id, dataset.id
    return {"estimates": found.model_dump_json().encode()}


def estimates(context: AppContext, id: str) -> ShareEstimates:
    job = jobs.succeeded(context, KIND, id)
    found = ShareEstimates.model_validate_json(jobs.artifact(context, id, "estimates"))
    found.dataset_name = datasets.get(context, job.dataset_id).name  # It may have been renamed.
    return found


def _prepare(context: AppContext, dataset: datasets.Dataset, plan: SharesPlan) -> PreparedShares:
    system_context = context.for_systems(dataset.language, dataset.id)
    return PreparedShares(plan, StoredDataset(context, dataset), system_context)


def _quote(
    context: AppContext, request: SharesRequest, uncapped: bool
) -> tuple[SharesQuote, dict[str, Charge]]:
    dataset = datasets.get(context, request.dataset_id)
    plan, charges = paid_calls.check(
        make_plan(request, StoredDataset(context, dataset)),
        lambda plan: _prepare(context, dataset, plan).check(),
        request.fingerprint,
        uncapped,
    )
    prepared = _prepare(context, dataset, plan)
    downloads, pace = dict[str, int](), 0.0
    for definition, options in prepared.involved:
        downloads |= definition.download_bytes(options, prepared.context)
        pace = max(pace, definition.seconds_per_1000_words)
    words = dataset.total_count * quotes.mean_words(prepared.dataset)
    quoted = SharesQuote(
        **dict(plan),
        calls=[quotes.Calls(system=name, **charge._asdict()) for name, charge in charges.items()],
        download_bytes=sum(downloads.values()),
        seconds=round(1 + pace * words / 1_000 + dataset.total_count / _ROWS_A_SECOND),
        fingerprint=quotes.fingerprint(charges),
    )
    return quoted, charges
