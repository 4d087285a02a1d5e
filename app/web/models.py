"""A model's page: trying it on a sentence, and scoring files with it."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api.dependencies import Service
from app.api.forms import read_form
from app.services.context import AppContext
from app.services.datasets import datasets
from app.services.experiments import experiments
from app.services.jobs import jobs
from app.services.models import models, scorings, serving
from app.services.models.scorings import ScoringOptions
from app.services.models.serving import NewTexts
from app.web.choices import makes_calls
from app.web.listings import Paged, PageNumber, page_window
from app.web.rendering import FormState, Posted, go_to, render
from sentikappa.errors import (
    Conflict,
    InvalidInput,
    NotFound,
    QueueFull,
    UpstreamFailure,
)
from sentikappa.systems import choosing

router = APIRouter(prefix="/ui")


@router.get("/models/{id}")
def show_model(context: Service, request: Request, id: str, page: PageNumber = 1) -> Response:
    return _page(context, request, id, page=page)


@router.post("/models/{id}/try")
def try_sentence(context: Service, request: Request, id: str, form: Posted) -> Response:
    text, target = str(form.get("texts", "")), str(form.get("target", ""))
    try:
        if not text.strip():
            raise InvalidInput("Write a sentence first.", field="texts")
        asked = NewTexts(texts=[text], target=target or None)
        [prediction] = serving.predict(request.app.state.model_cache, id, asked).predictions
    except (InvalidInput, Conflict, UpstreamFailure) as error:
        return _page(context, request, id, FormState("sentence", form, error))
    return _page(context, request, id, FormState("sentence", form), prediction=prediction)


@router.post("/models/{id}/scorings")
async def start_scoring(context: Service, request: Request, id: str, form: Posted) -> Response:
    try:
        fields, files = await read_form(request, ScoringOptions)
        # With no calls allowed, the refusal is the bill, and its button sends the number agreed.
        fields.max_calls = fields.max_calls or 0
        scoring = await run_in_threadpool(scorings.start, context, id, files["file"][0], fields)
    except (InvalidInput, QueueFull) as error:
        return await run_in_threadpool(
            _page, context, request, id, FormState("scoring", form, error)
        )
    return go_to(request, f"/ui/scorings/{scoring.id}")


@router.get("/scorings/{id}")
def show_scoring(context: Service, request: Request, id: str) -> Response:
    job = scorings.view(context, jobs.get(context, scorings.KIND, id))
    model = models.view(context, jobs.get(context, models.KIND, job.model_id))
    return render(request, "scoring.html", job=job, model=model)


def _page(
    context: AppContext,
    request: Request,
    id: str,
    sent: FormState | None = None,
    *,
    page: int = 1,
    **values: object,
) -> Response:
    job = models.view(context, jobs.get(context, models.KIND, id))
    window = page_window(page, size=10)
    scored = scorings.of_model(context, id, window)
    return render(
        request,
        "model.html",
        sent,
        job=job,
        dataset=datasets.get(context, job.dataset_id),
        asked=choosing.asked_definition(job.chosen),
        experiment_exists=job.expected and _exists(context, job.expected.experiment_id),
        metered=makes_calls(job.chosen),
        scorings=Paged(scored.items, scored.total, window),
        **{"prediction": None} | values,
    )


def _exists(context: AppContext, experiment_id: str | None) -> bool:
    try:
        jobs.get(context, experiments.KIND, experiment_id or "")
    except NotFound:
        return False
    return True
