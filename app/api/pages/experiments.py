"""An experiment's page: its progress, then its verdict and what can follow from it."""

from fastapi import APIRouter, Request, Response

from app.api.dependencies import Service
from app.api.pages import choices
from app.api.pages.rendering import FormState, Posted, go_to, render
from app.errors import InvalidInput, QueueFull
from app.report.dot_charts import ranking
from app.report.result_sheets import in_rank_order
from app.services import analyses, datasets, experiments, jobs, models
from app.services.analyses import StudyRequest
from app.services.contract import Window
from app.services.model_plans import ModelRequest
from app.services.plans import UPLOADED, study_names
from app.services.runtime import Runtime
from app.services.systems import SystemSpec

router = APIRouter(prefix="/ui/experiments/{id}")


@router.get("")
def show_experiment(runtime: Service, request: Request, id: str) -> Response:
    return _page(runtime, request, id)


@router.post("/models")
def start_model(runtime: Service, request: Request, id: str, form: Posted) -> Response:
    experiment = experiments.view(jobs.get(runtime, experiments.KIND, id))
    named = (SystemSpec(name=x.name) for x in experiment.systems if x.name == form.get("system"))
    try:
        if (system := next(named, None)) is None:
            raise InvalidInput("Choose one of this experiment's systems.", field="system")
        model = models.start(runtime, ModelRequest(experiment_id=experiment.id, system=system))
    except (InvalidInput, QueueFull) as error:
        return _page(runtime, request, id, FormState("model", form, error))
    return go_to(request, f"/ui/models/{model.id}")


@router.post("/studies")
def add_studies(runtime: Service, request: Request, id: str, form: Posted) -> Response:
    experiment = experiments.view(jobs.succeeded(runtime, experiments.KIND, id))
    try:
        if not (names := study_names(list(map(str, form.getlist("analyses"))))):
            raise InvalidInput("Tick at least one question.", field="analyses")
        bill = choices.bill_for_studies(runtime, experiment, names)
        if not bill.is_settled(form):
            return _page(runtime, request, id, FormState("studies", form), bill=bill)
        analyses.add(runtime, id, StudyRequest(analyses=names))
    except (InvalidInput, QueueFull) as error:
        return _page(runtime, request, id, FormState("studies", form, error))
    return go_to(request, f"/ui/experiments/{id}#studies")


def _page(
    runtime: Runtime,
    request: Request,
    id: str,
    sent: FormState | None = None,
    **context: object,
) -> Response:
    job = experiments.view(jobs.get(runtime, experiments.KIND, id))
    context |= {"job": job, "dataset": datasets.get(runtime, job.dataset_id)}
    context["metered"] = any(map(choices.makes_calls, job.systems))
    if job.status != "succeeded":
        return render(request, "experiment_under_way.html", sent, **context)
    # In this order, studies that end between the two readings are seen by one of them.
    additions, _ = jobs.newest(runtime, analyses.KIND, Window(), parent_id=job.id)
    findings, results = analyses.finished(runtime, id), experiments.results(runtime, id)
    return render(
        request,
        "experiment.html",
        sent,
        results=results,
        chart=ranking(results),
        servable=[x for x in in_rank_order(results) if not x.system.startswith(UPLOADED)],
        findings=findings,
        further=[study for study in analyses.catalogue() if study.name not in findings],
        additions=[analyses.view(runtime, x) for x in additions if x.status != "succeeded"],
        **{"bill": None} | context,
    )
