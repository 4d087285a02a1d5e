"""Listens for requests."""

import asyncio
import gc
import socket
import sys

import uvicorn
from anyio import to_thread

from sentikappa.errors import CannotStart
from sentikappa_service.api.access import is_loopback
from sentikappa_service.api.application import create_app
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.prediction_pool import PredictionPool, fail_on_timeout
from sentikappa_service.settings import Settings

_GRACE_SECONDS = 5
_SWITCH_SECONDS = 0.001


def claim_address(settings: Settings, host: str, port: int) -> socket.socket:
    """Listens before the slow start. Two servers can bind one port, but only one can listen."""
    if not is_loopback(host) and settings.api_key is None:
        raise CannotStart(
            f"Listening on '{host}' would open the service to other machines.",
            "Set SENTIKAPPA_API_KEY first.",
        )
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
        listener.listen()
    except OSError as error:
        raise CannotStart(
            f"Cannot listen on {host}:{port}: {error.strerror}.", "Choose another --host or --port."
        ) from error
    return listener


def serve(context: AppContext, listener: socket.socket) -> None:
    """Returns after SIGINT or SIGTERM, once the requests in hand are answered."""
    context.watch_calls = fail_on_timeout
    app = create_app(context)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    gc.freeze()  # What the start has made lives for good, and would slow each collection.
    # A small request takes the interpreter dozens of times, and beside an import waits each time.
    sys.setswitchinterval(_SWITCH_SECONDS)
    _Server(config, app.state.prediction_pool).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, predictions: PredictionPool) -> None:
        super().__init__(config)
        self._predictions = predictions

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # A request with a large body, or from a page, holds a thread while it waits for the pool.
        to_thread.current_default_thread_limiter().total_tokens += self._predictions.most_requests
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(_GRACE_SECONDS - 2, self._predictions.stop)
        await super().shutdown(sockets)
        self._predictions.stop()
