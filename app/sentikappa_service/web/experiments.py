"""An experiment's page: its progress, then its verdict and what can follow from it."""

from collections.abc import Collection, Iterator

from fastapi import APIRouter, Request, Response

from sentikappa.errors import InvalidInput
from sentikappa.pipelines.jobs.trade_offs import speed_in_words
from sentikappa.pipelines.sources.datasets import sample_of
from sentikappa.report.result_tables import in_rank_order
from sentikappa.schemas import validated
from sentikappa.studies.registry import STUDIES
from sentikappa.systems.choosing import SystemSpec
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.experiments import experiments, studies
from sentikappa_service.services.experiments.experiments import Experiment
from sentikappa_service.services.experiments.studies import StudyJob, StudyRequest
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.services.models import models
from sentikappa_service.services.models.models import ModelRequest
from sentikappa_service.services.schemas import Window
from sentikappa_service.store.tables import Job
from sentikappa_service.web.forms import texts_of
from sentikappa_service.web.refilling import refilled
from sentikappa_service.web.rendering import FormState, Posted, go_to, render
from sentikappa_service.web.starting import start_if_agreed

router = APIRouter(prefix="/ui/experiments/{id}")


@router.get("")
def show_experiment(
    context: Service, request: Request, id: str, refill: str | None = None
) -> Response:
    more = refilled(context, FormState("studies"), studies.KIND, refill)
    model = refilled(context, FormState("model"), models.KIND, refill)
    return _page(context, request, id, more or model)


@router.post("/models")
def start_model(context: Service, request: Request, id: str, form: Posted) -> Response:
    def prepare() -> NewJob:
        if (name := str(form.get("system"))) not in _servable(_get(context, id)):
            raise InvalidInput("Choose one of this experiment's systems.", field="system")
        return models.prepare(context, ModelRequest(experiment_id=id, system=SystemSpec(name=name)))

    sent = FormState("model", form)
    if job := start_if_agreed(context, sent, prepare):
        return go_to(request, f"/ui/models/{job.id}")
    return _page(context, request, id, sent)


@router.post("/studies")
def add_studies(context: Service, request: Request, id: str, form: Posted) -> Response:
    def prepare() -> NewJob:
        names, slice_by = texts_of(form, "analyses"), texts_of(form, "slice_by")
        if slice_by:
            names.append("slices")
        if not names:
            raise InvalidInput("Tick at least one question.", field="analyses")
        asked = validated(StudyRequest, {"analyses": names, "slice_by": slice_by})
        return studies.prepare(context, id, asked)

    sent = FormState("studies", form)
    if start_if_agreed(context, sent, prepare):
        return go_to(request, f"/ui/experiments/{id}#studies")
    return _page(context, request, id, sent)


@router.post("/again")
def start_again(context: Service, request: Request, id: str, form: Posted) -> Response:
    """The same plan, on the dataset and at the price of today."""

    def prepare() -> NewJob:
        return experiments.prepare(context, experiments.request_again(_get(context, id)))

    sent = FormState("again", form)
    if job := start_if_agreed(context, sent, prepare, like=id):
        return go_to(request, f"/ui/experiments/{job.id}")
    return _page(context, request, id, sent)


def _get(context: AppContext, id: str) -> Experiment:
    return experiments.view(jobs.get(context, experiments.KIND, id))


def _servable(experiment: Experiment) -> list[str]:
    """Answers that came in a file say nothing about new texts."""
    return [
        chosen.name
        for chosen in experiment.systems
        if chosen.reference.origin == "registry" and not chosen.learns_from_given
    ]


def _speeds(context: AppContext, experiment: Experiment) -> dict[str, str]:
    """How fast a model of each local system would label new texts, in words."""
    dataset = datasets.get(context, experiment.dataset_id, experiment.dataset_version)
    sample = sample_of(StoredDataset(context, dataset)).inputs.texts
    return {
        chosen.name: speed_in_words(chosen.involved, sample)
        for chosen in experiment.systems
        if chosen.involved and not any(x.definition.is_remote for x in chosen.involved)
    }


def _unfinished(
    context: AppContext, newest_first: list[Job], done: Collection[str]
) -> Iterator[StudyJob]:
    """Work under way, and stopped work whose studies no later work has taken over."""
    covered = set(done)
    for job in newest_first:
        added = studies.view(context, job)
        if added.active or (job.status != "succeeded" and not covered >= set(added.analyses)):
            yield added
        covered |= set(added.analyses)


def _page(
    context: AppContext, request: Request, id: str, sent: FormState | None = None
) -> Response:
    job = _get(context, id)
    values = {"job": job, "dataset": datasets.get(context, job.dataset_id)}
    if job.status != "succeeded":
        return render(request, "experiment_under_way.html", sent, **values)
    # In this order, studies that end between the two readings are seen by one of them.
    additions, _ = jobs.newest(context, studies.KIND, Window(), parent_id=job.id)
    findings, results = studies.finished(context, id), experiments.results(context, id)
    return render(
        request,
        "experiment.html",
        sent,
        results=results,
        changed=experiments.changed_datasets(context, job),
        servable=[x for x in in_rank_order(results) if x.name in _servable(job)],
        speeds=_speeds(context, job),
        studies=STUDIES,
        findings=findings,
        additions=list(_unfinished(context, additions, findings)),
        **values,
    )
