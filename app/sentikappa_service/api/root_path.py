"""Serving under a proxy's sub-path, whether or not the proxy strips it."""

from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


@dataclass(frozen=True)
class RootPathMiddleware:
    """Gives every request the form that ASGI asks for: `path` begins with `root_path`."""

    app: ASGIApp
    root: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_under_root(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("location", "").startswith("/"):
                    headers["location"] = self._under_root(headers["location"])
            await send(message)

        if scope["type"] == "http":
            scope["root_path"], scope["path"] = self.root, self._under_root(scope["path"])
        await self.app(scope, receive, send_under_root)

    def _under_root(self, path: str) -> str:
        if path == self.root:
            return f"{path}/"
        return path if path.startswith(f"{self.root}/") else self.root + path


def route_path(scope: Scope) -> str:
    """The path as the routes name it."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))
