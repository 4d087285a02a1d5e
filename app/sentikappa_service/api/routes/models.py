"""Models, and their predictions for new texts."""

from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError
from starlette.routing import Route

from sentikappa.pipelines.models.files import SUFFIX
from sentikappa.schemas import invalid_fields
from sentikappa_service.api.dependencies import (
    NO_QUERY,
    IdempotencyKey,
    PathId,
    Service,
    refuse_query,
)
from sentikappa_service.api.downloads import attachment
from sentikappa_service.api.predicting import ask_model, result_of
from sentikappa_service.api.routes.jobs import add_job_routes, add_title_route
from sentikappa_service.services.models import models, serving
from sentikappa_service.services.models.models import ModelJob, ModelQuote, ModelRequest
from sentikappa_service.services.models.serving import Predictions, PredictRequest

router = APIRouter(prefix="/models", tags=["Models"])

_ZIP = "application/zip"
_MODELS = {
    "winner": {
        "summary": "An experiment's leader",
        "value": {"experiment_id": "the id that POST /experiments gave"},
    },
    "chosen": {
        "summary": "A chosen system",
        "value": {"dataset_id": "the id that POST /datasets gave", "system": "linear"},
    },
}
ModelBody = Annotated[ModelRequest, Body(openapi_examples=_MODELS)]
_TEXTS = {
    "schema": PredictRequest.model_json_schema(),
    "example": {"texts": ["The new buses are wonderful.", "Late again, and filthy."]},
}
_PREDICT = {
    "parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}],
    "requestBody": {"required": True, "content": {"application/json": _TEXTS}},
}


@router.post("", status_code=202, dependencies=NO_QUERY)
def start_model(
    context: Service,
    request: ModelBody,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> ModelJob:
    """Trains a system on all of a dataset's rows, or makes an experiment's leader ready to serve.

    Follow it with `GET /models/{id}?wait=60`, which also shows its expected κ and its most
    telling words.
    """
    model = models.start(context, request, idempotency_key)
    response.headers["Location"] = f"/models/{model.id}"
    return model


@router.post("/quote", dependencies=NO_QUERY)
def quote_model(context: Service, request: ModelBody) -> ModelQuote:
    """What the same request would train, download and pay, and a rough time. Starts nothing."""
    return models.quote(context, request)


add_job_routes(router, models.KIND, ModelJob, models.view)
add_title_route(router, models.KIND, ModelJob, models.view)


@router.get(
    "/{id}/export",
    response_class=Response,
    responses={200: {"content": {_ZIP: {"schema": {"type": "string", "format": "binary"}}}}},
)
def export_model(context: Service, id: PathId) -> Response:
    """The file that `sentikappa.load` and `sentikappa predict` open: arrays and JSON, no code.

    409 until the model has succeeded.
    """
    source, file = models.export(context, id)
    return Response(file, media_type=_ZIP, headers=attachment(source, SUFFIX))


@router.post(
    "/{id}/predict", response_model=Predictions | serving.TargetPredictions, openapi_extra=_PREDICT
)
async def predict(request: Request) -> Response:
    """A label for each text, in order. 409 until the model has succeeded.

    With `each_target`, a label for each name that a text mentions, beside its `index` and `target`.
    """
    # For one short text, FastAPI's own parsing or a thread would each cost more than the model.
    await refuse_query(request)
    try:
        asked = PredictRequest.model_validate_json(await request.body())
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None
    found: Predictions | serving.TargetPredictions
    if asked.each_target is None:
        found = await ask_model(request, lambda model: serving.predict(model, asked))
    else:
        model = await run_in_threadpool(
            request.app.state.model_cache.get, request.path_params["id"]
        )
        task = await run_in_threadpool(serving.predict_targets, model, asked)
        found = await result_of(task, request)
    return Response(found.model_dump_json(), media_type="application/json")


SHORTCUT = Route("/models/{id}/predict", predict, methods=["POST"], include_in_schema=False)
"""The same, to stand before all other routes: finding it among them takes a fifth of its time."""
