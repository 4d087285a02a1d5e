"""Who may ask: those with the key or, where there is none, programs on this machine."""

import base64
import ipaddress
from dataclasses import dataclass
from hmac import compare_digest

from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from sentikappa_service.api.problems import as_problem, problem, too_large
from sentikappa_service.api.root_path import route_path
from sentikappa_service.settings import Settings


@dataclass(frozen=True)
class AuthMiddleware:
    """Refuses a request by its headers, before any of its body is read."""

    app: ASGIApp
    settings: Settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        if route_path(scope) == "/health":
            return None
        headers, key = Headers(scope=scope), self.settings.api_key
        if key and not compare_digest(_presented_key(headers), key.get_secret_value().encode()):
            return problem(
                401,
                "Send the API key as `Authorization: Bearer KEY`, or as the Basic password.",
                headers={"WWW-Authenticate": 'Basic realm="sentikappa", charset="UTF-8"'},
            )
        # Another name for this address is how a website reaches it through a browser.
        if not key and not is_loopback(_host_name(headers.get("host", ""))):
            return problem(
                403, "Without SENTIKAPPA_API_KEY, the service answers only under a loopback name."
            )
        if scope["method"] not in ("GET", "HEAD") and _from_another_site(headers):
            return problem(403, "Pages of other websites may not change anything here.")
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > self.settings.max_request_bytes:
            return as_problem(too_large(self.settings.max_request_bytes))
        return None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _host_name(header: str) -> str:
    return header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]


def _presented_key(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(credentials).partition(b":")[2]
        except ValueError:
            return b""
    return credentials.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def _from_another_site(headers: Headers) -> bool:
    # A browser's own word is trusted first, because a proxy may have rewritten Host.
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
