"""Starting an experiment, carrying it out, and reading its results."""

from pydantic import Field

from app.services.context import AppContext
from app.services.datasets import datasets, external_predictions
from app.services.experiments import stored_runs
from app.services.jobs import jobs
from app.store.tables import Job
from sentikappa.core.metering import MeteredSystem
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document, Results
from sentikappa.evaluation import building
from sentikappa.evaluation.contenders import Contender
from sentikappa.evaluation.run import prepare_run
from sentikappa.experiments import pipeline
from sentikappa.experiments.plans import UPLOADED, ExperimentOptions, Plan, make_plan
from sentikappa.schemas import Id

KIND = "experiment"

_QUICK_TO_CHECK = 2_000


class ExperimentRequest(ExperimentOptions):
    dataset_id: Id = Field(description="The `id` that POST /datasets gave.")


class Experiment(Plan, jobs.JobState):
    pass


class Calls(Document):
    system: str
    new_calls: int = Field(
        description="Calls whose answers are not in the cache, and that no earlier system makes."
    )
    cost: float | None = Field(description="In US dollars at the list price, where that is known.")


class Quote(Plan):
    calls: list[Calls] = Field(description="For each paid or remote system.")


def view(job: Job) -> Experiment:
    return Experiment(**jobs.state(job), **job.plan)


def quote(context: AppContext, request: ExperimentRequest) -> Quote:
    """What the experiment would run and cost. Refuses whatever `start` would."""
    dataset = datasets.get(context, request.dataset_id)
    plan = make_plan(request, dataset, context.settings)
    entered = contenders(context, dataset, plan)
    charges = {}
    # Reading a large corpus would make the answer wait, so only a cost is worth it.
    if dataset.row_count <= _QUICK_TO_CHECK or any(
        isinstance(contender.runner, MeteredSystem) for contender in entered
    ):
        prepared = prepare_run(datasets.corpus(context, dataset.id), plan.protocol, entered)
        charges = pipeline.check(prepared, plan.analyses)
    calls = [Calls(system=name, **charge._asdict()) for name, charge in charges.items()]
    return Quote(**dict(plan), calls=calls)


def start(context: AppContext, request: ExperimentRequest, key: str | None = None) -> Experiment:
    plan = Plan.model_validate(quote(context, request).model_dump())
    return view(jobs.submit(context, KIND, request.dataset_id, plan, key))


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    plan, dataset = Plan(**job.plan), datasets.get(context, job.dataset_id)
    corpus = datasets.corpus(context, dataset.id)
    prepared = prepare_run(corpus, plan.protocol, contenders(context, dataset, plan))
    pipeline.check(prepared, plan.analyses)
    run, results, studies = pipeline.evaluate(prepared, plan, dataset, progress)
    results.experiment_id, results.dataset_id = job.id, dataset.id
    documents = {"results": results, **{f"analyses/{name}": doc for name, doc in studies.items()}}
    packed = {name: document.model_dump_json().encode() for name, document in documents.items()}
    return packed | stored_runs.pack(run)


def results(context: AppContext, id: str) -> Results:
    jobs.succeeded(context, KIND, id)
    return Results.model_validate_json(jobs.artifact(context, id, "results"))


def contenders(context: AppContext, dataset: datasets.Dataset, plan: Plan) -> list[Contender]:
    system_context = context.for_systems(dataset.language, dataset.id)
    return [
        external_predictions.contender(context, dataset.id, chosen)
        if chosen.system.startswith(UPLOADED)
        else building.build(chosen, system_context)
        for chosen in plan.systems
    ]
