"""What `distilled` loses against `hybrid`, how much faster it labels, and what it adds to shares.

Times are CPU seconds, of all the processes involved. `--vectors` keeps the language models' work
for `scores` and `worth`, as in `benchmarks.systems`.
"""

import argparse
import os
import shelve
import subprocess
import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import sentikappa
from benchmarks import shares
from benchmarks.corpora import TWEETS
from benchmarks.service import REAL_MODELS
from benchmarks.systems import load
from benchmarks.timing import family, heading, measure, row
from sentikappa.interface.compare import run_comparison
from sentikappa.report.spreadsheet import csv_text
from sentikappa.systems.upgrades import upgrade_document
from tests.support.calls import model, predict, upload
from tests.support.service import COMMAND, Service
from tests.support.shared import read_corpus

CORPORA = ["airlines", "obama", "amazon-4000"]
LABELS, MOST_TEST_ROWS = 600, 5_000
KINDS = {"tweets": ("airlines", 1, 200, 1_500, 1), "reviews": ("amazon-4000", 4, 60, 260, 5)}
"""For `speed`: the corpus, how many of its texts make one, how many rows have labels, how many
there are, and how many times fewer texts are timed. A review has about 200 words."""
SYSTEMS = {
    "`linear`": {"name": "linear"},
    "`recheck` 0": {"name": "distilled", "recheck": 0},
    "`recheck` .25": {"name": "distilled"},
    "`recheck` .5": {"name": "distilled", "recheck": 0.5},
    "`hybrid`": {"name": "hybrid"},
}


def scores(options):
    """Through an experiment with a fixed test set. The rows on neither side lose their labels."""
    heading(f"κ with {LABELS} labels", "Unlabelled rows", "Test rows", *SYSTEMS)
    systems = [system | {"as": str(place)} for place, system in enumerate(SYSTEMS.values())]
    for name in options.corpora:
        corpus, kappas = load(name), []
        tested = min(MOST_TEST_ROWS, int(0.35 * len(corpus)))
        parts = ["train"] * LABELS + ["test"] * tested + [""] * (len(corpus) - LABELS - tested)
        for draw in range(options.draws):
            drawn = np.random.default_rng(draw).permutation(parts)
            rows = [
                {"text": text, "label": int(label) if part else None, "part": str(part)}
                for text, label, part in zip(corpus.inputs.texts, corpus.labels, drawn, strict=True)
            ]
            given = {"systems": systems, "test_where": "part=test", "language": "en"}
            given |= {"target": list(corpus.inputs.target)} if corpus.inputs.target else {}
            found = run_comparison(
                rows, given, replace(shares.CONTEXT, balanced=True), lambda _: None
            )
            by_name = {system.name: system.kappa.value for system in found.systems}
            kappas.append([by_name[system["as"]] for system in systems])
        means = (f"{kappa:.3f}" for kappa in np.mean(kappas, axis=0))
        row(name, f"{parts.count(''):,}", f"{tested:,}", *means)


def worth(options):
    systems = ["linear", "distilled", "hybrid"]
    heading(f"A label's worth in shares, with {LABELS}", *systems)
    for name in options.corpora:
        corpus, cells = load(name), []
        target = corpus.inputs.target
        columns = {"target": np.full(len(corpus), target[0])} if target else {}
        hidden = shares.Hidden(np.array(corpus.inputs.texts, object), corpus.labels, columns)
        for system in systems:
            drawn = shares.samples(hidden, system, shares.one_batch(LABELS), options.samples)
            found = shares.tally(hidden, drawn)
            times = (np.mean(found["overall plain"]) / np.mean(found["overall width"])) ** 2
            cells.append(times)
        row(name, *cells)


