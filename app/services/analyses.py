"""An experiment's studies: reading them, and adding more once it has finished."""

from pydantic import Field

from app.core.findings import AnyFindings, Findings
from app.core.progress import Progress
from app.core.results import Document
from app.core.systems import MeteredSystem
from app.errors import Conflict, NotFound
from app.evaluation.contenders import Contender, GivenAnswers
from app.evaluation.run import Run, Setup, set_up
from app.services import datasets, evaluating, experiments, jobs, stored_runs, systems
from app.services.contract import Page, Request, Window
from app.services.plans import UPLOADED, Plan, study_names
from app.services.runtime import Runtime
from app.store import artifacts
from app.store.tables import ACTIVE, Job
from app.studies.registry import STUDIES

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


def view(runtime: Runtime, job: Job) -> StudyJob:
    return StudyJob(**jobs.state(job), experiment_id=job.parent_id, **job.plan)


def finished(runtime: Runtime, experiment_id: str) -> dict[str, Findings]:
    """Every study that the experiment has, by name, whether it came with it or was added."""
    holders = _holders(runtime, experiment_id)
    return {name: _read(runtime, holders[name], name) for name in STUDIES if name in holders}


def page(runtime: Runtime, experiment_id: str, window: Window) -> Page[AnyFindings]:
    found = list(finished(runtime, experiment_id).values())
    return Page[AnyFindings].model_validate({"items": found[window.span], "total": len(found)})


def get(runtime: Runtime, experiment_id: str, name: str) -> Findings:
    if name not in STUDIES:
        raise NotFound(f"There is no study '{name[:50]}'. The studies are {', '.join(STUDIES)}.")
    # In this order, a job that ends between the two readings is seen by one of them.
    additions = _additions(runtime, experiment_id)
    if holder := _holders(runtime, experiment_id).get(name):
        return _read(runtime, holder, name)
    for job in additions:
        if job.status in ACTIVE and name in job.plan["analyses"]:
            raise Conflict(f"{name} is still {job.status}. Follow GET /study-jobs/{job.id}.")
    raise NotFound(
        f"This experiment has no {name} yet. Add it with "
        f'POST /experiments/{experiment_id}/analyses and {{"analyses": ["{name}"]}}.'
    )


@systems.refusing_as(
    None, ("analyses", "Ask for fewer `analyses`, or start a new experiment with a higher cap.")
)
def add(
    runtime: Runtime, experiment_id: str, request: StudyRequest, key: str | None = None
) -> StudyJob:
    experiment = jobs.succeeded(runtime, experiments.KIND, experiment_id)
    plan = StudyRequest(analyses=study_names(request.analyses))
    if missing := _missing(runtime, experiment.id, plan):
        rebuilt = _contenders(runtime, experiment)
        if any(isinstance(contender.runner, MeteredSystem) for contender in rebuilt):
            evaluating.check(_set_up(runtime, experiment, rebuilt), missing)
    job = jobs.submit(runtime, KIND, experiment.dataset_id, plan, key, parent_id=experiment.id)
    return view(runtime, job)


def perform(runtime: Runtime, job: Job, progress: Progress) -> dict[str, bytes]:
    experiment = jobs.succeeded(runtime, experiments.KIND, job.parent_id or "")
    missing = _missing(runtime, experiment.id, StudyRequest(**job.plan))
    if not missing:
        return {}
    run = _stored_run(runtime, experiment)
    evaluating.check(run, missing)
    studies = evaluating.run_studies(run, missing, progress)
    return {_PREFIX + name: found.model_dump_json().encode() for name, found in studies.items()}


def _stored_run(runtime: Runtime, experiment: Job) -> Run:
    results = experiments.results(runtime, experiment.id)
    setup = _set_up(runtime, experiment, _contenders(runtime, experiment))
    rebuilt = {contender.name: contender for contender in setup.contenders}
    outcomes = {
        x.name: stored_runs.outcome(runtime, experiment.id, x.name) for x in results.systems
    }
    # An upload may have been replaced or deleted since, so its stored answers stand in for it.
    contenders = [
        rebuilt.get(x.name)
        or Contender(x.name, x.system, x.kind, GivenAnswers(outcomes[x.name].predicted, False))
        for x in results.systems
    ]
    splits = stored_runs.splits(runtime, experiment.id, results)
    return Run(setup.protocol, setup.trial, contenders, setup.rows, splits, outcomes)


def _contenders(runtime: Runtime, experiment: Job) -> list[Contender]:
    """The experiment's systems, uploads aside."""
    plan = Plan(**experiment.plan)
    plan.systems = [chosen for chosen in plan.systems if not chosen.system.startswith(UPLOADED)]
    return experiments.contenders(runtime, datasets.get(runtime, experiment.dataset_id), plan)


def _set_up(runtime: Runtime, experiment: Job, contenders: list[Contender]) -> Setup:
    corpus = datasets.corpus(runtime, experiment.dataset_id)
    return set_up(corpus, Plan(**experiment.plan).protocol, contenders)


def _missing(runtime: Runtime, experiment_id: str, plan: StudyRequest) -> list[str]:
    holders = _holders(runtime, experiment_id)
    return [name for name in plan.analyses if name not in holders]


def _holders(runtime: Runtime, experiment_id: str) -> dict[str, str]:
    """For each study that is done, the id of the job that holds its document."""
    experiment = jobs.succeeded(runtime, experiments.KIND, experiment_id)
    done = [job for job in _additions(runtime, experiment.id) if job.status == "succeeded"]
    with runtime.database.read() as session:
        return {
            name: job.id
            for job in (*done, experiment)
            for name in artifacts.names(session, job.id, _PREFIX)
        }


def _additions(runtime: Runtime, experiment_id: str) -> list[Job]:
    experiment = jobs.get(runtime, experiments.KIND, experiment_id)
    return jobs.newest(runtime, KIND, _EVERY, parent_id=experiment.id)[0]


def _read(runtime: Runtime, job_id: str, name: str) -> Findings:
    stored = jobs.artifact(runtime, job_id, _PREFIX + name)
    return STUDIES[name].document.model_validate_json(stored)
