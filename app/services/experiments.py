"""Starting an experiment, carrying it out, and reading its results."""

from pydantic import Field

from app.core.progress import Progress
from app.core.results import Document, Results
from app.core.systems import MeteredSystem
from app.evaluation.contenders import Contender
from app.evaluation.run import set_up
from app.services import datasets, evaluating, jobs, stored_runs, systems, uploads
from app.services.contract import Id
from app.services.plans import UPLOADED, ExperimentOptions, Plan, make_plan
from app.services.runtime import Runtime
from app.store.tables import Job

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


def quote(runtime: Runtime, request: ExperimentRequest) -> Quote:
    """What the experiment would run and cost. Refuses whatever `start` would."""
    dataset = datasets.get(runtime, request.dataset_id)
    plan = make_plan(request, dataset, runtime.settings)
    entered = contenders(runtime, dataset, plan)
    charges = {}
    # Reading a large corpus would make the answer wait, so only a cost is worth it.
    if dataset.row_count <= _QUICK_TO_CHECK or any(
        isinstance(contender.runner, MeteredSystem) for contender in entered
    ):
        setup = set_up(datasets.corpus(runtime, dataset.id), plan.protocol, entered)
        charges = evaluating.check(setup, plan.analyses)
    calls = [Calls(system=name, **charge._asdict()) for name, charge in charges.items()]
    return Quote(**dict(plan), calls=calls)


def start(runtime: Runtime, request: ExperimentRequest, key: str | None = None) -> Experiment:
    plan = Plan.model_validate(quote(runtime, request).model_dump())
    return view(jobs.submit(runtime, KIND, request.dataset_id, plan, key))


def perform(runtime: Runtime, job: Job, progress: Progress) -> dict[str, bytes]:
    plan, dataset = Plan(**job.plan), datasets.get(runtime, job.dataset_id)
    corpus = datasets.corpus(runtime, dataset.id)
    setup = set_up(corpus, plan.protocol, contenders(runtime, dataset, plan))
    evaluating.check(setup, plan.analyses)
    run, results, studies = evaluating.evaluate(setup, plan, dataset, progress)
    results.experiment_id, results.dataset_id = job.id, dataset.id
    documents = {"results": results, **{f"analyses/{name}": doc for name, doc in studies.items()}}
    packed = {name: document.model_dump_json().encode() for name, document in documents.items()}
    return packed | stored_runs.pack(run)


def results(runtime: Runtime, id: str) -> Results:
    jobs.succeeded(runtime, KIND, id)
    return Results.model_validate_json(jobs.artifact(runtime, id, "results"))


def contenders(runtime: Runtime, dataset: datasets.Dataset, plan: Plan) -> list[Contender]:
    context = runtime.context(dataset.language, dataset.id)
    return [
        uploads.contender(runtime, dataset.id, chosen)
        if chosen.system.startswith(UPLOADED)
        else systems.build(chosen, context)
        for chosen in plan.systems
    ]
