"""Starting an experiment, carrying it out, and reading its results."""

from pydantic import Field

from sentikappa.billing.charges import Charge
from sentikappa.core.progress import Progress
from sentikappa.core.results import Results
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.experiments import pipeline, preparing, quotes
from sentikappa.pipelines.experiments.options import ExperimentOptions
from sentikappa.pipelines.experiments.plans import Plan, make_plan
from sentikappa.pipelines.experiments.quotes import Quote
from sentikappa.schemas import Id
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.experiments.sources import planned_sources, stored_sources
from sentikappa_service.services.jobs import jobs, paid_calls
from sentikappa_service.services.results import stored_runs
from sentikappa_service.services.results.results import EXPERIMENT, experiment_results
from sentikappa_service.store.tables import Job

KIND = EXPERIMENT

_QUICK_TO_CHECK = 2_000


class ExperimentRequest(ExperimentOptions):
    dataset_id: Id = Field(description="The `id` that POST /datasets gave.")
    test_dataset_id: Id | None = Field(
        None, description="Train once on all of `dataset_id`, and test on this dataset."
    )
    fingerprint: paid_calls.Fingerprint = None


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
        test_dataset_id=request.test_dataset_id,
        charges=charges,
        seconds=None if quoted.download_bytes else quoted.seconds,
    )
    return view(job)


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    plan = Plan(**job.plan)
    sources = planned_sources(context, job.dataset_id, plan)
    approve = paid_calls.as_agreed(context, job)
    run, results, studies = pipeline.evaluate(plan, sources, progress, approve)
    results.experiment_id, results.dataset_id = job.id, job.dataset_id
    packed = {f"analyses/{name}": doc.model_dump_json().encode() for name, doc in studies.items()}
    return {"results": results.stored_json().encode(), **packed, **stored_runs.pack(run)}


def results(context: AppContext, id: str) -> Results:
    return experiment_results(context, id)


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

    def charges_of(plan: Plan) -> dict[str, Charge]:
        # Reading a large corpus would make the answer wait, so only a cost is worth it.
        is_small = sum(x.description.row_count for x in sources.datasets) <= _QUICK_TO_CHECK
        if is_small or preparing.is_remote(plan, sources):
            return quotes.check(preparing.prepare(plan, sources), plan.analyses)
        return {}

    plan = make_plan(request, sources, request.test_dataset_id)
    plan, charges = paid_calls.check(plan, charges_of, request.fingerprint, uncapped)
    return quotes.make_quote(plan, sources, charges), charges
