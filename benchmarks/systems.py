"""Each local system on each of the thesis's corpora, under the default protocol.

The language models answer a random sample of each corpus, since all rows take them hours on a CPU.
"""

import argparse
import os

import numpy as np

from app.services.experiments.replaying import SOURCES
from benchmarks.measuring import heading, row
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.progress import Progress
from sentikappa.evaluation.run import execute, prepare_run
from sentikappa.systems.registry import SYSTEMS
from tests.support.contenders import contenders
from tests.support.shared import DATA, read_corpus

LOCAL = ["textblob", "vader", "calibrated", "random_forest", "linear", "hybrid"]
SAMPLED = ["transformer", "zero_shot"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=LOCAL + SAMPLED)
    parser.add_argument("--sample", type=int, default=300)
    options = parser.parse_args()
    heading("System", "Corpus", "Rows", "κ", "wκ", "pκ", "CPU seconds")
    for name in options.systems:
        SYSTEMS[name].warm_up()
        kappas = []
        for known in SOURCES:
            corpus = read_corpus(DATA / "thesis" / f"{known.name}.csv", target=known.target)
            if name in SAMPLED:
                corpus = corpus.take(
                    np.random.default_rng(0).permutation(len(corpus))[: options.sample]
                )
            started = _cpu_seconds()
            run = execute(prepare_run(corpus, EvaluationConfig(), contenders(name)), Progress())
            seconds = _cpu_seconds() - started
            found = run.scoreboard.metrics(run.outcomes[name])
            kappas.append(
                [found.kappa.value, found.weighted_kappa.value, found.penalized_kappa.value]
            )
            row(f"`{name}`", known.name, f"{len(corpus):,}", *_shown(kappas[-1]), f"{seconds:.1f}")
        row(f"`{name}`", "**mean**", "", *_shown(np.mean(kappas, axis=0)), "")


def _cpu_seconds():
    """With those of child processes."""
    return sum(os.times()[:4])


def _shown(values):
    return [f"{value:.3f}" for value in values]


if __name__ == "__main__":
    main()
