"""How fast `--help` starts, and how a report's size and time grow with the corpus."""

import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.service import running_service
from tests.support.calls import finish, start, upload
from tests.support.corpora import jargon
from tests.support.service import COMMAND, Service

ROUNDS = 20
STARTS: dict[str, list[str | Path]] = {
    "import typer": [sys.executable, "-c", "import typer"],
    "sentikappa --help": [COMMAND, "--help"],
    "sentikappa compare --help": [COMMAND, "compare", "--help"],
}


def cpu_seconds(command: list[str | Path]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def starting() -> None:
    """The commands take turns, so that a busy machine slows them alike."""
    rounds = [[cpu_seconds(command) for command in STARTS.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(STARTS, medians, strict=True):
        print(f"{name:<26} {seconds * 1e3:4.0f} ms of CPU, {seconds / medians[0]:.2f} times typer")


def reporting(service: Service, rows: int) -> None:
    client, server = service.client, psutil.Process(service.process.pid)
    pairs = [(text + " #tag" * (row % 2), label) for row, (text, label) in enumerate(jargon(rows))]
    id = start(
        client, upload(client, pairs), systems=["linear", "vader"], repeats=2, analyses=["all"]
    )
    assert finish(client, id)["status"] == "succeeded"
    size, waits = len(client.get(f"/experiments/{id}/report").content), []
    before = sum(server.cpu_times()[:2])
    for _ in range(ROUNDS):
        asked = time.perf_counter()
        client.get(f"/experiments/{id}/report").raise_for_status()
        waits.append(time.perf_counter() - asked)
    cpu = (sum(server.cpu_times()[:2]) - before) / ROUNDS
    print(
        f"{rows:>6,} rows, all studies: {size / 1e3:.0f} kB, {cpu * 1e3:.0f} ms of the server's "
        f"CPU, median wait {statistics.median(waits) * 1e3:.0f} ms"
    )


if __name__ == "__main__":
    starting()
    with running_service() as running:
        for count in (300, 3_000, 30_000):
            reporting(running, count)
