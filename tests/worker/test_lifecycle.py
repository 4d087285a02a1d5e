"""Starting, stopping, and jobs whose process dies."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

import psutil
import pytest

from sentikappa.errors import CannotStart
from sentikappa_service.api.server import claim_address
from tests.support.calls import experiment, finish, ok, start, upload
from tests.support.corpora import jargon
from tests.support.service import COMMAND, Service, environment, gone, wait_until
from tests.support.systems import settings_from

ENDLESS = {"systems": [{"name": "random_forest", "trees": 1000}], "repeats": 5_000}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """Its working folder holds modules of the user's own, which must never be imported."""
    folder = tmp_path_factory.mktemp("alone")
    for name in ("sentikappa_service", "sentikappa", "numpy", "multiprocessing", "random"):
        (folder / f"{name}.py").write_text("import os; os._exit(7)")
    with TemporaryDirectory() as temporary:  # Short, as a socket's path must be.
        service = Service(folder, SENTIKAPPA_JOBS_AT_ONCE=1, TMPDIR=temporary).start()
        yield service
        service.kill()


def job_processes(service):
    """Jobs are forked from a helper, so they are the server's grandchildren."""
    helpers = psutil.Process(service.process.pid).children()
    return [job for helper in helpers for job in helper.children()]


def running_job(service):
    id = start(service.client, upload(service.client, jargon(2000)), **ENDLESS)
    wait_until(lambda: ok(service.client.get(f"/experiments/{id}"))["progress"]["fraction"] > 0)
    return id


def test_a_short_job_passes_a_long_one_and_cancelling_ends_its_process(alone):
    id = running_job(alone)
    busy = job_processes(alone)
    assert experiment(alone.client, upload(alone.client), systems=["vader"])["systems"]
    assert ok(alone.client.post(f"/experiments/{id}/cancel"))["status"] == "cancelled"
    assert busy and wait_until(lambda: gone(busy))


def test_a_job_that_keeps_crashing_fails_alone(alone):
    id = running_job(alone)
    (first,) = job_processes(alone)
    first.kill()
    (second,) = wait_until(lambda: [job for job in job_processes(alone) if job != first])
    second.kill()
    failed = finish(alone.client, id)
    assert failed["status"] == "failed"
    assert "died 2 times" in failed["error"]
    assert experiment(alone.client, upload(alone.client), systems=["vader"])["systems"]


def test_a_second_server_on_the_same_folder_is_refused(alone):
    second = subprocess.run(
        [COMMAND, "serve", "--port", "0", "--no-worker"],
        env=alone.environment,
        cwd=alone.folder,
        capture_output=True,
        text=True,
    )
    assert second.returncode == 1
    assert "Another sentikappa server" in second.stderr


def test_a_port_is_taken_from_the_first_moment():
    settings = settings_from({})
    with claim_address(settings, "127.0.0.1", 0) as first, pytest.raises(CannotStart, match="port"):
        claim_address(settings, *first.getsockname())


def test_sigterm_hands_work_back_and_kill_9_leaves_nothing(alone):
    id = running_job(alone)
    family = psutil.Process(alone.process.pid).children(recursive=True)
    assert alone.stop(signal.SIGTERM) == 0
    assert wait_until(lambda: gone(family))
    assert '"level": "error"' not in alone.log

    alone.start()
    wait_until(lambda: ok(alone.client.get(f"/experiments/{id}"))["progress"]["fraction"] > 0)
    family = psutil.Process(alone.process.pid).children(recursive=True)
    temporary = Path(alone.environment["TMPDIR"])
    assert any(temporary.iterdir())
    alone.kill()
    assert wait_until(lambda: gone(family))
    assert not any(temporary.iterdir())


def test_a_start_removes_the_folder_of_a_worker_that_was_killed_whole(tmp_path):
    code = (
        "from sentikappa_service.worker.socket_folder import *\nimport sys\n"
        "with as_temporary_folder(): print(tempfile.gettempdir(), flush=True); sys.stdin.read()"
    )
    settings = {"env": {**os.environ, "TMPDIR": str(tmp_path)}, "text": True, "stdout": PIPE}
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, stdin=PIPE, **settings) as living:
        held = living.stdout.readline().strip()
        *_, last = (subprocess.run(command, input="", **settings).stdout.strip() for _ in range(2))
        assert set(map(str, tmp_path.iterdir())) == {held, last}


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["--host", "0.0.0.0"], {}, "Set SENTIKAPPA_API_KEY"),
        ([], {"SENTIKAPPA_MAX_ROWS": "many"}, "SENTIKAPPA_MAX_ROWS"),
        ([], {"SENTIKAPPA_DATABASE_URL": "mysql://me:hunter2@localhost/x"}, "postgresql://"),
    ],
)
def test_a_wrong_start_says_why(tmp_path, arguments, settings, message):
    command = [COMMAND, "serve", "--port", "0", "--no-worker", *arguments]
    ended = subprocess.run(
        command, env=environment(tmp_path, **settings), cwd=tmp_path, capture_output=True, text=True
    )
    assert ended.returncode == 1
    assert message in ended.stderr
    assert "Traceback" not in ended.stderr and "hunter2" not in ended.stderr
