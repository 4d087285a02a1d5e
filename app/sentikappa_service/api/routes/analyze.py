"""Watson's protocol, on every model and every local pretrained system."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError
from starlette.routing import Route

from sentikappa.errors import InvalidInput
from sentikappa.schemas import invalid_fields
from sentikappa_service.api.predicting import ask_model, result_of
from sentikappa_service.api.problems import problem, status_of
from sentikappa_service.api.watson_errors import ANALYZE, WatsonError
from sentikappa_service.services import watson_protocol
from sentikappa_service.services.watson_protocol import Analysis, AnalyzeRequest

router = APIRouter(tags=["Standing in for Watson"])

_EXAMPLE = {"text": "The new buses are wonderful.", "features": {"sentiment": {}}}
_ERROR = {
    "description": "In Watson's shape.",
    "content": {"application/json": {"schema": WatsonError.model_json_schema()}},
}


def _documented(path_parameter: str) -> dict[str, Any]:
    """The routes read their requests themselves, which is quicker, so FastAPI cannot see them."""
    string = {"type": "string"}
    body = {"schema": {"$ref": "#/components/schemas/AnalyzeRequest"}, "example": _EXAMPLE}
    return {
        "response_model": Analysis,
        "responses": {"4XX": _ERROR, "5XX": _ERROR},
        "openapi_extra": {
            "parameters": [
                {"name": path_parameter, "in": "path", "required": True, "schema": string},
                {"name": "version", "in": "query", "description": "Ignored.", "schema": string},
            ],
            "requestBody": {"required": True, "content": {"application/json": body}},
        },
    }


@router.post(f"/models/{{id}}{ANALYZE}", **_documented("id"))
async def analyze_with_model(request: Request) -> Response:
    """A text's sentiment, as IBM's SDKs ask for it. Their service URL is `/models/{id}`."""

    async def analyze(asked: AnalyzeRequest) -> Analysis:
        return await ask_model(
            request, lambda model: watson_protocol.analyze_with_model(model, asked)
        )

    return await _answer(request, analyze)


@router.post(f"/systems/{{name}}{ANALYZE}", **_documented("name"))
async def analyze_with_system(request: Request) -> Response:
    """The same from a pretrained system that runs here. The service URL is `/systems/{name}`."""
    context, name = request.app.state.context, request.path_params["name"]

    async def analyze(asked: AnalyzeRequest) -> Analysis:
        task = await run_in_threadpool(watson_protocol.analyze_with_system, context, name, asked)
        return await result_of(task, request)

    return await _answer(request, analyze)


async def _answer(
    request: Request, analyze: Callable[[AnalyzeRequest], Awaitable[Analysis]]
) -> Response:
    try:
        analysis = await analyze(await _read(request))
    except InvalidInput as error:
        status = status_of(error)
        return problem(400 if status == 422 else status, error.detail)
    return Response(analysis.model_dump_json(exclude_none=True), media_type="application/json")


async def _read(request: Request) -> AnalyzeRequest:
    for name in request.query_params:
        if name != "version":
            raise InvalidInput(f"'{name[:50]}' belongs in the JSON body, not in the address.")
    try:
        return AnalyzeRequest.model_validate_json(await request.body())
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None


SHORTCUT = Route(
    f"/models/{{id}}{ANALYZE}", analyze_with_model, methods=["POST"], include_in_schema=False
)
"""The same route, to stand before all others, as that of `predict` does."""
