"""A model's page, where it is tried on a sentence and given files, and a labelled file's page."""

from functools import partial
from itertools import islice

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from sentikappa.errors import Conflict, InvalidInput, QueueFull, UpstreamFailure
from sentikappa.pipelines.models.predictions import NewTexts
from sentikappa.pipelines.models.scoring import open_for_model
from sentikappa.reading import Upload
from sentikappa_service.api.dependencies import Service
from sentikappa_service.api.forms import read_form
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import checking_batches, models, scorings, serving
from sentikappa_service.web.checking import check_of
from sentikappa_service.web.labelling import draw_or_ask
from sentikappa_service.web.listings import PageNumber, page_window, paged
from sentikappa_service.web.refilling import refilled
from sentikappa_service.web.rendering import FormState, Posted, go_to, render
from sentikappa_service.web.starting import start_if_agreed

router = APIRouter(prefix="/ui")

_LABELS = {
    "texts": "Your sentence",
    "min_confidence": "Texts that it is unsure of",
    "each_target": "A row for each of these targets",
}
_ROWS_PREVIEWED = 3


class _ScoringForm(scorings.ScoringRequest):
    dry_run: bool = False
    """Only shows how the file is read."""


@router.get("/models/{id}")
def show_model(
    context: Service, request: Request, id: str, page: PageNumber = 1, refill: str | None = None
) -> Response:
    sent = refilled(context, FormState("scoring", labels=_LABELS), scorings.KIND, refill)
    return _model_page(context, request, id, sent, page=page)


@router.post("/models/{id}/try")
def try_sentence(context: Service, request: Request, id: str, form: Posted) -> Response:
    text, target = str(form.get("texts", "")), str(form.get("target", ""))
    try:
        if not text.strip():
            raise InvalidInput("Write a sentence first.", field="texts")
        model = request.app.state.model_cache.get(id)
        word_list = None if target else model.predictor.plan.each_target
        asked = NewTexts(texts=[text], target=target or None, each_target=word_list)
        task = (serving.predict_targets if word_list else serving.predict)(model, asked)
        predictions = request.app.state.prediction_pool.submit(task).result().predictions
    except (InvalidInput, Conflict, QueueFull, UpstreamFailure) as error:
        return _model_page(context, request, id, FormState("sentence", form, error, _LABELS))
    return _model_page(context, request, id, FormState("sentence", form), predictions=predictions)


@router.post("/models/{id}/scorings")
async def start_scoring(context: Service, request: Request, id: str, form: Posted) -> Response:
    sent = FormState("scoring", form, labels=_LABELS)
    try:
        fields, files = await read_form(request, _ScoringForm)
    except InvalidInput as error:
        # A change to another control is previewed too, perhaps before a file is chosen.
        sent.refusal = None if error.code == "no_file" and "dry_run" in form else error
        return await run_in_threadpool(_model_page, context, request, id, sent)
    return await run_in_threadpool(_score, context, request, id, sent, files["file"][0], fields)


def _score(
    context: AppContext,
    request: Request,
    id: str,
    sent: FormState,
    file: Upload,
    fields: _ScoringForm,
) -> Response:
    """Starts the scoring, or else shows how the file is read, beside any price or refusal."""
    prepare = partial(scorings.prepare, context, id, file, fields)
    if not fields.dry_run and (job := start_if_agreed(context, sent, prepare)):
        return go_to(request, f"/ui/scorings/{job.id}")
    try:
        plan = models.trained_plan(context, jobs.succeeded(context, models.KIND, id))
        table = open_for_model(plan, file, fields, context.settings)
        rows = [*islice((row for row in table.rows if row.text.strip()), _ROWS_PREVIEWED)]
    except (InvalidInput, Conflict) as error:
        sent.refusal = sent.refusal or error
        return _model_page(context, request, id, sent)
    return _model_page(context, request, id, sent, table=table, first_rows=rows)


@router.post("/models/{id}/distilled")
def start_distilled(context: Service, request: Request, id: str) -> Response:
    """A quicker model like this one, from the dataset as it is now."""
    model = models.view(context, jobs.get(context, models.KIND, id))
    alike = model.model_dump(include={"dataset_id", "scale", "strip", "seed"})
    asked, sent = models.ModelRequest(system="distilled", **alike), FormState("distilled")
    if job := start_if_agreed(context, sent, partial(models.prepare, context, asked)):
        return go_to(request, f"/ui/models/{job.id}")
    return _model_page(context, request, id, sent)


@router.get("/scorings/{id}")
def show_scoring(context: Service, request: Request, id: str) -> Response:
    return _scoring_page(context, request, id)


@router.post("/scorings/{id}/batches")
def check_scoring(context: Service, request: Request, id: str, form: Posted) -> Response:
    draw = partial(checking_batches.draw, context, id, checking_batches.CheckingRequest())
    try:
        return draw_or_ask(context, request, form, draw)
    except (InvalidInput, Conflict) as error:
        return _scoring_page(context, request, id, FormState("check", refusal=error))


def _scoring_page(
    context: AppContext, request: Request, id: str, sent: FormState | None = None
) -> Response:
    job = scorings.view(context, jobs.get(context, scorings.KIND, id))
    model = models.view(context, jobs.get(context, models.KIND, job.model_id))
    dataset = datasets.get(context, job.dataset_id)
    shares = {label: share.value for label, share in (job.shares or {}).items()}
    values = {"job": job, "model": model, "dataset": dataset, "shares": shares}
    return render(request, "scoring.html", sent, check=check_of(context, job, model), **values)


def _model_page(
    context: AppContext,
    request: Request,
    id: str,
    sent: FormState | None = None,
    *,
    page: int = 1,
    **values: object,
) -> Response:
    job = models.view(context, jobs.get(context, models.KIND, id))
    return render(
        request,
        "model.html",
        sent,
        job=job,
        service_url=f"{request.base_url}models/{job.id}",
        dataset=datasets.get(context, job.dataset_id),
        paid=[definition for definition, _ in job.involved if definition.is_remote],
        experiment_exists=job.expected and jobs.exists(context, job.expected.experiment_id or ""),
        scorings=paged(page_window(page, size=10), partial(scorings.of_model, context, id)),
        **{"predictions": None, "table": None, "first_rows": []} | values,
    )
