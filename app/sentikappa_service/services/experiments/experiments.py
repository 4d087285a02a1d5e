"""Starting an experiment, carrying it out, and reading its results."""

from pydantic import Field

from sentikappa.core.progress import Progress
from sentikappa.core.results import Results
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.experiments import pipeline
from sentikappa.pipelines.experiments.options import ExperimentOptions
from sentikappa.pipelines.experiments.plans import Plan, make_plan
from sentikappa.pipelines.experiments.preparing import PreparedExperiment
from sentikappa.pipelines.jobs.quotes import Fingerprint, Quote
from sentikappa.schemas import Id
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.datasets import Dataset
from sentikappa_service.services.experiments.sources import planned_sources, stored_sources
from sentikappa_service.services.jobs import agreements, jobs, submitting
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.services.results import stored_runs
from sentikappa_service.services.results.results import EXPERIMENT, experiment_results
from sentikappa_service.store.tables import Job

KIND = EXPERIMENT


class ExperimentRequest(ExperimentOptions, jobs.Titling):
    dataset_id: Id = Field(description="The `id` that POST /datasets gave.")
    test_dataset_id: Id | None = Field(
        None, description="Train once on all of `dataset_id`, and test on this dataset."
    )
    fingerprint: Fingerprint = None


class Experiment(Plan, jobs.Titled, jobs.JobState):
    pass


class ExperimentQuote(Quote, Plan):
    pass


def view(job: Job) -> Experiment:
    return Experiment(**jobs.state(job), title=job.title, **job.plan)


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


def changed_datasets(context: AppContext, experiment: Experiment) -> list[Dataset]:
    """Of its dataset and its test dataset, those whose rows or labels have changed since."""
    versions = {experiment.dataset_id: experiment.dataset_version}
    if test_id := experiment.protocol.test_dataset_id:
        versions[test_id] = experiment.test_dataset_version or 1
    current = (datasets.get(context, id) for id in versions)
    return [dataset for dataset in current if dataset.version > versions[dataset.id]]


def prepare(context: AppContext, request: ExperimentRequest) -> NewJob:
    if request.test_dataset_id == request.dataset_id:
        raise InvalidInput(
            "A dataset cannot be its own test set.",
            "Choose another $test_dataset_id, or some of its rows with $test_where.",
            field="test_dataset_id",
        )
    sources = stored_sources(context, request.dataset_id, request.test_dataset_id)
    plan = make_plan(request, sources, request.test_dataset_id)
    return NewJob(
        KIND,
        request.dataset_id,
        plan,
        PreparedExperiment(plan, sources),
        request.fingerprint,
        test_dataset_id=request.test_dataset_id,
        title=request.title,
    )


def quote(
    context: AppContext, request: ExperimentRequest, *, uncapped: bool = False
) -> ExperimentQuote:
    new = prepare(context, request)
    return ExperimentQuote(**dict(new.plan), **dict(submitting.quote(new, uncapped=uncapped)))


def start(context: AppContext, request: ExperimentRequest, key: str | None = None) -> Experiment:
    return view(submitting.submit(context, prepare(context, request), key))


def prepare_stored(context: AppContext, job: Job) -> PreparedExperiment:
    plan = Plan(**job.plan)
    return PreparedExperiment(plan, planned_sources(context, job.dataset_id, plan))


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    prepared = prepare_stored(context, job)
    agreements.enforce(context, job.id, prepared)
    run, results, studies = pipeline.evaluate(prepared, progress)
    results.experiment_id, results.dataset_id = job.id, job.dataset_id
    packed = {f"analyses/{name}": doc.model_dump_json().encode() for name, doc in studies.items()}
    return {"results": results.stored_json().encode(), **packed, **stored_runs.pack(run)}


def results(context: AppContext, id: str) -> Results:
    return experiment_results(context, id)
