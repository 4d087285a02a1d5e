"""An experiment's studies: reading them, and adding more once it has finished."""

from dataclasses import replace

from pydantic import Field

from sentikappa.core.findings import Findings
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document, SystemResult
from sentikappa.errors import Conflict, NotFound, redirecting
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers
from sentikappa.evaluation.run import PreparedRun, Run
from sentikappa.pipelines.experiments import pipeline
from sentikappa.pipelines.experiments.options import SliceBy, study_names
from sentikappa.pipelines.experiments.plans import Plan, refuse_too_much_work
from sentikappa.pipelines.experiments.preparing import PreparedStudies
from sentikappa.pipelines.jobs.quotes import Fingerprint, Quote
from sentikappa.pipelines.sources.columns import find_column
from sentikappa.schemas import Request
from sentikappa.studies.registry import STUDIES, AnyFindings
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.experiments.sources import planned_sources
from sentikappa_service.services.jobs import agreements, jobs, submitting
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.services.results import stored_runs
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.store import artifacts
from sentikappa_service.store.tables import ACTIVE, Job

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
    slice_by: SliceBy = Field([])
    fingerprint: Fingerprint = None


class StudyPlan(Document):
    analyses: list[str] = Field(description="Those that the experiment has are not run again.")
    slice_by: list[str] = Field(
        [], description="With any, `slices` is run again, on these and its earlier columns."
    )


class StudyQuote(Quote, StudyPlan):
    pass


class StudyJob(StudyPlan, jobs.JobState):
    experiment_id: str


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
def prepare(context: AppContext, experiment_id: str, request: StudyRequest) -> NewJob:
    experiment = jobs.succeeded(context, experiments.KIND, experiment_id)
    asked = [*request.analyses, "slices"] if request.slice_by else request.analyses
    wanted = StudyPlan(analyses=study_names(asked), slice_by=request.slice_by)
    prepared = _prepare(context, experiment, wanted)
    row_count = prepared.sources.dataset.description.row_count
    refuse_too_much_work(prepared.plan, row_count, context.settings)
    return NewJob(
        KIND, experiment.dataset_id, wanted, prepared, request.fingerprint, parent_id=experiment.id
    )


def quote(context: AppContext, experiment_id: str, request: StudyRequest) -> StudyQuote:
    new = prepare(context, experiment_id, request)
    return StudyQuote(**dict(new.plan), **dict(submitting.quote(new)))


def add(
    context: AppContext, experiment_id: str, request: StudyRequest, key: str | None = None
) -> StudyJob:
    return view(context, submitting.submit(context, prepare(context, experiment_id, request), key))


def prepare_stored(context: AppContext, job: Job) -> PreparedStudies:
    experiment = jobs.succeeded(context, experiments.KIND, job.parent_id or "")
    return _prepare(context, experiment, StudyPlan(**job.plan))


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    prepared = prepare_stored(context, job)
    if not prepared.plan.analyses:
        return {}
    agreements.enforce(context, job.id, prepared)
    run = _stored_run(context, job.parent_id or "", prepared.run)
    studies = pipeline.run_studies(run, prepared.plan.analyses, progress)
    return {_PREFIX + name: found.model_dump_json().encode() for name, found in studies.items()}


def _prepare(context: AppContext, experiment: Job, wanted: StudyPlan) -> PreparedStudies:
    """The experiment's plan, with the studies that it lacks and the systems that can run again."""
    plan = Plan(**experiment.plan)
    sources = planned_sources(context, experiment.dataset_id, plan)
    ran = {system.name: system for system in experiments.results(context, experiment.id).systems}
    plan.systems = [x for x in plan.systems if x.name in ran and x.reference.origin == "registry"]
    done = _holders(context, experiment.id).keys() - ({"slices"} if wanted.slice_by else set())
    plan.analyses = [name for name in wanted.analyses if name not in done]
    if wanted.slice_by:
        columns = sources.dataset.description.columns
        names = [*plan.protocol.slice_by, *_added_columns(context, experiment), *wanted.slice_by]
        slice_by = list(dict.fromkeys(find_column(name, columns, "slice_by") for name in names))
        plan.protocol = plan.protocol.model_copy(update={"slice_by": slice_by})
    prepared = PreparedStudies(plan, sources)
    if any(STUDIES[name].runs_systems for name in plan.analyses):
        for system in prepared.systems:
            _refuse_other_setup(system, ran[system.name])
    return prepared


def _refuse_other_setup(now: ComparedSystem, then: SystemResult) -> None:
    """A study would set one model's new answers beside another's stored ones."""
    # Earlier releases kept no digest.
    if now.model != then.model or then.setup_digest not in (None, now.setup_digest):
        raise Conflict(
            f"The settings now give {now.title} another model, endpoint or parameters than it had "
            "in this experiment.",
            "Set them back, or run a new experiment with the studies.",
            code="model_changed",
        )


def _added_columns(context: AppContext, experiment: Job) -> list[str]:
    """Those that study jobs have sliced by or are about to, oldest first."""
    kept = (x for x in _additions(context, experiment.id) if x.status in (*ACTIVE, "succeeded"))
    return [name for job in reversed(list(kept)) for name in StudyPlan(**job.plan).slice_by]


def _stored_run(context: AppContext, experiment_id: str, prepared: PreparedRun) -> Run:
    results = experiments.results(context, experiment_id)
    scored = [results.labels[x] for x in stored_runs.rows(context, experiment_id)[1].tolist()]
    if scored != [prepared.corpus.scale.labels[x] for x in prepared.corpus.labels.tolist()]:
        raise Conflict(
            "This experiment ran when these labels were grouped by polarity in another way.",
            "Run it again, with the studies.",
            code="labels_regrouped",
        )
    rebuilt = {system.name: system for system in prepared.compared_systems}
    outcomes = {
        x.name: stored_runs.outcome(context, experiment_id, x.name) for x in results.systems
    }
    # An upload or a model may have been deleted since, so its stored answers stand in for it.
    compared_systems = [
        rebuilt.get(x.name)
        or ComparedSystem(x.name, x.system, x.kind, GivenAnswers(outcomes[x.name].predicted, False))
        for x in results.systems
    ]
    tests = stored_runs.tests(context, experiment_id, results.row_count)
    splits = prepared.splitter.with_tests(prepared.corpus, tests)
    return Run(
        **vars(replace(prepared, compared_systems=compared_systems)),
        splits=splits,
        outcomes=outcomes,
    )


def _holders(context: AppContext, experiment_id: str) -> dict[str, str]:
    """For each study that is done, the id of the job that holds its newest document."""
    experiment = jobs.succeeded(context, experiments.KIND, experiment_id)
    done = [job for job in _additions(context, experiment.id) if job.status == "succeeded"]
    with context.database.read() as session:
        return {
            name: job.id
            for job in (experiment, *reversed(done))
            for name in artifacts.names(session, job.id, _PREFIX)
        }


def _additions(context: AppContext, experiment_id: str) -> list[Job]:
    experiment = jobs.get(context, experiments.KIND, experiment_id)
    return jobs.newest(context, KIND, _EVERY, parent_id=experiment.id)[0]


def _read(context: AppContext, job_id: str, name: str) -> Findings:
    stored = jobs.artifact(context, job_id, _PREFIX + name)
    findings: Findings = STUDIES[name].document.model_validate_json(stored)
    return findings
