"""Each job runs in a process of its own: it cannot stall requests, and can be killed alone."""

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Event

from sentikappa_service import logs
from sentikappa_service.garbage import collect_seldom
from sentikappa_service.settings import Settings
from sentikappa_service.worker import socket_folder

# Forking is quick, but is safe with the system's libraries only on Linux.
if sys.platform == "linux":
    _PROCESSES = multiprocessing.get_context("forkserver")
else:
    _PROCESSES = multiprocessing.get_context("spawn")


def begin_warming() -> None:
    """Returns at once, so that the caller's own imports run meanwhile."""
    # Python starts its children with `-c`, which would import from the working folder first.
    os.environ["PYTHONSAFEPATH"] = "1"
    if sys.platform == "linux":
        # Every new process runs the imports of the command's script again, unless it has them.
        modules = [
            "sentikappa_service.worker.fork_server",
            "sentikappa_service.cli",
            __name__,
            "sentikappa_service.worker.preloaded",
        ]
        _PROCESSES.set_forkserver_preload(modules)
        with socket_folder.as_temporary_folder():
            forkserver.ensure_running()


def wait_until_warm() -> None:
    process = _PROCESSES.Process()
    process.start()
    process.join()


def start(settings: Settings, job_id: str, token: str, helps: str | None) -> BaseProcess:
    process = _PROCESSES.Process(target=_work, args=(settings, job_id, token, helps))
    process.start()
    return process


def _work(settings: Settings, job_id: str, token: str, helps: str | None) -> None:
    from sentikappa.systems.parallel import allow_forking, follow_parent
    from sentikappa_service.services.context import AppContext
    from sentikappa_service.services.jobs.runner import Lease, perform

    follow_parent()
    stopping = Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    allow_forking()
    collect_seldom()
    _yield_to_requests(is_helper=helps is not None)
    logs.configure_logs(settings.log_level)
    logs.job_id.set(job_id)
    perform(AppContext(settings), Lease(job_id, token, helps), stopping)


def _yield_to_requests(is_helper: bool) -> None:
    """When cores or memory run short, the job gives way, not the server. A helper also gives
    way to the worker's own jobs."""
    if sys.platform == "linux":
        os.nice(10 if is_helper else 5)
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
