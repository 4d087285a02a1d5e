"""The speed targets: the service through HTTP, and its peer on the same input in the same run."""

import argparse
import os
import subprocess
import sys
import time
from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.corpora import TWEETS
from benchmarks.service import compare, running_service
from benchmarks.timing import family, heading, measure, row
from sentikappa.core.config import EvaluationConfig
from sentikappa.evaluation.run import prepare_run
from tests.support.calls import experiment, ok, start, upload
from tests.support.shared import DATA, THESIS_FILES, read_corpus

SMALL = DATA / "thesis" / "trump-2020.csv"
OTHER = DATA / "thesis" / "aerolinea-american.csv"
_COLUMNS = ("Seconds", "Peer's", "Times faster", "Peak MB", "Peer's")


def served(service, path, **fields):
    work = partial(experiment, service.client, upload(service.client, path), **fields)
    return measure(work, partial(family, service.process.pid))


def race(service, path, mine, peer, peer_splits=None):
    """`peer` gives the peer's work from the corpus, its test rows by split, and our results."""
    ours = partial(family, service.process.pid)
    protocol = EvaluationConfig(**mine.result["protocol"])
    prepared = prepare_run(read_corpus(path), protocol, [])
    corpus, tests = prepared.corpus, prepared.split().test[:peer_splits]
    theirs = measure(peer(corpus, tests, mine.result), lambda: family(os.getpid()) - ours())
    seconds = np.array([mine.seconds, theirs.seconds * protocol.repeats / len(tests)])
    row(path.stem, *_ratio(seconds), round(mine.megabytes), round(theirs.megabytes))
    return seconds


def _ratio(seconds):
    return *seconds.tolist(), f"{seconds[1] / seconds[0]:.1f}x"


def thesis(service, options):
    heading("The thesis's forest", *_COLUMNS)
    fields = {"preset": "thesis", "systems": ["random_forest"]}

    def peer(corpus, tests, results):
        return partial(peers.thesis_forest, corpus, tests)

    total = sum(
        race(service, path, served(service, path, **fields), peer, options.peer_splits)
        for path in THESIS_FILES
    )
    row("all six", *_ratio(total), "", "")


def _quick_peer(corpus, tests, results):
    return partial(peers.quick_experiment, corpus, tests)


def quick(service, options):
    heading("The quick experiment", *_COLUMNS)
    for path in [*THESIS_FILES, TWEETS]:
        race(service, path, served(service, path, preset="quick"), _quick_peer)


def scripts(service, options):
    """Each side is a new process, so its imports count."""
    heading("Whole scripts", *_COLUMNS[:3])
    for path, preset in [(SMALL, "quick"), (OTHER, "quick"), (SMALL, None)]:
        flags = ["--preset", preset] if preset else []
        call = f"import sentikappa; sentikappa.compare({str(path)!r}, preset={preset!r})"
        peer = partial(_python, "-m", "benchmarks.peers", path, *([] if preset else ["--models"]))
        works = [partial(compare, path, *flags), partial(_python, "-c", call), peer]
        runs = [[measure(work).seconds for work in works] for _ in range(3 if preset else 1)]
        command, library, theirs = np.median(runs, axis=0)
        for name, ours in {"`sentikappa compare`": command, "Python": library}.items():
            row(f"{name}, {preset or 'default'}, {path.stem}", *_ratio(np.array([ours, theirs])))


def _python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def curve(service, options):
    heading("A learning curve", *_COLUMNS)

    def peer(corpus, tests, results):
        study = f"/experiments/{results['experiment_id']}/analyses/learning_curve"
        sizes = [point["size"] for point in ok(service.client.get(study))["curves"][0]["points"]]
        return partial(peers.linear_learning_curve, corpus, tests, sizes)

    for path in [SMALL, TWEETS]:
        mine = served(service, path, systems=["linear"], analyses=["learning_curve"])
        race(service, path, mine, peer)


def reads(service, options):
    client = service.client
    results = experiment(client, upload(client), preset="quick")
    path = f"/experiments/{results['experiment_id']}/metrics"

    def p95():
        return 1000 * np.quantile(
            [measure(partial(client.get, path)).seconds for _ in range(1000)], 0.95
        )

    idle, busy_with = p95(), upload(client, TWEETS)
    running = [
        start(client, busy_with, preset="quick", repeats=1000, seed=seed) for seed in range(2)
    ]
    time.sleep(5)
    busy = p95()
    assert all(ok(client.get(f"/experiments/{id}"))["status"] == "running" for id in running)
    client.delete(f"/datasets/{busy_with['id']}")
    heading("Reading metrics", "p95 idle, ms", "With both cores busy", "Ratio")
    row("1,000 requests", idle, busy, f"{busy / idle:.1f}x")


def restart(service, options):
    dataset = upload(service.client, SMALL)
    service.stop()
    starting = measure(service.start).seconds
    work = partial(experiment, service.client, dataset, preset="quick")
    first, second = measure(work), measure(work)
    heading("After a restart", "Seconds to start", "First experiment", "Second")
    row("trump-2020", starting, first.seconds, second.seconds)


PARTS = {part.__name__: part for part in (thesis, quick, scripts, curve, reads, restart)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument(
        "--peer-splits",
        type=int,
        default=100,
        help="of the thesis's 1,000 splits, how many the peer runs; its time is scaled up",
    )
    options = parser.parse_args()
    with running_service() as service:
        for name in options.parts or PARTS:
            peers.warm_up()
            PARTS[name](service, options)
