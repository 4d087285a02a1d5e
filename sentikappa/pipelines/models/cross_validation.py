"""A trained system's predictions for rows that it did not train on, and what they show."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.bootstrap import resample_rows
from sentikappa.core.calibration import Calibration, fit_calibration
from sentikappa.core.corpus import Corpus
from sentikappa.core.intervals import effective_groups
from sentikappa.core.metrics import summarise
from sentikappa.core.progress import Progress
from sentikappa.core.results import Estimate
from sentikappa.core.systems import Prediction, Prepared
from sentikappa.evaluation.folds import Fold, fit_on_folds
from sentikappa.pipelines.models.expected_scores import SCORES, ConfidenceLevel, ExpectedScores

FOLDS = 10
_ENOUGH_TEXTS = 5_000
"""Held-out texts beyond these add little, and each further fold costs a whole fit."""
_MOST_TEXTS = 20_000
_CONFIDENCES = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_LEAST_TEXTS_A_LEVEL = 10


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The held-out rows that the system answered."""

    corpus: Corpus
    rows: Rows
    predicted: Prediction
    coverage: float

    def calibration(self) -> Calibration:
        """A text counts once, however many copies it has."""
        groups = self.corpus.groups[self.rows]
        weights = 1 / np.bincount(groups)[groups]
        return fit_calibration(self.predicted.probabilities, self.corpus.labels[self.rows], weights)

    def scores(self, calibration: Calibration) -> ExpectedScores:
        truth, groups = self.corpus.labels[self.rows], self.corpus.groups[self.rows]
        labels, scale = self.predicted.labels, self.corpus.scale
        (tables,), method = resample_rows(truth, [labels], groups, len(scale), seed=0)
        metrics = summarise(tables, method, table=tables[0], support=tables[0].sum(1), scale=scale)
        confidences = confidence(labels, calibration.apply(self.predicted.probabilities))

        def level(least: float, kept: Mask) -> ConfidenceLevel:
            # Jeffreys's interval, since a bootstrap has none where every row is right.
            value, size = (labels == truth)[kept].mean(), effective_groups(groups[kept])
            low, high = betaincinv(value * size + 0.5, (1 - value) * size + 0.5, [0.025, 0.975])
            accuracy = Estimate(value=value, low=min(low, value), high=max(high, value))
            coverage = self.coverage * kept.mean()
            return ConfidenceLevel(min_confidence=least, coverage=coverage, accuracy=accuracy)

        return ExpectedScores(
            experiment_id=None,
            coverage=self.coverage,
            by_confidence=[
                level(least, kept)
                for least in _CONFIDENCES
                if len(np.unique(groups[kept := confidences >= least])) >= _LEAST_TEXTS_A_LEVEL
            ],
            caveats=[],
            **metrics.model_dump(include=SCORES),
        )


def confidence(labels: Labels, probabilities: Floats) -> Floats:
    """The probability of each row's own label."""
    return probabilities[np.arange(len(labels)), labels]


def hold_out(features: Prepared, corpus: Corpus, seed: int, progress: Progress) -> HeldOut | None:
    """Cross-validates with each text's copies in one fold. None if nothing can be held out."""
    group_count = len(corpus.first_rows)
    if group_count < 2:
        return None
    # Dealt out label by label, so that each fold has its share of each.
    random = np.random.default_rng(seed)
    turns = (corpus.labels[corpus.first_rows] + random.random(group_count)).argsort().argsort()
    fold_count = max(min(FOLDS, group_count), group_count // _MOST_TEXTS)
    folds = (turns % fold_count)[corpus.groups]
    needed = min(fold_count, -(-_ENOUGH_TEXTS * fold_count // group_count))
    advance = progress.stage("checking it on held-out rows", needed)
    held_out = (Fold(folds != fold, folds == fold, seed) for fold in range(needed))
    fitted = fit_on_folds(features, corpus.labels, len(corpus.scale), held_out, advance)
    parts = [(test, *prediction) for test, prediction in fitted]
    rows, labels, probabilities = map(np.concatenate, zip(*parts, strict=True))
    answered = labels != UNANSWERED
    if not answered.any():
        return None
    predicted = Prediction(labels[answered], probabilities[answered])
    return HeldOut(corpus, rows[answered], predicted, answered.mean())
