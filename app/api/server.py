"""Listens for requests."""

import socket

import uvicorn

from app.api.access import is_loopback
from app.api.application import create_app
from app.services.context import AppContext
from app.settings import Settings
from sentikappa.errors import CannotStart


def claim_address(settings: Settings, host: str, port: int) -> socket.socket:
    """Bound but not yet listening, so that a wrong address is known before the slow start."""
    if not is_loopback(host) and settings.api_key is None:
        raise CannotStart(
            f"Listening on '{host}' would open the service to other machines. "
            "Set SENTIKAPPA_API_KEY first."
        )
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        raise CannotStart(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from error
    return listener


def serve(context: AppContext, listener: socket.socket) -> None:
    """Returns after SIGINT or SIGTERM, once the requests in hand are answered."""
    config = uvicorn.Config(
        create_app(context),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])
