"""A model's page: trying it on a sentence, and scoring files with it."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api.dependencies import Service
from app.api.forms import read_form
from app.api.pages.choices import makes_calls
from app.api.pages.listings import Paged, PageNumber, page_window
from app.api.pages.rendering import FormState, Posted, go_to, render
from app.errors import Conflict, InvalidInput, NotFound, QueueFull, UpstreamFailure
from app.services import datasets, experiments, jobs, models, scorings, serving, systems
from app.services.runtime import Runtime
from app.services.scorings import ScoringOptions
from app.services.serving import NewTexts

router = APIRouter(prefix="/ui")


@router.get("/models/{id}")
def show_model(runtime: Service, request: Request, id: str, page: PageNumber = 1) -> Response:
    return _page(runtime, request, id, page=page)


@router.post("/models/{id}/try")
def try_sentence(runtime: Service, request: Request, id: str, form: Posted) -> Response:
    text, target = str(form.get("texts", "")), str(form.get("target", ""))
    try:
        if not text.strip():
            raise InvalidInput("Write a sentence first.", field="texts")
        asked = NewTexts(texts=[text], target=target or None)
        [prediction] = serving.predict(request.app.state.shelf, id, asked).predictions
    except (InvalidInput, Conflict, UpstreamFailure) as error:
        return _page(runtime, request, id, FormState("sentence", form, error))
    return _page(runtime, request, id, FormState("sentence", form), prediction=prediction)


@router.post("/models/{id}/scorings")
async def start_scoring(runtime: Service, request: Request, id: str, form: Posted) -> Response:
    try:
        fields, files = await read_form(request, ScoringOptions)
        # With no calls allowed, the refusal is the bill, and its button sends the number agreed.
        fields.max_calls = fields.max_calls or 0
        scoring = await run_in_threadpool(scorings.start, runtime, id, files["file"][0], fields)
    except (InvalidInput, QueueFull) as error:
        return await run_in_threadpool(
            _page, runtime, request, id, FormState("scoring", form, error)
        )
    return go_to(request, f"/ui/scorings/{scoring.id}")


@router.get("/scorings/{id}")
def show_scoring(runtime: Service, request: Request, id: str) -> Response:
    job = scorings.view(runtime, jobs.get(runtime, scorings.KIND, id))
    model = models.view(runtime, jobs.get(runtime, models.KIND, job.model_id))
    return render(request, "scoring.html", job=job, model=model)


def _page(
    runtime: Runtime,
    request: Request,
    id: str,
    sent: FormState | None = None,
    *,
    page: int = 1,
    **context: object,
) -> Response:
    job = models.view(runtime, jobs.get(runtime, models.KIND, id))
    window = page_window(page, size=10)
    scored = scorings.of_model(runtime, id, window)
    return render(
        request,
        "model.html",
        sent,
        job=job,
        dataset=datasets.get(runtime, job.dataset_id),
        asked=systems.asked_definition(job.chosen),
        experiment_exists=job.expected and _exists(runtime, job.expected.experiment_id),
        metered=makes_calls(job.chosen),
        scorings=Paged(scored.items, scored.total, window),
        **{"prediction": None} | context,
    )


def _exists(runtime: Runtime, experiment_id: str | None) -> bool:
    try:
        jobs.get(runtime, experiments.KIND, experiment_id or "")
    except NotFound:
        return False
    return True
