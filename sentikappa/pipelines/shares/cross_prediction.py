"""Every row's probabilities, from models that never saw its label (Zrnic and Candès 2024).

Labelled and unlabelled rows are treated alike, so the errors on the sample are the model's errors
on the rest.
"""

from collections.abc import Sequence

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.calibration import fit_calibration
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Grouping
from sentikappa.core.systems import Advance, Prepared, no_progress
from sentikappa.evaluation.folds import Fold, fit_on_folds
from sentikappa.evaluation.threads import one_blas_thread

FOLDS = 10

_FEWEST_TO_CALIBRATE = 50
_MOST_TO_TOP_UP = 5_000


def cross_predict(
    prepared: Prepared,
    labels: Labels,
    label_count: int,
    sample: Sample,
    groupings: Sequence[Grouping],
    seed: int,
    advance: Advance = no_progress,
    clusters: Rows | None = None,
) -> Floats:
    """Calibrated probabilities that also follow what the labels say of each group.

    Args:
        prepared: The features of all rows.
        labels: `UNANSWERED` where a row has none.
        label_count: The size of the scale.
        sample: Which labels were drawn at random.
        groupings: The groups that the model may learn from.
        seed: Fixes the folds.
        advance: Counts up to `FOLDS`.
        clusters: Each row's, if rows were sampled in clusters. A cluster then stays in one fold,
            or only the sampled rows would have had their copies learnt.
    """
    folds, labelled = _folds(len(labels), seed, clusters), labels != UNANSWERED
    raw = np.full((len(labels), label_count), 1 / label_count)
    every = [Fold(labelled & (folds != fold), folds == fold, seed) for fold in range(FOLDS)]
    learnable = [x for x in every if len(np.unique(labels[x.train])) > 1 and x.test.any()]
    advance(FOLDS - len(learnable))
    for test, prediction in fit_on_folds(prepared, labels, label_count, learnable, advance):
        raw[test] = prediction.probabilities
    return _cross_calibrate(raw, labels, sample, groupings, seed, clusters)


def recalibrate(
    own: Floats,
    labels: Labels,
    sample: Sample,
    groupings: Sequence[Grouping],
    seed: int,
    clusters: Rows | None = None,
) -> Floats:
    """A stored model's `own` probabilities, moved toward what a sample says as that grows."""
    drawn = np.count_nonzero((labels != UNANSWERED) & sample.included & (sample.probabilities < 1))
    if not drawn:
        return own
    trust = drawn / (drawn + _FEWEST_TO_CALIBRATE)
    fitted = _cross_calibrate(own, labels, sample, groupings, seed, clusters)
    return np.asarray(trust * fitted + (1 - trust) * own)


def _cross_calibrate(
    raw: Floats,
    labels: Labels,
    sample: Sample,
    groupings: Sequence[Grouping],
    seed: int,
    clusters: Rows | None = None,
) -> Floats:
    """Fits a model's `raw` probabilities to the labels of the other folds, and to their groups."""
    folds, labelled = _folds(len(labels), seed, clusters), labels != UNANSWERED
    drawn = labelled & sample.included & (sample.probabilities < 1)
    # Labels that somebody picked may be unlike the rest, so together they weigh only as much as a
    # small sample lacks.
    others, weights = np.flatnonzero(labelled & ~drawn), drawn.astype(np.float64)
    others = others[:: 1 + len(others) // _MOST_TO_TOP_UP]
    weights[others] = np.clip((_FEWEST_TO_CALIBRATE - drawn.sum()) / max(len(others), 1), 0, 1)
    probabilities = np.empty_like(raw)
    with one_blas_thread():
        for fold in range(FOLDS):
            rows = np.flatnonzero((weights > 0) | (folds == fold))
            test = folds[rows] == fold
            train = rows[~test]
            found = fit_calibration(raw[train], labels[train], weights[train]).apply(raw[rows])
            for grouping in groupings:
                within = Grouping(grouping.groups[rows], grouping.size)
                found = _follow_groups(found, labels[rows], drawn[rows] & ~test, within)
            probabilities[rows[test]] = found[test]
    return probabilities


def _folds(row_count: int, seed: int, clusters: Rows | None) -> Rows:
    # A stream of its own: the folds must have nothing to do with the sample's random numbers.
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[FOLDS]))
    folds = random.integers(FOLDS, size=row_count)
    return folds if clusters is None else folds[clusters]


def _follow_groups(
    probabilities: Floats, labels: Labels, train: Mask, grouping: Grouping
) -> Floats:
    """Scales each group's probabilities by how often a label was seen, over how often expected.

    The factors shrink toward 1 by empirical Bayes, so groups that differ only by chance add little
    noise.
    """
    truths = labels[:, None] == np.arange(probabilities.shape[1])
    expected = grouping.sums(train, probabilities) + 1e-9
    surplus = grouping.sums(train, truths - probabilities)
    noise = grouping.sums(train, probabilities * (1 - probabilities)) + 1e-9
    # How much the true factors vary, by the method of moments. Rare labels get no extra say.
    spread = ((surplus**2 - noise).sum(0) / (expected**2).sum(0)).clip(0)
    factors = 1 + spread * expected * surplus / (spread * expected**2 + noise)
    scaled: Floats = probabilities * np.where(
        grouping.groups[:, None] < 0, 1, factors[grouping.groups]
    )
    scaled /= scaled.sum(1, keepdims=True)
    return scaled
