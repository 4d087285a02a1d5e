"""An experiment's page: its progress, then its verdict and what can follow from it."""

from fastapi import APIRouter, Request, Response

from app.api.dependencies import Service
from app.services.context import AppContext
from app.services.datasets import datasets
from app.services.experiments import analyses, experiments
from app.services.experiments.analyses import StudyRequest
from app.services.jobs import jobs
from app.services.models import models
from app.services.models.plans import ModelRequest
from app.services.schemas import Window
from app.web import choices
from app.web.rendering import FormState, Posted, go_to, render
from sentikappa.errors import InvalidInput, QueueFull
from sentikappa.experiments.plans import UPLOADED, study_names
from sentikappa.report.dot_charts import ranking
from sentikappa.report.result_tables import in_rank_order
from sentikappa.systems.choosing import SystemSpec

router = APIRouter(prefix="/ui/experiments/{id}")


@router.get("")
def show_experiment(context: Service, request: Request, id: str) -> Response:
    return _page(context, request, id)


@router.post("/models")
def start_model(context: Service, request: Request, id: str, form: Posted) -> Response:
    experiment = experiments.view(jobs.get(context, experiments.KIND, id))
    named = (SystemSpec(name=x.name) for x in experiment.systems if x.name == form.get("system"))
    try:
        if (system := next(named, None)) is None:
            raise InvalidInput("Choose one of this experiment's systems.", field="system")
        model = models.start(context, ModelRequest(experiment_id=experiment.id, system=system))
    except (InvalidInput, QueueFull) as error:
        return _page(context, request, id, FormState("model", form, error))
    return go_to(request, f"/ui/models/{model.id}")


@router.post("/studies")
def add_studies(context: Service, request: Request, id: str, form: Posted) -> Response:
    experiment = experiments.view(jobs.succeeded(context, experiments.KIND, id))
    try:
        if not (names := study_names(list(map(str, form.getlist("analyses"))))):
            raise InvalidInput("Tick at least one question.", field="analyses")
        bill = choices.bill_for_studies(context, experiment, names)
        if not bill.is_settled(form):
            return _page(context, request, id, FormState("studies", form), bill=bill)
        analyses.add(context, id, StudyRequest(analyses=names))
    except (InvalidInput, QueueFull) as error:
        return _page(context, request, id, FormState("studies", form, error))
    return go_to(request, f"/ui/experiments/{id}#studies")


def _page(
    context: AppContext,
    request: Request,
    id: str,
    sent: FormState | None = None,
    **values: object,
) -> Response:
    job = experiments.view(jobs.get(context, experiments.KIND, id))
    values |= {"job": job, "dataset": datasets.get(context, job.dataset_id)}
    values["metered"] = any(map(choices.makes_calls, job.systems))
    if job.status != "succeeded":
        return render(request, "experiment_under_way.html", sent, **values)
    # In this order, studies that end between the two readings are seen by one of them.
    additions, _ = jobs.newest(context, analyses.KIND, Window(), parent_id=job.id)
    findings, results = analyses.finished(context, id), experiments.results(context, id)
    return render(
        request,
        "experiment.html",
        sent,
        results=results,
        chart=ranking(results),
        servable=[x for x in in_rank_order(results) if not x.system.startswith(UPLOADED)],
        findings=findings,
        further=[study for study in analyses.catalogue() if study.name not in findings],
        additions=[analyses.view(context, x) for x in additions if x.status != "succeeded"],
        **{"bill": None} | values,
    )
