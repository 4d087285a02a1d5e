"""The time of each route, page and command, on corpora of several sizes and kinds."""

import argparse
import logging
import tempfile
from functools import partial
from pathlib import Path

import sentikappa
from benchmarks.corpora import SST2, TWEETS, long_reviews, short_texts
from benchmarks.service import compare, running_service
from benchmarks.timing import family, heading, measure, row
from sentikappa.report.spreadsheet import csv_text
from sentikappa.studies.registry import STUDIES
from tests.support.calls import experiment, finish, model, ok, upload
from tests.support.shared import DATA, read_corpus

TENTH, TENFOLD = "67,000 short", "670,000 short"
CORPORA = {
    "trump-2020": (DATA / "thesis" / "trump-2020.csv").read_bytes,
    "Tweets": TWEETS.read_bytes,
    "sst2": SST2.read_bytes,
    "long reviews": partial(long_reviews, 10_000),
    TENTH: partial(short_texts, 67_000),
    TENFOLD: partial(short_texts, 670_000),
}
SPLITS = 2
"""One for each core. Time grows in step with them, and the defaults differ by corpus."""


class Sweep:
    """Seconds by kind of work, on one file."""

    def __init__(self, client, path):
        self.client, self.path, self.seconds = client, path, {}
        self.dataset = self.timed("Import", upload, client, path)
        self.corpus = read_corpus(path)
        self.systems()
        results = experiment(client, self.dataset, systems=["linear", "vader"], repeats=SPLITS)
        self.studies(results["experiment_id"])
        self.answers()
        made, scoring = self.serving()
        self.labels_and_shares()
        self.reads(results["experiment_id"], made["id"], scoring["id"])
        options = "--systems", "linear,vader", "--repeats", str(SPLITS)
        self.timed("`sentikappa compare`", compare, path, *options)
        fields = {"systems": ["linear", "vader"], "repeats": SPLITS, "progress": False}
        self.timed("`sentikappa.compare`", sentikappa.compare, path, **fields)
        self.timed("Deleting", client.delete, f"/datasets/{self.dataset['id']}").raise_for_status()

    def timed(self, name, work, /, *arguments, **fields):
        self.seconds[name], _, result = measure(partial(work, *arguments, **fields))
        return result

    def job(self, collection, url, **request):
        ended = finish(self.client, ok(self.client.post(url, **request))["id"], collection)
        assert ended["status"] == "succeeded", ended["error"]
        return ended

    def systems(self):
        for name in ["vader", "textblob", "calibrated", "linear", "random_forest"]:
            fields = {"systems": [name], "repeats": SPLITS}
            self.timed(f"`{name}`", experiment, self.client, self.dataset, **fields)

    def studies(self, id):
        for name in (name for name, study in STUDIES.items() if not study.unasked):
            url = f"/experiments/{id}/analyses"
            self.timed(f"`{name}`", self.job, "study-jobs", url, json={"analyses": [name]})

    def answers(self):
        truth = [self.dataset["labels"][label] for label in self.corpus.labels]
        guesses = truth[1:] + truth[:1]
        form = {"files": {"file": ("answers.txt", "\n".join(guesses))}, "data": {"name": "other"}}
        url = f"/datasets/{self.dataset['id']}/predictions"
        ok(self.timed("Uploading answers", self.client.post, url, **form))
        body = {"y_true": truth, "y_pred": guesses}
        ok(self.timed("`/agreement` on all rows", self.client.post, "/agreement", json=body))

    def serving(self):
        client, files = self.client, {"file": (self.path.name, self.path.read_bytes())}
        fields = {"dataset_id": self.dataset["id"], "system": "linear"}
        made = self.timed("Training a `linear` model", model, client, **fields)
        url, body = f"/models/{made['id']}", {"texts": list(self.corpus.inputs.texts[:100])}
        ok(self.timed("Its first 100 texts", client.post, f"{url}/predict", json=body))
        scoring = self.timed(
            "Scoring the file", self.job, "scorings", f"{url}/scorings", files=files
        )
        return made, scoring

    def labels_and_shares(self):
        """On the same texts with their labels hidden."""
        client, names = self.client, self.dataset["labels"]
        file = csv_text([["text"], *zip(self.corpus.inputs.texts)])
        form = {"files": {"file": ("texts.csv", file)}, "data": {"labels": ",".join(names)}}
        id = ok(client.post("/datasets", **form))["id"]
        url = f"/datasets/{id}"
        batch = ok(
            self.timed("Drawing 300 rows", client.post, f"{url}/batches", json={"size": 300})
        )
        drawn = ok(client.get(f"/batches/{batch['id']}/rows?limit=300"))["items"]
        *most, last = (
            {"index": x["index"], "label": names[self.corpus.labels[x["index"]]]} for x in drawn
        )
        ok(client.post(f"{url}/labels", json={"labeller": "a", "labels": most}))
        body = {"labeller": "a", "labels": [last]}
        ok(self.timed("Saving a label", client.post, f"{url}/labels", json=body))
        body = {"dataset_id": id, "system": "linear"}
        self.timed("Shares with `linear`", self.job, "shares", "/shares", json=body)
        client.delete(url).raise_for_status()

    def reads(self, id, model_id, scoring_id):
        dataset, run = f"/datasets/{self.dataset['id']}", f"/experiments/{id}"
        middle = f"?offset={len(self.corpus) // 2}"
        jobs = [run, f"/models/{model_id}", f"/scorings/{scoring_id}"]
        lists = ["/datasets", "/experiments", "/models"]
        documents = ["metrics", "analyses", "report", "tables", "tables/kappas?format=latex"]
        for name, urls in {
            "All predictions as CSV": [f"{run}/predictions?format=csv"],
            "A scoring as CSV": [f"/scorings/{scoring_id}/predictions"],
            "All rows as CSV": [f"{dataset}/rows?format=csv"],
            "Exporting the model": [f"/models/{model_id}/export"],
            "Slowest other read": [
                *(dataset, f"{dataset}/rows{middle}", f"{dataset}/predictions", *jobs, *lists),
                *(f"{run}/{part}" for part in documents),
                *(f"{run}/predictions{query}" for query in (middle, "?rows=disagreements")),
                *("/scorings", "/study-jobs", "/analyses", "/systems", "/health", "/metrics"),
            ],
            "Slowest page": [
                "/",
                *(f"/ui{url}" for url in (dataset, f"{dataset}/rows{middle}", *jobs, *lists)),
            ],
        }.items():
            timings = [measure(partial(self.client.get, url)) for url in urls]
            for timing in timings:
                timing.result.raise_for_status()
            self.seconds[name] = max(timing.seconds for timing in timings)


