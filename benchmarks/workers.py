"""One job on two one-core workers with Postgres, against one such worker.

    python -m benchmarks.workers [TEXTS] [SYSTEM]

It scores that many airline tweets with the real language models, then reads as many for an
experiment. It needs Linux, and two cores that nothing else is using.
"""

import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.service import REAL_MODELS
from benchmarks.timing import heading, measure, row
from sentikappa.report.spreadsheet import csv_text
from tests.support.calls import experiment, finish, model, numbers, ok, upload
from tests.support.postgres import Postgres
from tests.support.service import Process, Service
from tests.support.shared import DATA, read_corpus

LABELS = 600
LEAST_GAIN = 1.7


def start_worker(folder, core, settings):
    """A process keeps the cores of the one that starts it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        worker = Process(Path(folder, f"worker-{core}"), "worker", **settings).launch()
    finally:
        os.sched_setaffinity(0, cores)
    return worker


def score(client, model_id, rows):
    file = {"file": ("tweets.csv", csv_text([["text"], *([text] for text, _ in rows)]))}
    id = ok(client.post(f"/models/{model_id}/scorings", files=file))["id"]
    assert finish(client, id, "scorings")["status"] == "succeeded"
    return client.get(f"/scorings/{id}/predictions").text


def timings(client, model_id, rows):
    # Each new dataset has its texts read anew.
    dataset = upload(client, rows, language="en")
    return {
        "Scoring a file": measure(lambda: score(client, model_id, rows)),
        "Reading a dataset": measure(
            lambda: numbers(experiment(client, dataset, systems=["zero_shot"], repeats=1))
        ),
    }


def main(text_count="10000", system="hybrid"):
    corpus = read_corpus(DATA / "real/Tweets.csv", label_column="airline_sentiment")
    labels = [corpus.scale.labels[label] for label in corpus.labels]
    known = list(zip(corpus.inputs.texts, labels, strict=True))
    new = known[LABELS : LABELS + int(text_count)]
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres, ExitStack() as stack:
        settings = REAL_MODELS | {"SENTIKAPPA_DATABASE_URL": postgres.url}
        api = Service(Path(folder, "api"), "--no-worker", **settings)
        stack.callback(api.launch().stop)
        client, model_id, found = api.ready().client, None, []
        for core in sorted(os.sched_getaffinity(0))[:2]:
            worker = start_worker(folder, core, settings)
            stack.callback(worker.stop)
            worker.ready()
            if model_id is None:
                dataset = upload(client, known[:LABELS], language="en")
                model_id = model(client, dataset_id=dataset["id"], system=system)["id"]
            found.append(timings(client, model_id, new))
    one, two = found
    heading(f"{len(new):,} tweets", "One worker, s", "Two workers, s", "Gain", "Target")
    for work in one:
        assert one[work].result == two[work].result, f"{work} gave another result"
        gain = one[work].seconds / two[work].seconds
        row(work, one[work].seconds, two[work].seconds, gain, LEAST_GAIN)


if __name__ == "__main__":
    main(*sys.argv[1:])
