"""On the routes that stand in for Watson, an error has Watson's shape, whichever layer made it."""

import json
from dataclasses import dataclass

from pydantic import BaseModel, Field
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sentikappa_service.api.problems import MEDIA_TYPE

ANALYZE = "/v1/analyze"


class WatsonError(BaseModel):
    """IBM's SDKs show `error` as their message, and cannot read a problem document."""

    error: str
    code: int = Field(description="The HTTP status.")


@dataclass(frozen=True)
class WatsonErrors:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].endswith(ANALYZE):
            return await self.app(scope, receive, send)
        start: Message = {}

        async def send_reshaped(message: Message) -> None:
            if (b"content-type", MEDIA_TYPE.encode()) in message.get("headers", ()):
                start.update(message)
                return
            if start:
                detail = json.loads(message["body"])["detail"]
                body = json.dumps({"error": detail, "code": start["status"]}).encode()
                headers = MutableHeaders(scope=start)
                headers["Content-Type"] = "application/json"
                headers["Content-Length"] = str(len(body))
                await send(start)
                message = {**message, "body": body}
            await send(message)

        return await self.app(scope, receive, send_reshaped)
