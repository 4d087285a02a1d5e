"""An experiment's studies: reading them, and adding more once it has finished."""

from pydantic import Field

from app.services.context import AppContext
from app.services.datasets import datasets
from app.services.experiments import experiments, stored_runs
from app.services.jobs import jobs
from app.services.schemas import Page, Window
from app.store import artifacts
from app.store.tables import ACTIVE, Job
from sentikappa.core.findings import AnyFindings, Findings
from sentikappa.core.metering import MeteredSystem
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document
from sentikappa.errors import Conflict, NotFound, advising, redirecting
from sentikappa.evaluation.contenders import Contender, GivenAnswers
from sentikappa.evaluation.run import PreparedRun, Run, prepare_run
from sentikappa.experiments import pipeline
from sentikappa.experiments.plans import UPLOADED, Plan, study_names
from sentikappa.schemas import Request
from sentikappa.studies.registry import STUDIES

KIND = "study job"

_PREFIX = "analyses/"
_EVERY = Window(limit=100_000)


class StudyInfo(Document):
    name: str
    description: str
    default: bool = Field(description="Whether it runs unasked, outside the thesis preset.")


class StudyRequest(Request):
    analyses: list[str] = Field(
        min_length=1, max_length=100, description="Studies by name, or `all`."
    )


class StudyJob(jobs.JobState):
    experiment_id: str
    analyses: list[str] = Field(description="Those that the experiment has are not run again.")


def catalogue() -> list[StudyInfo]:
    return [
        StudyInfo(name=study.name, description=study.description, default=study.unasked)
        for study in STUDIES.values()
    ]


def view(context: AppContext, job: Job) -> StudyJob:
    return StudyJob(**jobs.state(job), experiment_id=job.parent_id, **job.plan)


def finished(context: AppContext, experiment_id: str) -> dict[str, Findings]:
    """Every study that the experiment has, by name, whether it came with it or was added."""
    holders = _holders(context, experiment_id)
    return {name: _read(context, holders[name], name) for name in STUDIES if name in holders}


def page(context: AppContext, experiment_id: str, window: Window) -> Page[AnyFindings]:
    found = list(finished(context, experiment_id).values())
    return Page[AnyFindings].model_validate({"items": found[window.span], "total": len(found)})


def get(context: AppContext, experiment_id: str, name: str) -> Findings:
    if name not in STUDIES:
        raise NotFound(f"There is no study '{name[:50]}'. The studies are {', '.join(STUDIES)}.")
    # In this order, a job that ends between the two readings is seen by one of them.
    additions = _additions(context, experiment_id)
    if holder := _holders(context, experiment_id).get(name):
        return _read(context, holder, name)
    for job in additions:
        if job.status in ACTIVE and name in job.plan["analyses"]:
            raise Conflict(f"{name} is still {job.status}. Follow GET /study-jobs/{job.id}.")
    raise NotFound(
        f"This experiment has no {name} yet. Add it with "
        f'POST /experiments/{experiment_id}/analyses and {{"analyses": ["{name}"]}}.'
    )


@redirecting("systems", to=None)
@advising(
    "too_many_calls",
    "Ask for fewer $analyses, or start a new experiment with a higher cap.",
    field="analyses",
)
def add(
    context: AppContext, experiment_id: str, request: StudyRequest, key: str | None = None
) -> StudyJob:
    experiment = jobs.succeeded(context, experiments.KIND, experiment_id)
    plan = StudyRequest(analyses=study_names(request.analyses))
    if missing := _missing(context, experiment.id, plan):
        rebuilt = _contenders(context, experiment)
        if any(isinstance(contender.runner, MeteredSystem) for contender in rebuilt):
            pipeline.check(_prepare_run(context, experiment, rebuilt), missing)
    job = jobs.submit(context, KIND, experiment.dataset_id, plan, key, parent_id=experiment.id)
    return view(context, job)


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    experiment = jobs.succeeded(context, experiments.KIND, job.parent_id or "")
    missing = _missing(context, experiment.id, StudyRequest(**job.plan))
    if not missing:
        return {}
    run = _stored_run(context, experiment)
    pipeline.check(run, missing)
    studies = pipeline.run_studies(run, missing, progress)
    return {_PREFIX + name: found.model_dump_json().encode() for name, found in studies.items()}


def _stored_run(context: AppContext, experiment: Job) -> Run:
    results = experiments.results(context, experiment.id)
    prepared = _prepare_run(context, experiment, _contenders(context, experiment))
    rebuilt = {contender.name: contender for contender in prepared.contenders}
    outcomes = {
        x.name: stored_runs.outcome(context, experiment.id, x.name) for x in results.systems
    }
    # An upload may have been replaced or deleted since, so its stored answers stand in for it.
    contenders = [
        rebuilt.get(x.name)
        or Contender(x.name, x.system, x.kind, GivenAnswers(outcomes[x.name].predicted, False))
        for x in results.systems
    ]
    splits = stored_runs.splits(context, experiment.id, results)
    return Run(
        prepared.protocol, prepared.system_runner, contenders, prepared.rows, splits, outcomes
    )


def _contenders(context: AppContext, experiment: Job) -> list[Contender]:
    """The experiment's systems, uploads aside."""
    plan = Plan(**experiment.plan)
    plan.systems = [chosen for chosen in plan.systems if not chosen.system.startswith(UPLOADED)]
    return experiments.contenders(context, datasets.get(context, experiment.dataset_id), plan)


def _prepare_run(context: AppContext, experiment: Job, contenders: list[Contender]) -> PreparedRun:
    corpus = datasets.corpus(context, experiment.dataset_id)
    return prepare_run(corpus, Plan(**experiment.plan).protocol, contenders)


def _missing(context: AppContext, experiment_id: str, plan: StudyRequest) -> list[str]:
    holders = _holders(context, experiment_id)
    return [name for name in plan.analyses if name not in holders]


def _holders(context: AppContext, experiment_id: str) -> dict[str, str]:
    """For each study that is done, the id of the job that holds its document."""
    experiment = jobs.succeeded(context, experiments.KIND, experiment_id)
    done = [job for job in _additions(context, experiment.id) if job.status == "succeeded"]
    with context.database.read() as session:
        return {
            name: job.id
            for job in (*done, experiment)
            for name in artifacts.names(session, job.id, _PREFIX)
        }


def _additions(context: AppContext, experiment_id: str) -> list[Job]:
    experiment = jobs.get(context, experiments.KIND, experiment_id)
    return jobs.newest(context, KIND, _EVERY, parent_id=experiment.id)[0]


def _read(context: AppContext, job_id: str, name: str) -> Findings:
    stored = jobs.artifact(context, job_id, _PREFIX + name)
    return STUDIES[name].document.model_validate_json(stored)
