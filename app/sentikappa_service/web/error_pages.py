"""For a person at a browser, a problem document becomes a page, whichever layer it came from."""

import json
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sentikappa_service.api.problems import MEDIA_TYPE
from sentikappa_service.web.rendering import fill


@dataclass(frozen=True)
class ErrorPages:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _is_page(scope):
            return await self.app(scope, receive, send)
        held: Message = {}

        async def send_as_page(message: Message) -> None:
            if (b"content-type", MEDIA_TYPE.encode()) in message.get("headers", ()):
                return held.update(message)
            if held:
                problem = json.loads(message["body"])
                page = fill("error.html", scope, problem=problem)
                body, headers = page.encode(errors="replace"), MutableHeaders(scope=held)
                headers["Content-Type"] = "text/html; charset=utf-8"
                headers["Content-Length"] = str(len(body))
                await send(held)
                message = {**message, "body": body}
            return await send(message)

        return await self.app(scope, receive, send_as_page)


def _is_page(scope: Scope) -> bool:
    """One of the pages, or any address that a browser has opened, such as a report's."""
    path: str = scope["path"].removeprefix(scope.get("root_path", ""))
    opened = "application/xhtml+xml" in Headers(scope=scope).get("accept", "")
    return opened or path in ("", "/", "/ui") or path.startswith("/ui/")
