"""The time of each route, page and command, on corpora of several sizes and kinds."""

import argparse
import csv
import io
import logging
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import sentikappa
from benchmarks.corpora import SST2, TWEETS, long_reviews, short_texts
from benchmarks.service import REAL_MODELS, compare, running_service
from benchmarks.timing import family, heading, measure, row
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
LABELS = 300
STUDENT = {"name": "distilled", "recheck": 0, "unlabelled_rows": 500}
"""The language models read few texts, so that what grows with the rows shows."""


def dated(texts):
    """A CSV file that spreads the texts over a year."""
    dates = (f"2026-{1 + place % 12:02}-{1 + place % 28:02}" for place in range(len(texts)))
    file = io.StringIO()
    csv.writer(file).writerows([["text", "date"], *zip(texts, dates, strict=True)])
    return file.getvalue()


def common_words(texts):
    words = Counter(word for text in texts[:5_000] for word in text.lower().split())
    return [word for word, _ in words.most_common() if word.isalpha() and len(word) > 4][:20]


class Sweep:
    """Seconds by kind of work, on one file."""

    def __init__(self, client, path):
        self.client, self.path, self.seconds = client, path, {}
        self.dataset = self.timed("Import", upload, client, path)
        self.corpus = read_corpus(path)
        self.texts_file = dated(self.corpus.inputs.texts)
        self.common_words = common_words(self.corpus.inputs.texts)
        self.systems()
        results = experiment(client, self.dataset, systems=["linear", "vader"], repeats=SPLITS)
        self.studies(results["experiment_id"])
        self.answers()
        made, scoring = self.serving()
        self.each_target()
        self.unlabelled_rows()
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
        client, texts = self.client, list(self.corpus.inputs.texts[:100])
        fields = {"dataset_id": self.dataset["id"], "system": "linear"}
        made = self.timed("Training a `linear` model", model, client, **fields)
        url = f"/models/{made['id']}"
        ok(self.timed("Its first 100 texts", client.post, f"{url}/predict", json={"texts": texts}))
        calls = ({"text": text, "features": {"sentiment": {}}} for text in texts)
        answers = (ok(client.post(f"{url}/v1/analyze", json=body)) for body in calls)
        self.timed("100 calls of `/v1/analyze`", list, answers)
        return made, self.score("Scoring the file", made)

    def score(self, name, made, **fields):
        url, files = f"/models/{made['id']}/scorings", {"file": ("texts.csv", self.texts_file)}
        return self.timed(name, self.job, "scorings", url, files=files, data=fields)

    def each_target(self):
        names = ",".join(self.common_words[:10])
        id = self.timed("Import with `each_target`", self.upload_texts, each_target=names)
        self.save_labels(id, self.drawn_labels(self.draw(id)))
        made = model(self.client, dataset_id=id, system="linear")
        self.score("Scoring with `each_target`", made, each_target=names)
        self.client.delete(f"/datasets/{id}").raise_for_status()

    def upload_texts(self, **fields):
        """The id of a dataset of the same texts, with their labels hidden."""
        files = {"file": ("texts.csv", self.texts_file)}
        fields["labels"] = ",".join(self.dataset["labels"])
        return ok(self.client.post("/datasets", files=files, data=fields))["id"]

    def unlabelled_rows(self):
        id = self.upload_texts()
        *most, last = self.drawn_labels(self.timed(f"Drawing {LABELS} rows", self.draw, id))
        self.save_labels(id, most)
        self.timed("Saving a label", self.save_labels, id, [last])
        self.shares(id)
        made = self.timed("Training `distilled`", model, self.client, dataset_id=id, system=STUDENT)
        self.score("Scoring the file with it", made)
        self.add_rows(id)
        self.client.delete(f"/datasets/{id}").raise_for_status()

    def draw(self, id):
        return ok(self.client.post(f"/datasets/{id}/batches", json={"size": LABELS}))

    def drawn_labels(self, batch):
        names, texts = self.dataset["labels"], self.corpus.inputs.texts
        label_of = dict(zip(texts, self.corpus.labels.tolist(), strict=True))
        drawn = ok(self.client.get(f"/batches/{batch['id']}/rows?limit={LABELS}"))["items"]
        return [{"index": x["index"], "label": names[label_of[x["text"]]]} for x in drawn]

    def save_labels(self, id, labels):
        ok(self.client.post(f"/datasets/{id}/labels", json={"labeller": "a", "labels": labels}))

    def shares(self, id):
        linear = {"dataset_id": id, "system": "linear", "period": "month"}
        ok(self.timed("Quoting shares", self.client.post, "/shares/quote", json=linear))
        for name, fields in {
            "Shares with `distilled`": {"system": STUDENT},
            "Shares with `linear`": {},
            "With suggested topics": {"topics": "suggest"},
            "With twenty topics": {"topics": self.common_words},
        }.items():
            shares = self.timed(name, self.job, "shares", "/shares", json=linear | fields)
        for name, part in {
            "Their report": "report",
            "Their rows as CSV": "rows?format=csv",
            "A page of those rows": f"rows?offset={len(self.corpus) // 2}",
        }.items():
            self.timed(name, self.client.get, f"/shares/{shares['id']}/{part}").raise_for_status()

    def add_rows(self, id):
        """A tenth as many, without ids, of which a tenth are known."""
        texts = self.corpus.inputs.texts[: len(self.corpus) // 10]
        later = [f"{text} again" if place % 10 else text for place, text in enumerate(texts)]
        url, files = f"/datasets/{id}", {"file": ("later.csv", dated(later))}
        for name, dry_run in {"Previewing a tenth more rows": True, "Adding them": False}.items():
            form = {"files": files, "data": {"known_rows": "skip", "dry_run": dry_run}}
            change = ok(self.timed(name, self.client.post, f"{url}/rows", **form))["change"]
        address = f"{url}/changes/{change['id']}"
        self.timed("Taking them back", self.client.delete, address).raise_for_status()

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
    sweep(service, short_texts(2_000))  # A route's first call compiles templates and queries.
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
    with running_service(**REAL_MODELS) as service:
        if options.large:
            default_experiment(service, options.large)
        else:
            table(service, options.corpora or list(CORPORA))
