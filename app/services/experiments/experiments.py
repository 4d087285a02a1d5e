"""Starting an experiment, carrying it out, and reading its results."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from app.services.context import AppContext
from app.services.experiments import stored_runs
from app.services.experiments.sources import planned_sources, stored_sources
from app.services.jobs import jobs
from app.store import artifacts
from app.store.tables import Job
from sentikappa.core.metering import Charge, MeteredSystem
from sentikappa.core.progress import Progress
from sentikappa.core.results import Results
from sentikappa.errors import InvalidInput
from sentikappa.experiments import pipeline, preparing, quotes
from sentikappa.experiments.options import ExperimentOptions
from sentikappa.experiments.plans import Plan, make_plan
from sentikappa.experiments.quotes import Quote
from sentikappa.schemas import Id

KIND = "experiment"

NO_CAP = 2**62
Fingerprint = Annotated[
    str | None,
    Field(
        pattern=r"^[0-9a-f]{32}-[0-9]{1,12}$",
        description="From a quote. It allows the quoted calls, whatever `max_calls` says, and no "
        "others: 409 if they have changed.",
    ),
]

_QUICK_TO_CHECK = 2_000


class ExperimentRequest(ExperimentOptions):
    dataset_id: Id = Field(description="The `id` that POST /datasets gave.")
    test_dataset_id: Id | None = Field(
        None, description="Train once on all of `dataset_id`, and test on this dataset."
    )
    fingerprint: Fingerprint = None


class Experiment(Plan, jobs.JobState):
    pass


def view(job: Job) -> Experiment:
    return Experiment(**jobs.state(job), **job.plan)


def request_again(experiment: Experiment) -> ExperimentRequest:
    """What would plan the same again, on the dataset's newest version."""
    fields = experiment.protocol.model_dump(include=set(ExperimentRequest.model_fields))
    systems = [{**x.options, "name": x.system, "as": x.name} for x in experiment.systems]
    return ExperimentRequest(
        dataset_id=experiment.dataset_id,
        systems=None if experiment.optional_systems else systems,
        analyses=experiment.analyses,
        **fields,
    )


def quote(context: AppContext, request: ExperimentRequest, *, uncapped: bool = False) -> Quote:
    """What the experiment would run and cost. Refuses whatever `start` would, or with `uncapped`
    all but the number of calls."""
    return _quote(context, request, uncapped)[0]


def start(context: AppContext, request: ExperimentRequest, key: str | None = None) -> Experiment:
    quoted, charges = _quote(context, request, uncapped=False)
    job = jobs.submit(
        context,
        KIND,
        request.dataset_id,
        Plan.model_validate(quoted.model_dump()),
        key,
        inputs=agreement_to(charges),
        charges=charges.values(),
        seconds=None if quoted.download_bytes else quoted.seconds,
    )
    return view(job)


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    plan = Plan(**job.plan)
    sources = planned_sources(context, job.dataset_id, plan)
    run, results, studies = pipeline.evaluate(plan, sources, progress, as_agreed(context, job))
    results.experiment_id, results.dataset_id = job.id, job.dataset_id
    documents = {"results": results, **{f"analyses/{name}": doc for name, doc in studies.items()}}
    packed = {name: document.model_dump_json().encode() for name, document in documents.items()}
    return packed | stored_runs.pack(run)


def results(context: AppContext, id: str) -> Results:
    jobs.succeeded(context, KIND, id)
    return Results.model_validate_json(jobs.artifact(context, id, "results"))


def agreement_to(charges: Mapping[str, Charge]) -> dict[str, bytes]:
    """As a job's input: its plan must stay the same while answers are bought."""
    return {f"agreed/{quotes.fingerprint(charges)}": b""} if charges else {}


def as_agreed(context: AppContext, job: Job) -> Callable[[Mapping[str, Charge]], None]:
    """Refuses calls other than those that the job was started with, also when it is retried."""
    with context.database.read() as session:
        agreed = artifacts.names(session, job.id, "agreed/")
    return partial(quotes.hold_to, agreed[0]) if agreed else lambda charges: None


def _quote(
    context: AppContext, request: ExperimentRequest, uncapped: bool
) -> tuple[Quote, dict[str, Charge]]:
    if request.test_dataset_id == request.dataset_id:
        raise InvalidInput(
            "A dataset cannot be its own test set.",
            "Choose another $test_dataset_id, or some of its rows with $test_where.",
            field="test_dataset_id",
        )
    sources = stored_sources(context, request.dataset_id, request.test_dataset_id)
    plan, charges = make_plan(request, sources, request.test_dataset_id), {}
    # Reading a large corpus would make the answer wait, so only a cost is worth it.
    if sum(x.description.row_count for x in sources.datasets) <= _QUICK_TO_CHECK or any(
        isinstance(x.runner, MeteredSystem) for x in preparing.contenders(plan, sources)
    ):
        checked = plan.with_cap(NO_CAP) if uncapped or request.fingerprint else plan
        charges = quotes.check(preparing.prepare(checked, sources), plan.analyses)
    if request.fingerprint:
        quotes.hold_to(request.fingerprint, charges)
        plan = plan.with_cap(quotes.agreed_calls(request.fingerprint), at_least=True)
    return quotes.make_quote(plan, sources, charges), charges