def spliced(corpus, count, parts=1):
    """Different texts and their labels. Each joins halves of random texts that have its label."""
    random, words = np.random.default_rng(0), [text.split() for text in corpus.inputs.texts]
    halves = np.array(
        [[" ".join(x[: len(x) // 2]), " ".join(x[len(x) // 2 :])] for x in words], "O"
    )
    labels, picks = random.choice(corpus.labels, count), np.empty((count, 2 * parts), np.intp)
    for label in np.unique(labels):
        shape = np.count_nonzero(labels == label), 2 * parts
        picks[labels == label] = random.choice(np.flatnonzero(corpus.labels == label), shape)
    return [" ".join(pieces) for pieces in halves[picks, [0, 1] * parts]], labels.tolist()


def command(folder, *arguments):
    """Its CPU seconds."""
    settings = os.environ | {"SENTIKAPPA_DATA_DIR": str(folder / "command")}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([COMMAND, *arguments], env=settings, cwd=folder, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert not status, arguments
    return usage.ru_utime + usage.ru_stime


def speed(options):
    """Each figure leaves out the start: the time for a few texts is taken off."""
    earlier = upgrade_document({"system": "hybrid", "options": {"recipe": "default"}})["options"]
    systems = {  # Each with the number of tweets that take it a few seconds.
        "`hybrid` of version 0.2": ({"name": "hybrid", **earlier}, 250),
        "`hybrid`": ({"name": "hybrid"}, 400),
        "`distilled`": ({"name": "distilled"}, 1_600),
        "`distilled`, `recheck` 0": ({"name": "distilled", "recheck": 0}, 60_000),
    }
    for kind in options.kinds:
        name, parts, labelled, known, fewer = KINDS[kind]
        texts, labels = spliced(load(name), known + 60_000 // fewer, parts)
        rows = zip(texts[:known], labels[:labelled] + [None] * (known - labelled), strict=True)
        with TemporaryDirectory() as folder:
            with _service(folder) as service:
                dataset = upload(service.client, rows)
                served = [
                    model(service.client, dataset_id=dataset["id"], system=system)
                    for system, _ in systems.values()
                ]
            heading(f"{kind.capitalize()} a CPU second", "Python", "The command", "The API")
            with _service(folder, "--no-worker") as service:  # An idle worker takes CPU too.
                for (title, (_, count)), one in zip(systems.items(), served, strict=True):
                    new = texts[known : known + count // fewer]
                    row(title, *(f"{x:,.0f}" for x in _paces(service, one, new, Path(folder))))


@contextmanager
def _service(folder, *arguments):
    service = Service(folder, *arguments, **REAL_MODELS)
    try:
        yield service.start()
    finally:
        service.stop()


def _paces(service, served, texts, folder):
    file = folder / "model.sentikappa"
    file.write_bytes(service.client.get(f"/models/{served['id']}/export").content)
    loaded = sentikappa.load(file)

    def in_python(some):
        started = time.process_time()
        loaded.predict(some)
        return time.process_time() - started

    def by_command(some):
        (folder / "new.csv").write_text(csv_text([["text"], *zip(some)]))
        return command(folder, "predict", file, "new.csv", "--output", "labelled.csv")

    def by_api(some):
        def seconds():
            return sum(sum(one.cpu_times()[:4]) for one in family(service.process.pid))

        started = seconds()
        for start in range(0, len(some), 1_000):
            predict(service.client, served, some[start : start + 1_000])
        return seconds() - started

    few = [f"{text} again" for text in texts[:8]]
    for way in (in_python, by_command, by_api):
        if way is not by_command:  # That starts afresh each time.
            way(few)
        yield (len(texts) - len(few)) / (way(texts) - way(few))


def size(options):
    heading(f"`sentikappa shares`, {LABELS} labels", "Seconds", "CPU seconds", "Peak MB")
    corpus = read_corpus(TWEETS)
    with TemporaryDirectory() as temporary:
        for count in options.rows:
            texts, labels = spliced(corpus, count)
            cells = np.full(count, "", object)
            labelled = np.random.default_rng(1).permutation(count)[:LABELS]
            cells[labelled] = np.array(labels)[labelled].astype(str)
            groups = np.arange(count) % 6
            lines = [["text", "label", "group"], *zip(texts, cells, groups.tolist(), strict=True)]
            (Path(temporary) / "all.csv").write_text(csv_text(lines))
            del texts, lines
            run = partial(command, Path(temporary), "shares", "all.csv", "--labelled-at-random")
            # Sampled, since the kernel's figure for a child starts at its parent's peak.
            seconds, megabytes, cpu = measure(partial(run, "--by", "group"), _children)
            row(f"{count:,} texts", *(f"{x:,.0f}" for x in (seconds, cpu, megabytes)))


def _children():
    return psutil.Process().children(recursive=True)


PARTS = {part.__name__: part for part in (scores, worth, speed, size)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--corpora", nargs="+", default=CORPORA, help="as `benchmarks.systems`")
    parser.add_argument("--draws", type=int, default=3, help="for scores")
    parser.add_argument("--samples", type=int, default=10, help="for worth")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS), help="for speed")
    parser.add_argument("--rows", type=int, nargs="+", default=[50_000, 1_000_000], help="for size")
    parser.add_argument("--vectors", help="a file in which to keep the encoders' vectors")
    options = parser.parse_args()
    with shelve.open(options.vectors) if options.vectors else nullcontext({}) as vectors:
        shares.CONTEXT.vectors.stored = vectors
        for name in options.parts or PARTS:
            PARTS[name](options)
