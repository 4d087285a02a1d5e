"""Whether the intervals of shares hold, and what labels are worth, on corpora with hidden labels.

Each sample hides a corpus's labels, uncovers some through batches, and estimates the shares of
them all. A corpus's features are prepared once. The hard cases run `linear` on 4,000 tweets.
`worth`, `again` and the case with `distilled` have a language model read all tweets. A quick
setting is `--samples 10 --rows 1500`.
"""

import argparse
import csv
import json
import os
import shelve
import time
from collections import Counter, defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

import sentikappa
from benchmarks.timing import heading, row
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.batches import EVERYONE, GrowingSample
from sentikappa.core.copies import group_copies
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.sampling import Sample
from sentikappa.core.scale import Scale
from sentikappa.core.shares import Evidence
from sentikappa.evaluation.building import build
from sentikappa.interface.cache import local_context
from sentikappa.pipelines.shares.cross_prediction import FOLDS, cross_predict, recalibrate
from sentikappa.pipelines.shares.document import Period
from sentikappa.pipelines.shares.estimates import Measured
from sentikappa.pipelines.shares.evidence import gather_evidence
from sentikappa.pipelines.shares.groupings import make_groupings
from sentikappa.pipelines.shares.rows import RowEvidence
from sentikappa.pipelines.sources.unlabelled import draw_from_all
from sentikappa.report.spreadsheet import csv_text
from sentikappa.systems.choosing import SystemSpec, choose
from tests.support.service import Service
from tests.support.shared import DATA, THESIS_FILES, thesis_corpus

HARD_ROWS, HARD_LABELS = 4_000, 300
WIDTHS = ("overall", "group")
CONTEXT = replace(local_context(), balanced=False)


@dataclass(frozen=True, eq=False)
class Hidden:
    """A corpus whose labels are known only to the benchmark."""

    texts: np.ndarray
    labels: np.ndarray
    columns: dict
    by: tuple = ()
    period: Period | None = None
    system: str = "linear"
    """The one that its case of coverage runs."""

    def take(self, rows):
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return replace(self, texts=self.texts[rows], labels=self.labels[rows], columns=columns)

    @property
    def label_count(self):
        return int(self.labels.max()) + 1

    @property
    def scale(self):
        return Scale(tuple(map(str, range(self.label_count))))

    @cached_property
    def inputs(self):
        targets = self.columns.get("target")
        return Texts(self.texts.tolist(), None if targets is None else [(x,) for x in targets])

    @cached_property
    def copies(self):
        return group_copies(self.inputs.texts)

    def groupings(self):
        return make_groupings(self.columns, self.by, self.period, None, self.label_count)

    def prepare(self, system):
        """`distilled` rechecks nothing, as when it is the default."""
        spec = SystemSpec(name=system, **{"recheck": 0} if system == "distilled" else {})
        inputs = self.inputs
        draw = partial(draw_from_all, inputs, np.arange(len(inputs)), 0)
        context = replace(CONTEXT, draw_unlabelled=draw)
        return build(choose(spec, "en", "system"), context).runner.prepare(inputs)


def hide(rows, text, label, by, period):
    texts, labels, *cells = (
        np.array([str(row.get(name, "")) for row in rows], object)
        for name in (text, label, by, period.column)
    )
    labels = np.unique(labels, return_inverse=True)[1].astype(np.int8)
    return Hidden(texts, labels, dict(zip((by, period.column), cells, strict=True)), (by,), period)


