"""Keeps a large JSON body from stalling or exhausting the server, whatever its route."""

import asyncio
import gc
from dataclasses import dataclass
from typing import Any

from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sentikappa.errors import InvalidInput
from sentikappa_service.api.json_shape import check_shape
from sentikappa_service.api.problems import as_problem, too_large
from sentikappa_service.settings import Settings

_SMALL_BYTES = 64 * 2**10
_COLLECTED_BYTES = 2**20
_FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")
_JSON_STARTS = b"{[ \t\r\n"


@dataclass(frozen=True)
class LargeBodyMiddleware:
    """Checks the body's shape, then answers the request on an event loop in another thread.

    FastAPI parses and validates on the loop that it runs on, so this moves both off the server's.
    """

    app: ASGIApp
    settings: Settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_small(headers := Headers(scope=scope)):
            return await self.app(scope, receive, send)
        try:
            message, is_json = await _read_if_json(headers, receive)
        except HTTPException:
            refusal = as_problem(too_large(self.settings.max_request_bytes))
            return await refusal(scope, receive, send)
        unread = [message]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        if not is_json or len(message["body"]) <= _SMALL_BYTES:
            return await self.app(scope, replay, send)
        try:
            await run_in_threadpool(check_shape, message["body"], self.settings.max_rows)
        except InvalidInput as error:
            return await as_problem(error)(scope, receive, send)
        await self._in_another_thread(scope, replay, send)
        if len(message["body"]) > _COLLECTED_BYTES:
            # A refusal's traceback keeps the parsed body in a cycle, and several would add up.
            gc.collect()
        return None

    async def _in_another_thread(self, scope: Scope, receive: Receive, send: Send) -> None:
        server_loop = asyncio.get_running_loop()

        def on_server_loop(call: Any) -> Any:
            return lambda *message: asyncio.wrap_future(
                asyncio.run_coroutine_threadsafe(call(*message), server_loop)
            )

        async def answer() -> None:
            await self.app(scope, on_server_loop(receive), on_server_loop(send))

        await run_in_threadpool(lambda: asyncio.run(answer()))


def _is_small(headers: Headers) -> bool:
    length = headers.get("content-length", "0")
    return "transfer-encoding" not in headers and length.isdecimal() and int(length) <= _SMALL_BYTES


async def _read_if_json(headers: Headers, receive: Receive) -> tuple[Message, bool]:
    """The whole body as one message, and True. Of a form, which is streamed, only the start."""
    is_form = headers.get("content-type", "").partition(";")[0].strip().lower() in _FORMS
    pieces: list[bytes] = []
    while (message := await receive())["type"] == "http.request":
        if piece := message.get("body", b""):
            # Some routes read JSON under any content type.
            if is_form and not pieces and piece[0] not in _JSON_STARTS:
                break
            pieces.append(piece)
        if not message.get("more_body"):
            return {**message, "body": b"".join(pieces)}, True
    return message, False
