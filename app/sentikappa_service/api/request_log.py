"""Gives each request an id, a log line, a timing and the protective headers."""

import asyncio
import time
from dataclasses import dataclass
from http import HTTPMethod
from logging import INFO, WARNING
from uuid import uuid4

from prometheus_client import Histogram
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sentikappa.errors import Unavailable
from sentikappa_service import logs
from sentikappa_service.api.problems import as_problem, problem
from sentikappa_service.api.root_path import route_path

_SECONDS = Histogram(
    "sentikappa_request_seconds", "Time to answer a request.", ["method", "route", "status"]
)
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'"  # Swagger UI starts itself inline.


@dataclass(frozen=True)
class RequestLogMiddleware:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, request_id, status = time.perf_counter(), uuid4().hex[:16], 0
        logs.request_id.set(request_id)

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                policy = _DOCS_POLICY if route_path(scope) == "/docs" else _POLICY
                headers.setdefault("Content-Security-Policy", policy)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["X-Request-Id"] = request_id
            await send(message)

        try:
            await self.app(scope, receive, send_marked)
        except asyncio.CancelledError:  # The server is stopping, and this request outlasted it.
            if not status:
                stopping = Unavailable("The service is stopping.", "Try again shortly.")
                await as_problem(stopping)(scope, receive, send_marked)
        except Exception:
            logs.log.exception("request raised")
            if not status:
                detail = f"An internal error. The server's log has it under {request_id}."
                await problem(500, detail)(scope, receive, send_marked)
        # The route's pattern, not the URL: that can hold names and labels.
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        seconds = time.perf_counter() - started
        _SECONDS.labels(method, route, status).observe(seconds)
        if route != "/health":
            facts = {"method": method, "route": route, "status": status}
            facts |= {"id": scope.get("path_params", {}).get("id"), "seconds": round(seconds, 4)}
            logs.log.log(WARNING if status >= 500 else INFO, "request", extra={"facts": facts})
        return None
