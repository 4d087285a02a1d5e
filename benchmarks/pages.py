"""How fast `--help` starts, and how the forms, the pages and a report grow with the corpus.

`--quick` leaves out the largest corpus, and takes fewer rounds.
"""

import resource
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import httpx
import psutil

from benchmarks.service import running_service
from benchmarks.timing import heading, measure, row
from tests.support.browsing import table
from tests.support.calls import finish, ok, start
from tests.support.corpora import jargon
from tests.support.service import COMMAND, Service

QUICK = "--quick" in sys.argv
ROUNDS = 3 if QUICK else 20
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


def cost(service: Service, ask: Callable[[], httpx.Response], rounds: int = ROUNDS) -> str:
    """The median wait, and the server's CPU time for one request."""
    server, waits = psutil.Process(service.process.pid), []
    assert not (first := ask()).is_error, first.text
    before = sum(server.cpu_times()[:2])
    for _ in range(rounds):
        waits.append(measure(ask).seconds)
    cpu = (sum(server.cpu_times()[:2]) - before) / rounds
    return f"{statistics.median(waits) * 1e3:,.0f} ({cpu * 1e3:,.0f})"


def requests(service: Service, count: int) -> dict[str, str]:
    """Each form's post stands above the API's request for the same work."""
    get, post = service.client.get, service.client.post
    lines = [
        (text + " #tag" * (n % 2), label, f"region {n % 7}")
        for n, (text, label) in enumerate(jargon(count))
    ]
    file = {"file": ("mine.csv", table(("text", "label", "region"), *lines))}
    answers = {"file": ("answers.csv", table(["label"], *([label] for _, label, _ in lines)))}
    dataset = ok(post("/datasets", files=file))
    asked = {"systems": ["linear", "vader"], "repeats": 2}
    id = start(service.client, dataset, **asked, analyses=["all"])
    assert finish(service.client, id)["status"] == "succeeded"
    home, dry_run, tool = f"/ui/datasets/{dataset['id']}", {"dry_run": "true"}, {"name": "tool"}
    corrected = {"label": ["0", "1", "2"], "renamed": ["bad", "", "good"], "order_chosen": "true"}
    quote = asked | {"dataset_id": dataset["id"]}
    asks: dict[str, Callable[[], httpx.Response]] = {
        "Preview a file": lambda: post("/ui/datasets", files=file, data=dry_run),
        "… with its labels renamed": lambda: post(
            "/ui/datasets", files=file, data=dry_run | corrected
        ),
        "… through the API": lambda: post("/datasets", files=file, data=dry_run),
        "Store a file": lambda: post("/ui/datasets", files=file),
        "… through the API, too": lambda: post("/datasets", files=file),
        "Add a tool's answers": lambda: post(f"{home}/answers", files=answers, data=tool),
        "Open the dataset": lambda: get(home),
        "Change a tick": lambda: post(f"{home}/experiments", data=asked | dry_run),
        "… as the API's quote": lambda: post("/experiments/quote", json=quote),
        "Choose a test column": lambda: post(
            f"{home}/experiments",
            data=asked | dry_run | {"test_column": "region", "test_where": "region 1"},
        ),
        "Search the rows": lambda: get(f"{home}/rows", params={"search": "w17"}),
        "Open the verdict": lambda: get(f"/ui/experiments/{id}"),
        "Open the report": lambda: get(f"/experiments/{id}/report"),
        "Open the first page": lambda: get("/"),
    }
    costs = {name: cost(service, ask) for name, ask in asks.items()}
    # Last, since the jobs that it starts take the cores.
    costs["Press Compare"] = cost(
        service, lambda: post(f"{home}/experiments", data={"systems": "vader"}), 3
    )
    return costs | {"The report, in kB": f"{len(asks['Open the report']().content) / 1e3:.0f}"}


if __name__ == "__main__":
    starting()
    counts = (300, 3_000) if QUICK else (300, 3_000, 30_000)
    with running_service() as running:
        columns = [requests(running, count) for count in counts]
    heading("Wait (the server's CPU), in ms", *(f"{count:,} rows" for count in counts))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))
