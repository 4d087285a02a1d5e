"""How often a system that is worse than the baseline by the whole margin passes as no worse.

Both systems give the true label with a set chance, and else a label drawn as the true ones are.
Every κ of such a system equals that chance, so the true lead is known exactly.
"""

import argparse

import numpy as np

from benchmarks.timing import heading, row
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.systems import Prediction
from sentikappa.evaluation.baseline import against_baseline
from sentikappa.evaluation.compared_systems import ComparedSystem
from tests.support.planted import THREE, run_on, uploaded

SHARES = (0.6, 0.25, 0.15)
BASELINE_SKILL, MARGIN = 0.6, 0.05
CASES = {
    "Two tools, 100 rows": {"rows": 100},
    "Two tools, 1,000 rows": {"rows": 1_000},
    "Errors mostly shared, 300 rows": {"rows": 300, "alike": 0.9},
    "Errors all shared, 100 rows": {"rows": 100, "alike": 1},
    "300 texts with up to 5 copies": {"rows": 300, "copies": 5},
    "Over 30 splits, 300 rows": {"rows": 300, "over_splits": True},
}


class Scripted:
    """Counts as trained, so that it is tested over splits, but its answers are given."""

    def __init__(self, labels):
        self.labels = labels

    def prepare(self, inputs, advance):
        return self

    def load(self, arrays):
        raise NotImplementedError

    def fit(self, rows, labels, label_count, seed):
        return self

    def predict(self, rows):
        return Prediction(self.labels[rows], np.eye(3)[self.labels[rows]])


def trial(seed, lead, rows, alike=0.0, copies=1, over_splits=False):
    """`alike` is the share of texts on which both systems have the same luck."""
    random = np.random.default_rng(seed)
    truth, *guesses = random.choice(3, (3, rows), p=SHARES).astype(np.int8)
    luck, shared = random.random((2, rows)), random.random(rows) < alike
    luck[1, shared], guesses[1][shared] = luck[0, shared], guesses[0][shared]
    texts = np.repeat(np.arange(rows), random.integers(1, copies + 1, rows))
    old = np.where(luck[0] < BASELINE_SKILL, truth, guesses[0])[texts]
    new = np.where(luck[1] < BASELINE_SKILL + lead, truth, guesses[1])[texts]
    corpus = Corpus(Texts(list(map(str, texts))), truth[texts], THREE)
    candidate = uploaded(new, "new")
    if over_splits:
        candidate = ComparedSystem("new", "new", "trained", Scripted(new))
    protocol = {"baseline": "old", "margin": MARGIN, "repeats": 30 if over_splits else 1}
    run = run_on(corpus, [uploaded(old, "old"), candidate], seed=seed, **protocol)
    return against_baseline(run, None, "new")[0]


def share_passing(trials, lead, **case):
    return np.mean([trial(seed, lead, **case).no_worse is True for seed in range(trials)])


def main(trials):
    heading("A system that is worse by the margin", "Passes")
    for name, case in CASES.items():
        row(name, f"{share_passing(trials, -MARGIN, **case):.1%}")
    heading("An equal system, undecided on 300 rows", "Median labels named", "Passes on that many")
    for alike in (0, 0.8):
        named = (trial(seed, 0, 300, alike).labels_to_decide for seed in range(trials // 4))
        median = int(np.median([count for count in named if count]))
        passing = share_passing(trials // 4, 0, rows=median, alike=alike)
        row(f"{alike:.0%} of errors shared", median, f"{passing:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_000)
    main(parser.parse_args().trials)
