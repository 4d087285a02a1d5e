"""Puts the HTTP application together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic.json_schema import models_json_schema
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from sentikappa_service.api import problems
from sentikappa_service.api.access import AuthMiddleware
from sentikappa_service.api.large_bodies import LargeBodyMiddleware
from sentikappa_service.api.request_log import RequestLogMiddleware
from sentikappa_service.api.root_path import RootPathMiddleware
from sentikappa_service.api.routes import (
    agreement,
    analyze,
    batches,
    changes,
    datasets,
    experiments,
    labels,
    models,
    operations,
    reports,
    scorings,
    shares,
    studies,
    systems,
    uploaded_predictions,
)
from sentikappa_service.api.watson_errors import WatsonErrors
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.labels.labels import NewLabels
from sentikappa_service.services.models.serving import ModelCache
from sentikappa_service.services.prediction_pool import PredictionPool
from sentikappa_service.services.watson_protocol import AnalyzeRequest
from sentikappa_service.web import add_pages
from sentikappa_service.web.error_pages import ErrorPages

_ROUTERS = (
    datasets.router,
    changes.router,
    labels.router,
    batches.router,
    experiments.router,
    reports.router,
    studies.router,
    shares.router,
    models.router,
    scorings.router,
    uploaded_predictions.router,
    systems.router,
    analyze.router,
    agreement.router,
    operations.router,
)

_INTRODUCTION = """
Should you trust a ready-made sentiment system, or label data and train your own? Find out for your
corpus, from this page:

1. **POST /datasets** with your labelled file, or with the JSON example. Copy the `id`.
2. **POST /experiments** with that `dataset_id`. Copy the `id`. **GET /experiments/{id}** with
   `wait` answers when the run is over.
3. **GET /experiments/{id}/metrics** gives the scores and, at the end, the `verdict`.

κ (kappa) is agreement with your labels beyond chance: 0 is guessing and 1 is perfect. wκ and pκ
count a far miss as worse than a near one. An estimate is `{value, low, high}`, a 95% interval.
"""
_PROBLEM = {
    "description": "`detail` names the cause, and `field` what fixes it.",
    "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


def create_app(context: AppContext) -> FastAPI:
    settings = context.settings
    app: FastAPI = FastAPIOffline(
        title="sentikappa",
        version=version("sentikappa"),
        description=_INTRODUCTION,
        redoc_url=None,
        responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
        generate_unique_id_function=lambda route: route.name.replace(" ", "_"),
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
    )
    app.state.context = context
    app.state.model_cache = ModelCache(context)
    app.state.prediction_pool = PredictionPool(settings)
    app.router.routes[:0] = [models.SHORTCUT, analyze.SHORTCUT]
    for router in _ROUTERS:
        app.include_router(router)
    add_pages(app)
    problems.handle_errors(app, settings.max_request_bytes)
    app.add_middleware(LargeBodyMiddleware, settings=settings)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=settings.max_request_bytes)
    app.add_middleware(AuthMiddleware, settings=settings)
    app.add_middleware(RequestLogMiddleware)
    app.add_middleware(WatsonErrors)
    app.add_middleware(ErrorPages)
    if settings.root_path:
        app.add_middleware(RootPathMiddleware, root=settings.root_path)
    _complete_openapi(app, keyed=settings.api_key is not None)
    return app


def _complete_openapi(app: FastAPI, *, keyed: bool) -> None:
    """Adds what FastAPI cannot see: models that routes parse themselves, and the key."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        requests = (AnalyzeRequest, datasets.DatasetRows, changes.AddedRows, NewLabels)
        _, schemas = models_json_schema(
            [*((model, "validation") for model in requests), (problems.Problem, "serialization")],
            ref_template="#/components/schemas/{model}",
        )
        document["components"]["schemas"] |= schemas["$defs"]
        if keyed:
            bearer = {"type": "http", "scheme": "bearer"}
            document["components"]["securitySchemes"] = {"key": bearer}
            document["security"] = [{"key": []}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]
