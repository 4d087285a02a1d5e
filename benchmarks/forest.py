"""The forest kernel against scikit-learn's forest on the thesis protocol, without HTTP.

The peer counts words once, keeps them sparse and runs its splits in a process for each core.
It is timed on the first splits only and scaled up, since all of them take a quarter of an hour.
"""

import argparse
import time

import numpy as np
from joblib import Parallel, cpu_count, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer

from app.core.agreement import KAPPAS
from app.core.progress import Progress
from app.core.protocol import Protocol
from app.evaluation.contenders import Contender
from app.evaluation.run import execute, set_up
from app.systems import thesis
from app.systems.trained import RANDOM_FOREST
from tests.support.shared import thesis_corpus
from tests.support.systems import build

TREES = 10
# Means of 1,000 splits with scikit-learn 1.9: κ, wκ, quadratic κ and pκ.
REFERENCE = {
    "trump-2020": (0.147, 0.145, 0.141, 0.149),
    "biden-2020": (0.078, 0.081, 0.086, 0.085),
    "trump-2016": (0.304, 0.331, 0.367, 0.269),
    "aerolinea-delta": (0.417, 0.460, 0.507, 0.366),
    "aerolinea-american": (0.356, 0.425, 0.484, 0.271),
    "amazon-4000": (0.121, 0.187, 0.235, 0.012),
}


def peer_splits(counts, labels, tests):
    """Gives its CPU seconds."""
    started = time.process_time()
    for seed, test in enumerate(tests):
        forest = RandomForestClassifier(TREES, random_state=seed)
        forest.fit(counts[~test], labels[~test]).predict(counts[test])
    return time.process_time() - started


def time_peer(run, split_count, parallel):
    vectorizer = CountVectorizer(analyzer=thesis.tokens, dtype=np.float32)
    counts = vectorizer.fit_transform(run.corpus.inputs.texts)
    shares = np.array_split(run.splits.test[:split_count], cpu_count())
    started = time.perf_counter()
    cpu = sum(parallel(delayed(peer_splits)(counts, run.corpus.labels, s) for s in shares))
    return np.array([time.perf_counter() - started, cpu]) * len(run.splits) / split_count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=1000)
    parser.add_argument("--peer-splits", type=int, default=20)
    arguments = parser.parse_args()
    protocol = Protocol(repeats=arguments.splits, splitting="random", preset="thesis")
    system = build("random_forest", trees=TREES, recipe="thesis")
    forest = Contender("forest", "random_forest", "trained", system)
    RANDOM_FOREST.warm_up()
    parallel = Parallel(cpu_count())
    parallel(delayed(peer_splits)(np.eye(4), np.arange(4), np.eye(4) > 0) for _ in range(20))

    print("| Corpus | κ | wκ | quadratic | pκ | Largest gap | Seconds | Peer's | Ratio | By CPU |")
    print("|---" * 10 + "|")
    totals = np.zeros((2, 2))
    for name, reference in REFERENCE.items():
        corpus = thesis_corpus(name)
        started = np.array([time.perf_counter(), time.process_time()])
        run = execute(set_up(corpus, protocol, [forest]), Progress())
        ours = np.array([time.perf_counter(), time.process_time()]) - started
        theirs = time_peer(run, min(arguments.peer_splits, arguments.splits), parallel)
        totals += [ours, theirs]
        metrics = run.scoreboard.metrics(run.outcomes["forest"])
        scores = np.array([metrics.estimate(metric).value for metric in KAPPAS])
        cells = " | ".join(f"{score:.3f}" for score in [*scores, max(abs(scores - reference))])
        print(f"| {name} | {cells} | {speeds(ours, theirs)} |", flush=True)
    print(f"| all {'| ' * 5}| {speeds(*totals)} |")


def speeds(ours, theirs):
    return "{:.1f} | {:.0f} | {:.0f}x | {:.0f}x".format(ours[0], theirs[0], *theirs / ours)


if __name__ == "__main__":
    main()