@cache
def tweets():
    with (DATA / "real" / "Tweets.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    days = Period(column="tweet_created", unit="day")
    return hide(rows, "text", "airline_sentiment", "airline", days)


@cache
def some_tweets(count=HARD_ROWS):
    return tweets().take(np.random.default_rng(0).permutation(len(tweets().labels))[:count])


def beauty():
    lines = (DATA / "real" / "All_Beauty_5.json").read_text().splitlines()
    years = Period(column="unixReviewTime", unit="year")
    return hide(list(map(json.loads, lines)), "reviewText", "overall", "verified", years)


def restaurants():
    """Each sentence has targets with different labels. The six commonest targets are groups."""
    with (DATA / "targets" / "mams.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[:HARD_ROWS]
    texts, targets = (np.array([x[name] for x in rows], object) for name in ("text", "target"))
    labels = np.unique([x["label"] for x in rows], return_inverse=True)[1].astype(np.int8)
    common = [name for name, _ in Counter(targets).most_common(6)]
    groups = np.where(np.isin(targets, common), targets, "other")
    return Hidden(texts, labels, {"target": targets, "group": groups}, ("group",))


def with_rare_label():
    labels = some_tweets().labels
    return some_tweets().take((labels != 2) | (np.cumsum(labels == 2) <= 0.02 * HARD_ROWS))


def shuffled(corpus, column=None):
    """The texts, or a column, then say nothing about the labels."""
    random = np.random.default_rng(1)
    if column is None:
        return replace(corpus, texts=random.permutation(corpus.texts))
    return replace(
        corpus, columns=corpus.columns | {column: random.permutation(corpus.columns[column])}
    )


def shuffled_by_copies(corpus, column, random):
    """Each group of copies gets the cell of one random row."""
    return random.choice(corpus.columns[column], corpus.copies.max() + 1)[corpus.copies]


class Labeller:
    """Uncovers labels as a user would."""

    def __init__(self, corpus, seed):
        self.corpus, self.random = corpus, np.random.default_rng([seed, 1])
        self.labelled, self.skipped = np.zeros((2, len(corpus.labels)), bool)
        self.growing = GrowingSample.starting_from(Sample.of_file(self.labelled, False, [seed, 2]))

    @property
    def sample(self):
        return self.growing.as_sample()

    def batch(self, size, by=None, answered=None, skip=0.0, among=None, reached=(1,)):
        """`among` is how many of the rows the dataset has so far. `reached` is, for each
        labeller, the share of their rows that they get through."""
        done = (self.labelled | self.skipped)[:among]
        groups = by and np.unique(self.corpus.columns[by][:among], return_inverse=True)[1]
        so_far = GrowingSample(*(values[:among] for values in vars(self.growing).values()))
        overlap = 0.2 if len(reached) > 1 else 0
        batch = so_far.draw(size, done, self.random, groups, len(reached), overlap)
        for labeller, share in enumerate(reached):
            theirs = batch.rows[np.isin(batch.owners, [labeller, EVERYONE])][:answered]
            rows = theirs[: round(share * len(theirs))]
            # Only neutral texts are skipped, which would bias an estimate that left them out.
            skips = (self.corpus.labels[rows] == 1) & (self.random.random(len(rows)) < skip)
            self.labelled[rows[~skips]], self.skipped[rows[skips]] = True, True
        done, seed = self.labelled | self.skipped, int(self.random.integers(2**32))
        self.growing = self.growing.after(batch, done[batch.rows], done, seed)
        return self

    def pick(self, count, in_file):
        """Labels negative texts alone, before the import or after it."""
        self.labelled[self.random.permutation(np.flatnonzero(self.corpus.labels == 0))[:count]] = (
            True
        )
        if in_file:
            came = Sample(self.growing.numbers, self.labelled.astype(float))
            self.growing = GrowingSample.starting_from(came)
        return self

    def whole_texts(self, share):
        """As a file comes whose texts were drawn at random, each with all its rows and copies."""
        copies = self.corpus.copies
        self.labelled = (self.random.random(copies.max() + 1) < share)[copies]
        self.growing = GrowingSample.starting_from(Sample.of_file(self.labelled, True))
        return self

    def rows(self):
        """The corpus as the product sees it."""
        labels = np.where(self.labelled, self.corpus.labels, UNANSWERED).astype(np.int8)
        return Corpus(self.corpus.inputs, labels, self.corpus.scale)

    def evidence(self, prepared, groupings):
        rows, seed = self.rows(), int(self.random.integers(2**32))
        seen = [named.grouping for named in groupings]

        def predict(sample, clusters):
            size = len(rows.scale)
            return cross_predict(prepared, rows.labels, size, sample, seen, seed, clusters=clusters)

        return gather_evidence(rows, self.sample, groupings, predict, False).evidence


def samples(corpus, system, label, count):
    """For each sample, the shares overall and in each grouping."""
    prepared, groupings = corpus.prepare(system), corpus.groupings()
    for seed in range(count):
        evidence = label(Labeller(corpus, seed)).evidence(prepared, groupings)
        yield [
            Measured.of(named, evidence, corpus.scale, "dataset") for named in [None, *groupings]
        ]


def true_shares(corpus, measured):
    grouping, every = measured.named.grouping, np.ones(len(corpus.labels), bool)
    return grouping.sums(every, np.eye(corpus.label_count)[corpus.labels]) / grouping.sums(every)


def plain_width(measured, truths):
    """Of Wilson's interval on a group's sampled labels alone, corrected for its finite size."""
    evidence, grouping = measured.evidence, measured.named.grouping
    counts, rows = grouping.sums(evidence.sampled), measured.found.row_counts
    shares = grouping.sums(evidence.sampled, truths) / counts.clip(1)
    size = counts.clip(1) / (1 - counts / rows).clip(1e-9)
    width = 2 * 1.96 * np.sqrt(shares * (1 - shares) / size + (1.96 / size / 2) ** 2)
    return np.where(counts < 2, 1, width / (1 + 1.96**2 / size))


def tally(corpus, drawn):
    """By kind of figure, whether each interval held; and the widths, ours and the labels' alone."""
    found, truths = defaultdict(list), np.eye(corpus.label_count)[corpus.labels]
    for measures in drawn:
        for kind, measured in zip(["overall", "group", "period", "cell"], measures, strict=False):
            truth, (low, high) = true_shares(corpus, measured), measured.found.of_dataset
            held = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
            # An interval from 0 to 1 holds, and would flatter the count.
            counts = measured.found.sampled_counts[:, 0]
            found[kind] += list(held[counts >= 2])
            found["small"] += list(held[(counts >= 2) & (counts < 10)])
            found[f"{kind} width"] += list((high - low)[counts >= 2])
            found[f"{kind} plain"] += list(plain_width(measured, truths)[counts >= 2])
            by_key = dict(zip(measured.named.keys, truth, strict=True))
            for x in measured.differences():
                a, b = (by_key[tuple(group.values())][int(x.label)] for group in (x.a, x.b))
                if x.p_value is not None:
                    found["difference"].append([x.difference.low <= a - b <= x.difference.high])
    return found


def one_batch(size):
    return lambda labeller: labeller.batch(size)


def hard_cases():
    few, size = some_tweets(), HARD_LABELS
    # The added file is about two other airlines, with more complaints.
    later = np.isin(few.columns["airline"], ["US Airways", "American"])
    grown, first = few.take(np.argsort(later, kind="stable")), int((~later).sum())
    return {
        "600 labels on all of `Tweets.csv`": (tweets(), one_batch(600)),
        "The same with `distilled`": (replace(tweets(), system="distilled"), one_batch(600)),
        "Heavy duplicates (`All_Beauty_5.json`)": (beauty(), one_batch(size)),
        "A label of 2%": (with_rare_label(), one_batch(size)),
        "40 labels in all": (few, one_batch(40)),
        "A batch by airline": (few, lambda x: x.batch(size, "airline")),
        "Half-done batches": (
            few,
            lambda x: x.batch(size, answered=size // 2).batch(size, "airline", size // 2),
        ),
        "A fifth of neutral texts skipped": (few, lambda x: x.batch(size, skip=0.2)),
        "An added file, with 20 of its labels": (
            grown,
            lambda x: x.batch(size, among=first).batch(size, answered=20),
        ),
        "One of two labellers has done a tenth": (
            few,
            lambda x: x.batch(size, "airline", reached=(1, 0.1)),
        ),
        "That lag, then an added file and the lag again": (
            grown,
            lambda x: x.batch(size, among=first, reached=(1, 0.1)).batch(size, reached=(0.1, 1)),
        ),
        "A batch, an added file, then a batch by airline": (
            grown,
            lambda x: x.batch(size // 2, among=first).batch(size, "airline", reached=(1, 0.5)),
        ),
        "400 hand-picked labels in the file": (few, lambda x: x.pick(400, True).batch(150)),
        "400 hand-picked labels added later": (few, lambda x: x.pick(400, False).batch(150)),
        "A useless model": (shuffled(few), one_batch(size)),
        "By target (`mams.csv`), rows drawn singly": (restaurants(), one_batch(2 * size)),
        "By target, whole texts drawn": (restaurants(), lambda x: x.whole_texts(0.15)),
    }


def coverage(options):
    kinds = ["overall", "group", "period", "cell", "small", "difference"]
    titles = ["Overall", "By group", "By period", "Group × period", "Under 10 labels"]
    heading("Intervals that held", *titles, "Differences", "Overall, worst label")
    for name, (corpus, label) in hard_cases().items():
        if options.only in name:
            found = tally(corpus, samples(corpus, corpus.system, label, options.samples))
            held = [f"{np.mean(found[kind]):.1%}" if found[kind] else "" for kind in kinds]
            row(name, *held, f"{np.mean(found['overall'], 0).min():.1%}")


def widths(options):
    corpora = {"`Tweets.csv`": some_tweets(), "A useless model": shuffled(some_tweets())}
    corpora["`All_Beauty_5.json`"] = beauty()
    for path in THESIS_FILES:
        corpus = thesis_corpus(path.stem)
        parts = {"fifth": np.array([str(5 * x // len(corpus)) for x in range(len(corpus))])}
        texts = np.array(corpus.inputs.texts, object)
        corpora[f"`{path.name}`"] = Hidden(texts, corpus.labels, parts, ("fifth",))
    heading("Width over the labels' own, 150 labels", "Overall", "By group", "Held")
    for name, corpus in corpora.items():
        corpus = replace(corpus, period=None)
        found = tally(corpus, samples(corpus, "linear", one_batch(150), options.samples))
        ratios = (np.mean(found[f"{x} width"]) / np.mean(found[f"{x} plain"]) for x in WIDTHS)
        row(name, *ratios, f"{np.mean(found['overall'] + found['group']):.1%}")


def false_alarms(options):
    """The dates are shuffled anew for each sample, so no change between periods is real."""
    corpus = some_tweets()
    prepared = corpus.prepare("linear")
    heading("False alarms, for each label", "Between days", "Between an airline's days")
    for size in (HARD_LABELS, HARD_ROWS):
        alarms = defaultdict(list)
        for seed in range(options.samples):
            labeller = Labeller(corpus, seed).batch(size)
            dates = shuffled_by_copies(corpus, "tweet_created", labeller.random)
            groupings = replace(
                corpus, columns=corpus.columns | {"tweet_created": dates}
            ).groupings()
            if size < HARD_ROWS:
                evidence = labeller.evidence(prepared, groupings)
            else:
                every = np.ones(HARD_ROWS)
                evidence = Evidence(
                    corpus.labels, every, every > 0, np.eye(3)[corpus.labels], corpus.copies
                )
            for named in groupings[1:]:
                found = Measured.of(named, evidence, corpus.scale, "dataset").differences()
                real = {difference.label for difference in found if difference.real}
                alarms[named.columns].append(len(real) / corpus.label_count)
        row(f"{size:,} of {HARD_ROWS:,} labelled", *(f"{np.mean(x):.1%}" for x in alarms.values()))


def regression(options):
    """Whether being negative goes with a tweet's length and its airline, by least squares."""
    from statsmodels.api import OLS

    corpus = some_tweets()
    airlines = np.unique(corpus.columns["airline"], return_inverse=True)[1]
    lengths = [len(text) / 100 for text in corpus.texts]
    design = np.column_stack([lengths, np.eye(airlines.max() + 1)[airlines]])
    truth = OLS((corpus.labels == 0) * 1.0, design).fit().params
    prepared, held = corpus.prepare("linear"), defaultdict(list)
    for seed in range(options.samples):
        evidence = Labeller(corpus, seed).batch(2 * HARD_LABELS).evidence(prepared, [])
        known = RowEvidence.of(evidence, np.arange(len(lengths)))
        outcomes = {
            "`corrected_negative`": known.corrected[:, 0],
            "The model's labels": (known.probabilities.argmax(1) == 0) * 1.0,
        }
        for name, outcome in outcomes.items():
            fit = OLS(outcome, design).fit(cov_type="cluster", cov_kwds={"groups": known.copies})
            low, high = fit.conf_int().T
            held[name].append((low <= truth) & (truth <= high))
    heading("Intervals that held the true coefficient", "Length", "Airlines", "Worst airline")
    for name, found in held.items():
        length, *others = np.mean(found, 0)
        row(name, *(f"{x:.1%}" for x in (length, np.mean(others), min(others))))


def stored(options):
    """A model learns 600 random rows. A small batch then measures the rest with it."""
    heading("A stored model, and 100 new labels", "Overall", "Overall, worst label", "Worth")
    corpus = some_tweets()
    prepared, every = corpus.prepare("linear"), np.arange(len(corpus.labels))
    truth, held, worths = np.bincount(corpus.labels) / len(every), [], []
    for seed in range(options.samples):
        labeller = Labeller(corpus, seed).batch(2 * HARD_LABELS)
        train = np.flatnonzero(labeller.labelled)
        own = prepared.fit(train, corpus.labels[train], corpus.label_count, seed).predict(every)
        rows = labeller.batch(100).rows()
        learnt = np.isin(corpus.copies, corpus.copies[train])
        labels = np.where(learnt, np.int8(UNANSWERED), rows.labels)
        predict = partial(_recalibrated, own.probabilities, labels, seed)
        evidence = gather_evidence(rows, labeller.sample, [], predict, False, learnt).evidence
        found = Measured.of(None, evidence, corpus.scale, "dataset").found
        held.append((found.of_dataset.low[0] <= truth) & (truth <= found.of_dataset.high[0]))
        worths.append(found.worth("dataset").item() / max(found.sampled_counts.item(), 1))
    row("`Tweets.csv`", f"{np.mean(held):.1%}", f"{np.mean(held, 0).min():.1%}", np.mean(worths))


def _recalibrated(own, labels, seed, sample, clusters):
    return recalibrate(own, labels, sample, [], seed, clusters)


def peer_intervals(features, labels, rows, random):
    """ppi-python at its best: a tuned weight, and cross-prediction so that no label is spent."""
    from ppi_py import ppi_mean_ci
    from sklearn.linear_model import LogisticRegression

    folds, others = random.permutation(len(rows)) % FOLDS, np.delete(np.arange(len(labels)), rows)
    held_out, rest = np.zeros((len(rows), 3)), np.zeros((len(others), 3))
    for fold in range(FOLDS):
        train = rows[folds != fold]
        known = np.unique(features[train].indices)
        model = LogisticRegression(C=10).fit(features[train][:, known], labels[train])
        probabilities = model.predict_proba(features[:, known])
        held_out[folds == fold] = probabilities[rows[folds == fold]]
        rest += probabilities[others] / FOLDS
    truths = np.eye(3)[labels[rows]]
    intervals = [ppi_mean_ci(truths[:, x], held_out[:, x], rest[:, x], 0.05) for x in range(3)]
    return np.reshape(intervals, (3, 2)).T, 2 * 1.96 * truths.std(0) / np.sqrt(len(rows))


def worth(options):
    from sklearn.feature_extraction.text import TfidfVectorizer

    corpus = replace(some_tweets(options.rows), period=None)
    heading(
        f"600 labels on {len(corpus.labels):,} tweets",
        "Held",
        "Width in points",
        "Worth",
        "Worth by airline",
    )

    def times(ours, plain):
        return f"{(np.mean(plain) / np.mean(ours)) ** 2:.2f} times"

    for system in options.systems:
        found = tally(corpus, samples(corpus, system, one_batch(600), options.samples))
        held, width = f"{np.mean(found['overall']):.1%}", 100 * np.mean(found["overall width"])
        row(system, held, width, *(times(found[f"{x} width"], found[f"{x} plain"]) for x in WIDTHS))
    features = TfidfVectorizer(sublinear_tf=True).fit_transform(corpus.texts)
    truth, random = np.bincount(corpus.labels) / len(corpus.labels), np.random.default_rng(0)
    held, ours, plain = [], [], []
    for _ in range(options.samples):
        rows = random.permutation(len(corpus.labels))[:600]
        with threadpool_limits(1):
            (low, high), alone = peer_intervals(features, corpus.labels, rows, random)
        held.append((low <= truth) & (truth <= high))
        ours.append(high - low)
        plain.append(alone)
    row("ppi-python", f"{np.mean(held):.1%}", 100 * np.mean(ours), times(ours, plain), "")


def as_rows(corpus, labelled):
    """For the product's own reader. The texts differ, also where the corpus repeats a row."""
    return [
        {
            "text": f"{text} {place}" if place >= len(tweets().labels) else text,
            "label": str(corpus.labels[place]) if labelled[place] else "",
            **{name: cells[place] for name, cells in corpus.columns.items()},
        }
        for place, text in enumerate(corpus.texts)
    ]


def growth(options):
    heading("Rows, 4% labelled, `linear`", "CPU seconds")
    random = np.random.default_rng(0)
    for size in (1_000, options.rows, 10 * options.rows):  # The first loads the code.
        corpus = tweets().take(np.arange(size) % len(tweets().labels))
        rows, started = as_rows(corpus, random.random(size) < 0.04), time.process_time()
        sentikappa.shares(
            rows, by="airline", period="day", system="linear", labelled_at_random=True
        )
        if size > 1_000:
            row(f"{size:,}", time.process_time() - started)


def again(options):
    """Through a real service, which keeps the language models' vectors."""
    corpus = some_tweets(options.rows)
    rows = as_rows(corpus, np.zeros(len(corpus.labels), bool))
    file = {"file": ("tweets.csv", csv_text([rows[0], *(x.values() for x in rows)]))}
    heading(f"Shares of {len(rows):,} tweets with `hybrid`", "Seconds", "Worth")
    with TemporaryDirectory() as folder:
        service = Service(folder)
        service.environment = os.environ | {"SENTIKAPPA_DATA_DIR": folder}
        client = service.start().client
        try:
            id = client.post("/datasets", files=file, data={"labels": "0,1,2"}).json()["id"]
            for name in ("After 300 labels", "After 300 more"):
                batch = client.post(f"/datasets/{id}/batches", json={"size": 300}).json()["id"]
                drawn = client.get(f"/batches/{batch}/rows?limit=300").json()["items"]
                labels = [
                    {"index": x["index"], "label": str(corpus.labels[x["index"]])} for x in drawn
                ]
                client.post(f"/datasets/{id}/labels", json={"labeller": "a", "labels": labels})
                asked, started = (
                    {"dataset_id": id, "by": "airline", "period": "day"},
                    time.perf_counter(),
                )
                path = client.post("/shares", json=asked | {"system": "hybrid"}).headers["Location"]
                found = client.get(f"{path}/estimates?wait=86400").json()
                row(name, time.perf_counter() - started, found["overall"]["worth"])
        finally:
            service.stop()


PARTS = {
    "coverage": coverage,
    "widths": widths,
    "alarms": false_alarms,
    "regression": regression,
    "stored": stored,
    "worth": worth,
    "growth": growth,
    "again": again,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Some of {', '.join(PARTS)}; by default all.")
    parser.add_argument("--samples", type=int, default=200, help="For each case; 10 is quick.")
    parser.add_argument(
        "--systems", nargs="*", default=["linear", "distilled", "hybrid"], help="For worth."
    )
    parser.add_argument("--only", default="", help="The coverage cases whose names hold this.")
    parser.add_argument("--rows", type=int, default=14_640, help="For worth, growth and again.")
    parser.add_argument("--vectors", help="A file in which to keep the language models' vectors.")
    options = parser.parse_args()
    with shelve.open(options.vectors) if options.vectors else nullcontext({}) as vectors:
        CONTEXT.vectors.stored = vectors
        for part in options.parts or PARTS:
            PARTS[part](options)


if __name__ == "__main__":
    main()
