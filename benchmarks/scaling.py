"""How each route's time grows with the rows, through HTTP.

The rows are random pairs of phrases from SST-2, so that the texts differ at any size.
"""

import argparse
from functools import partial

import numpy as np

from app.report.spreadsheet import csv_text
from benchmarks.measuring import family, heading, measure, row
from benchmarks.service import running_service
from tests.support.calls import experiment, finish, model, ok
from tests.support.shared import DATA, read_corpus

STUDIES = ["learning_curve", "ablation", "text_profile", "slices", "context"]


def corpus_file(rows):
    source = read_corpus(DATA / "real" / "sst2-train.tsv")
    random, texts = np.random.default_rng(0), source.inputs.texts
    by_label = [np.flatnonzero(source.labels == label) for label in range(2)]
    labels = random.integers(2, size=rows)
    first, second = (np.choose(labels, [random.choice(x, rows) for x in by_label]) for _ in "ab")
    lines = (
        [f"{texts[a]} {texts[b]}", label] for a, b, label in zip(first, second, labels, strict=True)
    )
    return csv_text([["text", "label"], *lines]).encode()


def sweep(service, rows):
    """Seconds by kind of work."""
    client, seconds = service.client, {}

    def timed(name, work, *arguments, **fields):
        seconds[name], _, result = measure(partial(work, *arguments, **fields))
        return result

    def add_study(path, name):
        job = ok(client.post(f"{path}/analyses", json={"analyses": [name]}))
        assert finish(client, job["id"], "study-jobs")["status"] == "succeeded"

    files = {"file": ("corpus.csv", corpus_file(rows))}
    dataset = ok(timed("import", client.post, "/datasets", files=files))
    for name in ["vader", "textblob", "calibrated", "linear", "random_forest"]:
        timed(f"`{name}`", experiment, client, dataset, systems=[name], repeats=2)
    results = experiment(client, dataset, systems=["linear", "vader"], repeats=2)
    path = f"/experiments/{results['experiment_id']}"
    for name in STUDIES:
        timed(f"`{name}`", add_study, path, name)
    timed("training a model", model, client, dataset_id=dataset["id"], system="linear")
    for name, url in {
        "100 rows": f"/datasets/{dataset['id']}/rows?offset={rows // 2}",
        "metrics": f"{path}/metrics",
        "100 disagreements": f"{path}/predictions?rows=disagreements",
        "all predictions as CSV": f"{path}/predictions?format=csv",
        "the report": f"{path}/report",
        "the experiment's page": f"/ui{path}",
    }.items():
        timed(name, client.get, url).raise_for_status()
    timed("deleting", client.delete, f"/datasets/{dataset['id']}").raise_for_status()
    return seconds


def default_experiment(service, rows, repeats):
    files = {"file": ("corpus.csv", corpus_file(rows))}
    dataset = ok(service.client.post("/datasets", files=files))
    work = partial(experiment, service.client, dataset, repeats=repeats)
    seconds, megabytes, results = measure(work, partial(family, service.process.pid))
    heading("The default systems", "Splits", "Seconds", "Peak MB, server and job")
    row(f"{rows:,} rows", results["protocol"]["repeats"], seconds, round(megabytes))
    print({system["name"]: system["seconds"] for system in results["systems"]})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=6_700, help="and ten times as many")
    parser.add_argument("--large", type=int, help="instead, one default experiment on so many rows")
    parser.add_argument("--repeats", type=int, help="with --large")
    options = parser.parse_args()
    with running_service() as service:
        if options.large:
            default_experiment(service, options.large, options.repeats)
        else:
            sweep(service, 200)  # The first call of a route compiles its templates and queries.
            small, large = (sweep(service, options.rows * times) for times in (1, 10))
            heading("Seconds", f"{options.rows:,} rows", f"{options.rows * 10:,} rows", "Ratio")
            for name, seconds in small.items():
                row(name, seconds, large[name], f"{large[name] / seconds:.1f}x")
