"""The commands that run until they are stopped."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sentikappa_service.services.context import AppContext
    from sentikappa_service.settings import Settings


def serve(
    host: Annotated[
        str, typer.Option(help="Off loopback, needs SENTIKAPPA_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Leave the jobs to separate workers.")
    ] = False,
) -> None:
    """Migrate the database, then serve the API and run a worker."""
    settings = _begin(with_worker=not no_worker)

    from sentikappa_service.api import server

    listener = server.claim_address(settings, host, port)

    import sentikappa_service.worker.preloaded  # noqa: F401  (Requests build and serve systems too.)

    with _running(settings, with_server=True, with_worker=not no_worker) as context:
        shown = f"[{host}]" if ":" in host else host
        address = f"http://{shown}:{listener.getsockname()[1]}{settings.root_path}"
        typer.echo(f"sentikappa is at {address} and its API docs at {address}/docs")
        server.serve(context, listener)


def worker() -> None:
    """Run a worker alone, on the same database as the servers."""
    with _running(_begin(with_worker=True), with_server=False, with_worker=True):
        typer.echo("sentikappa's worker is ready")
        while True:
            time.sleep(3600)


def _begin(*, with_worker: bool) -> "Settings":
    from sentikappa_service.logs import configure_logs
    from sentikappa_service.settings import Settings
    from sentikappa_service.worker import compute

    settings = Settings.from_environment()
    configure_logs(settings.log_level)
    # Leaving by an exception lets a worker hand its jobs back.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, frame: sys.exit(0))
    if with_worker:
        compute.begin_warming()
    return settings


@contextmanager
def _running(
    settings: "Settings", *, with_server: bool, with_worker: bool
) -> Iterator["AppContext"]:
    from sentikappa_service.services.context import AppContext
    from sentikappa_service.store.lock import exclusive_lock
    from sentikappa_service.worker.worker import working

    context = AppContext.migrated(settings)
    with ExitStack() as stack:
        if with_server:
            stack.enter_context(exclusive_lock("server", context.database))
            if file := context.database.file:
                file.empty_log()  # In case the last server ended before it could.
                file.hold_reserve()
        _ = context.queue  # Makes its tables now: inside a request's transaction it would wait.
        if with_worker:
            stack.enter_context(working(context))
        yield context
