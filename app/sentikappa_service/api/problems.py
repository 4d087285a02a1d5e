"""Every error as an RFC 9457 problem document."""

import errno
import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from sentikappa import errors
from sentikappa.schemas import invalid_fields

MEDIA_TYPE = "application/problem+json"

_STATUSES: dict[type[errors.SentikappaError], int] = {
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.QueueFull: 429,
    errors.UpstreamFailure: 502,
    errors.Unavailable: 503,
    errors.StorageFull: 507,
}


class Problem(BaseModel):
    """An error, as RFC 9457 describes. Further members hold facts such as candidate columns."""

    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause, where it is, and what fixes it.")
    code: str | None = Field(None, description="A lasting name for this fault, for programs.")
    field: str | None = Field(None, description="The request field that fixes it.")


def problem(
    status: int,
    detail: str,
    facts: Mapping[str, object] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    members = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    body = {"type": "about:blank", **members, **(facts or {})}
    # Escaped to ASCII, since a field's name can hold what UTF-8 cannot encode.
    return Response(json.dumps(body), status, headers, MEDIA_TYPE)


def status_of(error: errors.SentikappaError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def too_large(limit: int) -> errors.TooLarge:
    return errors.TooLarge(
        f"The request is larger than {limit:,} bytes (SENTIKAPPA_MAX_REQUEST_BYTES)."
    )


def as_problem(error: errors.SentikappaError) -> Response:
    status = status_of(error)
    headers = {"Retry-After": "5"} if status in (429, 503) else None
    facts = {"code": error.code, "field": error.field, **error.facts}
    return problem(status, error.detail, facts, headers)


def handle_errors(app: FastAPI, max_request_bytes: int) -> None:
    @app.exception_handler(errors.SentikappaError)
    async def known(request: Request, error: errors.SentikappaError) -> Response:
        return as_problem(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return as_problem(_explain(error))

    @app.exception_handler(ClientDisconnect)
    async def gone(request: Request, error: ClientDisconnect) -> Response:
        return problem(400, "The connection closed before the request was complete.")

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        if error.status_code == 413:
            return as_problem(too_large(max_request_bytes))
        if isinstance(error.__cause__, OSError):
            return await disk(request, error.__cause__)
        detail = "There is no such route. /docs lists them." if error.status_code == 404 else None
        return problem(error.status_code, detail or error.detail, headers=error.headers)

    @app.exception_handler(OSError)
    async def disk(request: Request, error: OSError) -> Response:
        if error.errno != errno.ENOSPC:
            raise error
        return as_problem(errors.StorageFull("The server's disk has no room for the upload."))


def _explain(error: RequestValidationError) -> errors.InvalidInput:
    first: dict[str, Any] = error.errors()[0]
    if first["type"] == "json_invalid":
        return errors.InvalidInput(
            f"The body is not valid JSON: {first['ctx']['error']} at character {first['loc'][-1]}."
        )
    if first["loc"] == ("body",) and first["type"] != "value_error":
        return errors.InvalidInput(
            "The body must be a JSON object, sent with `Content-Type: application/json`."
        )
    return invalid_fields([{**found, "loc": found["loc"][1:]} for found in error.errors()])
