"""How often the 95% intervals hold the truth, on samples of two real corpora.

Each file stands for a population of groups of duplicates. A lexicon's true score is its score on
the whole file, and its samples are drawn with replacement. A trained system's true score is its
mean score on unseen groups after training on as many groups as a split does. Its samples are drawn
without replacement: a text drawn twice would be a duplicate that the population does not have.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from sentikappa.core.agreement import KAPPAS
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.progress import Progress
from sentikappa.core.splits import Splits
from sentikappa.evaluation.run import execute, prepare_run
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.evaluation.system_runner import SystemRunner
from tests.support.contenders import contenders
from tests.support.shared import DATA, read_corpus

GROUPS_IN_A_SAMPLE = {"Tweets.csv": 1_000, "All_Beauty_5.json": 300}
LEXICONS = ["vader", "textblob"]
TRAINED = ["random_forest", "linear"]
TRAININGS_FOR_THE_TRUTH = 200


def estimates(board, outcomes, needing=None):
    """Every score and difference in every κ, keeping those that involve a `needing` system."""
    found = {}
    for name in needing or outcomes:
        metrics = board.metrics(outcomes[name])
        found |= {(name, metric): metrics.estimate(metric) for metric in KAPPAS}
    for a, b in combinations(sorted(outcomes), 2):
        if needing is None or {a, b} & set(needing):
            gaps = board.differences(outcomes[a], outcomes[b], KAPPAS)
            found |= {(f"{a} − {b}", metric): gap.estimate for metric, gap in gaps.items()}
    return found


def lexicon_samples(whole, members, size, count, random):
    yield estimates(whole.scoreboard, whole.outcomes)
    for _ in range(count):
        drawn = [members[group] for group in random.integers(len(members), size=size)]
        rows = np.concatenate(drawn)
        stand_ins = [str(place) for place, group in enumerate(drawn) for _ in group]
        sample = Corpus(Texts(stand_ins), whole.corpus.labels[rows], whole.corpus.scale)
        outcomes = {
            name: replace(outcome, predicted=outcome.predicted[rows])
            for name, outcome in whole.outcomes.items()
        }
        yield estimates(Scoreboard(sample, whole.splits), outcomes)


def trained_samples(whole, members, size, count, random):
    corpus, entered = whole.corpus, contenders(*TRAINED, *LEXICONS)
    train = np.array(
        [
            np.isin(corpus.groups, random.choice(len(members), round(0.6 * size), replace=False))
            for _ in range(TRAININGS_FOR_THE_TRUTH)
        ]
    )
    splits, system_runner = Splits(train, ~train, 0), SystemRunner(corpus)
    outcomes = {
        contender.name: system_runner.run(contender, splits, Progress()) for contender in entered
    }
    yield estimates(Scoreboard(corpus, splits), outcomes, TRAINED)
    for seed in range(count):
        drawn = random.choice(len(members), size, replace=False)
        sample = corpus.take(np.concatenate([members[group] for group in drawn]))
        run = execute(prepare_run(sample, EvaluationConfig(seed=seed), entered), Progress())
        yield estimates(run.scoreboard, run.outcomes, TRAINED)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lexicon-samples", type=int, default=1_000)
    parser.add_argument("--trained-samples", type=int, default=200)
    options = parser.parse_args()
    print(f"| Corpus | Estimate | Samples | {' | '.join(KAPPAS)} |\n{'|---' * 7}|")
    for file, size in GROUPS_IN_A_SAMPLE.items():
        corpus = read_corpus(DATA / "real" / file)
        whole = execute(
            prepare_run(corpus, EvaluationConfig(repeats=1), contenders(*LEXICONS)), Progress()
        )
        order = np.argsort(corpus.groups, kind="stable")
        members = np.split(order, np.cumsum(np.bincount(corpus.groups))[:-1])
        for draw, groups, count in [
            (lexicon_samples, min(len(members), 1_000), options.lexicon_samples),
            (trained_samples, size, options.trained_samples),
        ]:
            if not count:
                continue
            samples = draw(whole, members, groups, count, np.random.default_rng(0))
            truth, held = next(samples), defaultdict(int)
            for sample in samples:
                for key, found in sample.items():
                    held[key] += (
                        found.low is not None and found.low <= truth[key].value <= found.high
                    )
            for name in dict.fromkeys(name for name, _ in held):
                shares = " | ".join(f"{held[name, metric] / count:.1%}" for metric in KAPPAS)
                print(f"| `{file}` | {name} | {count:,} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
