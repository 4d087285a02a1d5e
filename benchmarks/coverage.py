"""How often the 95% intervals hold the truth, on samples of real corpora.

Each file stands for a population of groups of duplicates. A lexicon's true score is its score on
the whole file, and its samples are drawn with replacement. A trained system's true score is its
mean score on unseen groups after training on as many groups as a split does. Its samples are drawn
without replacement: a text drawn twice would be a duplicate that the population does not have.
On a fixed test set one fit stands still, like a lexicon. With `split_by`, the groups are topics.

A quick run: --lexicon-samples 100 --fixed-samples 100 --trained-samples 20 --topic-samples 20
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
from tests.support.compared_systems import compared_systems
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


def resampled(run, names, groups, size, count, random):
    """The estimates on all the run's scored rows, then on samples of their groups."""
    yield estimates(run.scoreboard, run.outcomes, names)
    members = [rows for rows in members_of(groups) if run.splits.scored[rows].all()]
    for _ in range(count):
        drawn = [members[group] for group in random.integers(len(members), size=size)]
        rows = np.concatenate(drawn)
        stand_ins = [str(place) for place, group in enumerate(drawn) for _ in group]
        sample = Corpus(Texts(stand_ins), run.corpus.labels[rows], run.corpus.scale)
        splits = replace(run.splits, train=run.splits.train[:, rows], test=run.splits.test[:, rows])
        outcomes = {
            name: replace(outcome, predicted=outcome.predicted[..., rows])
            for name, outcome in run.outcomes.items()
        }
        yield estimates(Scoreboard(sample, splits), outcomes, names)


def members_of(groups):
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def run_on(corpus, names, test_rows=None, **config):
    prepared = prepare_run(corpus, EvaluationConfig(**config), compared_systems(*names), test_rows)
    return execute(prepared, Progress())


def lexicons(corpus, size, count, random):
    size = min(len(corpus.first_rows), 1_000)
    return resampled(run_on(corpus, LEXICONS, repeats=1), None, corpus.groups, size, count, random)


def fixed_test_set(corpus, size, count, random):
    trained_on = random.choice(len(corpus.first_rows), size, replace=False)
    run = run_on(corpus, ["linear", "vader"], ~np.isin(corpus.groups, trained_on))
    return resampled(run, ["linear"], corpus.groups, 300, count, random)


def repeated_splits(corpus, size, count, random, split_by=None):
    units = (
        np.unique(corpus.columns[split_by], return_inverse=True)[1] if split_by else corpus.groups
    )
    members, entered = members_of(units), compared_systems(*TRAINED, *LEXICONS)
    train = np.array(
        [
            np.isin(units, random.choice(len(members), round(0.6 * size), replace=False))
            for _ in range(min(TRAININGS_FOR_THE_TRUTH, 2 * count))
        ]
    )
    splits, system_runner = Splits(train, ~train, 0), SystemRunner(corpus)
    outcomes = {x.name: system_runner.run(x, splits, Progress()) for x in entered}
    yield estimates(Scoreboard(corpus, splits), outcomes, TRAINED)
    for seed in range(count):
        drawn = random.choice(len(members), size, replace=False)
        sample = corpus.take(np.concatenate([members[unit] for unit in drawn]))
        run = run_on(sample, [*TRAINED, *LEXICONS], seed=seed, split_by=split_by)
        yield estimates(run.scoreboard, run.outcomes, TRAINED)


def split_by_topic(corpus, size, count, random):
    topics = [aliases[0] for aliases in corpus.inputs.row_targets]
    return repeated_splits(replace(corpus, columns={"topic": topics}), size, count, random, "topic")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lexicon-samples", type=int, default=1_000)
    parser.add_argument("--fixed-samples", type=int, default=1_000)
    parser.add_argument("--trained-samples", type=int, default=200)
    parser.add_argument("--topic-samples", type=int, default=100)
    options = parser.parse_args()
    trials = [
        (file, {}, draw, size, count)
        for file, size in GROUPS_IN_A_SAMPLE.items()
        for draw, count in [
            (lexicons, options.lexicon_samples),
            (fixed_test_set, options.fixed_samples),
            (repeated_splits, options.trained_samples),
        ]
    ]
    topics = "twitter-2016train-CE.tsv", {"target_column": "2"}
    trials.append((*topics, split_by_topic, 10, options.topic_samples))
    print(f"| Corpus | Design | Estimate | Samples | {' | '.join(KAPPAS)} |\n{'|---' * 8}|")
    for file, reading, draw, size, count in trials:
        if not count:
            continue
        corpus = read_corpus(DATA / "real" / file, **reading)
        samples = draw(corpus, size, count, np.random.default_rng(0))
        truth, held = next(samples), defaultdict(int)
        for sample in samples:
            for key, found in sample.items():
                held[key] += found.low is not None and found.low <= truth[key].value <= found.high
        for name in dict.fromkeys(name for name, _ in held):
            shares = " | ".join(f"{held[name, metric] / count:.1%}" for metric in KAPPAS)
            print(f"| `{file}` | {draw.__name__} | {name} | {count:,} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