def sweep(service, content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "corpus.csv"
        path.write_bytes(content)
        return Sweep(service.client, path).seconds


def table(service, names):
    sweep(service, short_texts(200))  # A route's first call compiles its templates and queries.
    columns = {name: sweep(service, CORPORA[name]()) for name in names}
    if {TENTH, TENFOLD} <= columns.keys():
        small, large = columns[TENTH], columns[TENFOLD]
        columns["Growth"] = {work: f"{large[work] / small[work]:.1f}x" for work in small}
    heading("Seconds", *columns)
    for work in columns[names[0]]:
        row(work, *(column[work] for column in columns.values()))


def default_experiment(service, rows):
    files = {"file": ("corpus.csv", short_texts(rows))}
    work = partial(experiment, service.client, ok(service.client.post("/datasets", files=files)))
    seconds, megabytes, results = measure(work, partial(family, service.process.pid))
    systems = {system["name"]: system["seconds"] for system in results["systems"]}
    heading("The default experiment", "Seconds", *systems, "Peak MB, server and job")
    row(f"{rows:,} rows", seconds, *systems.values(), round(megabytes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help=f"any of {'; '.join(CORPORA)}; by default all")
    parser.add_argument("--large", type=int, help="instead, one default experiment on so many rows")
    options = parser.parse_args()
    logging.getLogger("sentikappa").setLevel(logging.ERROR)
    with running_service() as service:
        if options.large:
            default_experiment(service, options.large)
        else:
            table(service, options.corpora or list(CORPORA))
