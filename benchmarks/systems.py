"""Scores of the local systems on public corpora, under the default protocol.

Reading all the corpora takes a language model ten minutes, so `--vectors` keeps its work.
"""

import argparse
import csv
import os
import shelve
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from benchmarks.timing import heading, row
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.progress import Progress
from sentikappa.core.systems import MemoryVectors
from sentikappa.evaluation.building import build
from sentikappa.evaluation.run import execute, prepare_run
from sentikappa.reading import ReadOptions, Upload, read_files
from sentikappa.settings import Settings
from sentikappa.systems.choosing import SystemSpec, choose
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.services.experiments.replaying import SOURCES
from tests.support.shared import DATA

LOCAL = ["textblob", "vader", "calibrated", "random_forest", "linear"]
LOCAL += ["hybrid:embedding", "hybrid", "zero_shot"]
THESIS = {x.name: (f"thesis/{x.name}.csv", {"target": x.target}) for x in SOURCES}
OTHERS = {
    "airlines": ("real/Tweets.csv", {}),
    "semeval": ("real/twitter-2016train-CE.tsv", {"target_column": "2"}),
    "imdb": ("real/imdb_labelled.txt", {}),
    "finance": ("real/Sentences_AllAgree.txt", {"delimiter": "@"}),
    "beauty": ("real/All_Beauty_5.json", {}),
    "sst2": ("real/sst2-train.tsv", {}),
    "obama": (
        "real/training-Obama-Romney-tweets.xlsx",
        {"sheet": "Obama", "header_row": 2, "text_column": "4", "label_column": "5"}
        | {"labels": "-1,0,1", "drop_labels": "2,irrevelant,irrelevant", "target": "Obama"},
    ),
    "debate": (
        "real/debate08_sentiment_tweets.tsv",
        {"text_column": "content", "label_column": "rating.1"}
        | {"labels": "1,2", "drop_labels": "3,4"},
    ),
    "mams": ("targets/mams.csv", {"target_column": "target"}),
    "mams-official": ("targets/mams.csv", {"target_column": "target"}),
    "restaurants": ("targets/restaurants-2014.csv", {"target_column": "target"}),
    "spanish": ("real/spanish_train_text.txt", {"language": "es"}),
}
_LABEL_FILES = {"spanish": "real/spanish_train_labels.txt"}
_MAMS_ROWS = 1_340


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=LOCAL, help="each NAME or NAME:RECIPE")
    parser.add_argument("--corpora", nargs="+", choices=THESIS | OTHERS, default=list(THESIS))
    parser.add_argument("--sample", type=int, help="use so many random rows of each")
    parser.add_argument("--labels", type=int, help="train on so many rows")
    parser.add_argument("--repeats", type=int, default=EvaluationConfig().repeats)
    parser.add_argument("--vectors", help="a file in which to keep the encoders' vectors")
    options = parser.parse_args()
    heading("Corpus", "Rows", "System", "κ", "wκ", "pκ", "Accuracy", "CPU seconds")
    scores, vectors = {system: [] for system in options.systems}, MemoryVectors()
    with shelve.open(options.vectors) if options.vectors else nullcontext({}) as vectors.stored:
        for name in options.corpora:
            corpus, test_rows = load(name, options.sample), None
            if name == "mams-official":
                test_rows = np.array(corpus.columns["split"]) == "test"
            config = EvaluationConfig(repeats=options.repeats)
            if options.labels:
                config = config.model_copy(update={"test_size": 1 - options.labels / len(corpus)})
            for system, found in scores.items():
                kappas, seconds = score(system, corpus, config, vectors, test_rows)
                found.append(kappas)
                row(name, f"{len(corpus):,}", f"`{system}`", *_shown(kappas), f"{seconds:.1f}")
    for system, found in scores.items():
        row("**mean**", "", f"`{system}`", *_shown(np.mean(found, axis=0)), "")


def load(name, sample=None):
    path, options = (THESIS | OTHERS)[name]
    texts, labels = (
        x and Upload(x, (DATA / x).read_bytes()) for x in (path, _LABEL_FILES.get(name))
    )
    corpus = read_files([texts], labels, ReadOptions(**options), Settings()).corpus
    if name.startswith("mams"):
        # Constants were chosen on its training part, which is therefore never scored.
        with (DATA / path).open(encoding="utf-8", newline="") as file:
            parts = np.array([line["split"] for line in csv.DictReader(file)])
        held_out = np.flatnonzero(parts != "train")[:_MAMS_ROWS]
        rows = held_out if name == "mams" else np.flatnonzero(parts != "val")
        corpus = replace(corpus, columns={"split": parts}).take(rows)
    return corpus.take(np.sort(np.random.default_rng(0).permutation(len(corpus))[:sample]))


def score(system, corpus, config, vectors, test_rows=None):
    """κ, wκ, pκ and accuracy, and the CPU seconds of this process and its children."""
    name, _, recipe = system.partition(":")
    language = corpus.inputs.language
    spec = SystemSpec(name=name, **{"recipe": recipe} if recipe else {})
    context = SystemContext(Settings(), language, None, None, vectors, corpus.scale)
    compared = build(choose(spec, language, "systems"), context)
    SYSTEMS[name].warm_up()
    started = sum(os.times()[:4])
    run = execute(prepare_run(corpus, config, [compared], test_rows), Progress())
    seconds = sum(os.times()[:4]) - started
    found = run.scoreboard.metrics(run.outcomes[name])
    scores = found.kappa, found.weighted_kappa, found.penalized_kappa, found.accuracy
    return [score.value for score in scores], seconds


def _shown(values):
    return [f"{value:.3f}" for value in values]


if __name__ == "__main__":
    main()
