"""The trained systems on the thesis's corpora, without HTTP.

`scores` gives each one's mean κ. `speed` times the forest and the linear model against the same
models in scikit-learn, by CPU time, and then one text's prediction against a `Pipeline`.
"""

import argparse
import time
import timeit

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from app.core.corpus import Texts
from app.core.progress import Progress
from app.core.protocol import Protocol
from app.evaluation.run import execute, set_up
from app.systems.registry import SYSTEMS
from app.systems.tokens import words
from benchmarks.forest import REFERENCE
from tests.support import peers
from tests.support.contenders import contenders
from tests.support.shared import thesis_corpus
from tests.support.systems import build

PEER_SPLITS = 2


def run_one(name, corpus, protocol):
    return execute(set_up(corpus, protocol, contenders(name)), Progress())


def scores(names, protocol):
    print(f"| Corpus | {' | '.join(names)} |\n" + "|---" * (len(names) + 1) + "|")
    table = []
    for title in REFERENCE:
        runs = {name: run_one(name, thesis_corpus(title), protocol) for name in names}
        table.append([run.scoreboard.metrics(run.outcomes[name]) for name, run in runs.items()])
        table[-1] = [metrics.estimate("kappa").value for metrics in table[-1]]
        print(f"| {title} | {' | '.join(f'{kappa:.3f}' for kappa in table[-1])} |", flush=True)
    print(f"| mean | {' | '.join(f'{kappa:.3f}' for kappa in np.mean(table, axis=0))} |")


def peer_forest(corpus):
    """Counts once, and gives the work of one split."""
    counts = CountVectorizer(analyzer=words, dtype=np.float32).fit_transform(corpus.inputs.texts)

    def split(test):
        kept = counts[:, counts[~test].getnnz(axis=0) >= 2]
        RandomForestClassifier().fit(kept[~test], corpus.labels[~test]).predict(kept[test])

    return split


def peer_linear(corpus):
    blocks = [
        v.fit_transform(corpus.inputs.texts) for v in peers.ngram_vectorizers(CountVectorizer)
    ]

    def split(test):
        seen = [block[:, block[~test].getnnz(axis=0) > 0] for block in blocks]
        weighed = [TfidfTransformer().fit(block[~test]).transform(block) for block in seen]
        matrix = sparse.hstack(weighed, format="csr")
        model = peers.logistic_regression(len(corpus.scale), solver="newton-cg")
        model.fit(matrix[~test], corpus.labels[~test]).predict(matrix[test])

    return split


def cpu_seconds(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result


def speed(protocol):
    print("| Corpus | Forest | Peer's | Linear | Peer's | Both |\n" + "|---" * 6 + "|")
    for title in REFERENCE:
        corpus, seconds = thesis_corpus(title), []
        for name, peer in [("random_forest", peer_forest), ("linear", peer_linear)]:
            SYSTEMS[name].warm_up()
            ours, run = cpu_seconds(run_one, name, corpus, protocol)
            counting, split = cpu_seconds(peer, corpus)
            each = np.mean([cpu_seconds(split, t)[0] for t in run.splits.test[:PEER_SPLITS]])
            seconds += [ours, counting + each * protocol.repeats]
        cells = " | ".join(f"{value:.1f}" for value in seconds)
        print(f"| {title} | {cells} | {sum(seconds[1::2]) / sum(seconds[::2]):.0f}x |", flush=True)


def one_text():
    corpus = thesis_corpus("aerolinea-american")
    texts, rows = corpus.inputs.texts, np.arange(len(corpus))
    pipelines = {
        "random_forest": make_pipeline(peers.word_counter(), RandomForestClassifier()),
        "linear": peers.linear_pipeline(len(corpus.scale)),
    }
    for name, pipeline in pipelines.items():
        system = build(name)
        model = system.load(system.prepare(corpus.inputs).fit(rows, corpus.labels, 3, 0).export())
        pipeline.fit(texts, corpus.labels)
        ours = median_ms(model.predict, [Texts([text]) for text in texts[:200]])
        theirs = median_ms(pipeline.predict_proba, [[text] for text in texts[:200]])
        print(f"{name}, one text: {ours:.3f} ms against {theirs:.2f} ms, {theirs / ours:.0f}x")


def median_ms(predict, requests):
    return 1000 * np.median([timeit.timeit(lambda r=r: predict(r), number=1) for r in requests])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["scores", "speed"])
    parser.add_argument("--systems", nargs="+", default=["random_forest", "linear", "hybrid"])
    parser.add_argument("--splitting", choices=["grouped", "random"], default="grouped")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        if arguments.part == "scores":
            scores(arguments.systems, Protocol(splitting=arguments.splitting))
        else:
            speed(Protocol(splitting=arguments.splitting))
            one_text()
