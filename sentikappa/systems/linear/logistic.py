"""Class-balanced logistic regression, solved with one unknown for each row instead of each feature.

The objective is that of scikit-learn's multinomial `LogisticRegression(class_weight="balanced")`.
Its weights are Xᵀa for some a (the representer theorem), and texts have far fewer rows than
features. So Polak–Ribière conjugate gradients run on a, with one product with XXᵀ a step.
Arrays have a line for each class and a column for each row.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Floats, Labels
from sentikappa.systems.compiled import compiled

TOLERANCE = 3e-5
"""On the length of the mean loss's gradient."""

# The intercept acts as a feature whose square is this. That changes the steps, not the solution.
_INTERCEPT_SQUARE = 0.01
_MOST_STEPS = 1000
_MOST_TRIES = 50


class Lessons(NamedTuple):
    """What a model is to learn of its training rows."""

    probabilities: Floats
    """A row for each, and a column for each label of the scale."""
    weights: Floats
    """By row. Their mean is 1."""

    @classmethod
    def of_labels(cls, labels: Labels, label_count: int, balanced: bool) -> "Lessons":
        """With `balanced`, the labels that occur count equally."""
        sizes = np.bincount(labels)
        weights = len(labels) / (np.count_nonzero(sizes) * sizes[labels])
        return cls(np.eye(label_count)[labels], weights if balanced else np.ones(len(labels)))


def fit_logistic(
    times_gram: Callable[[Floats], Floats], lessons: Lessons, strength: float
) -> tuple[Floats, Floats]:
    """a and the intercepts, which are −∞ for a label that never occurs. `strength` is C."""
    row_count, label_count = lessons.probabilities.shape
    dual, intercepts = np.zeros((label_count, row_count)), np.full(label_count, -np.inf)
    seen = lessons.probabilities.any(axis=0)
    truth = np.ascontiguousarray(lessons.probabilities.T[seen])
    dual[seen], intercepts[seen] = _solve(
        times_gram, truth, lessons.weights / row_count, 1 / (strength * row_count)
    )
    return dual, intercepts


def _solve(
    times_gram: Callable[[Floats], Floats], truth: Floats, row_weights: Floats, penalty: float
) -> tuple[Floats, Floats]:
    dual, scores, direction, change, last_image = np.zeros((5, *truth.shape))
    probabilities, last_square = np.full_like(dual, 1 / len(truth)), np.inf
    for _ in range(_MOST_STEPS):
        gradient = row_weights * (probabilities - truth) + penalty * dual
        # With the features centred, the intercepts are nearly a problem of their own.
        intercept_slopes = gradient.sum(axis=1, keepdims=True)
        centred = gradient - intercept_slopes * row_weights
        image = times_gram(centred)
        image += _INTERCEPT_SQUARE * intercept_slopes - (image @ row_weights)[:, None]
        square = float(np.vdot(gradient, image))
        if square < TOLERANCE**2:
            break
        momentum = max(0, (square - np.vdot(gradient, last_image)) / last_square)
        direction, change = momentum * direction - centred, momentum * change - image
        shrinkage = penalty * np.vdot(direction, scores), penalty * np.vdot(direction, change)
        step = _best_step(scores, change, truth, row_weights, shrinkage, probabilities)
        dual += step * direction
        scores += step * change
        last_image, last_square = image, square
    return dual, (scores - times_gram(dual)) @ row_weights


@compiled
def _best_step(
    scores: Floats,
    change: Floats,
    truth: Floats,
    row_weights: Floats,
    shrinkage: tuple[float, float],
    probabilities: Floats,
) -> float:
    """How much of `change` about minimises the loss: Newton's method, kept within a bracket.

    `shrinkage` is the penalty's slope and curvature. `probabilities` are moved along.
    """
    step, low, high, flat_enough = 0.0, -np.inf, np.inf, 0.0
    for tries in range(_MOST_TRIES + 1):
        slope, curvature = shrinkage[0] + step * shrinkage[1], shrinkage[1]
        for row, weight in enumerate(row_weights):
            mean = mean_square = wanted = 0.0
            for line in range(len(scores)):
                mean += probabilities[line, row] * change[line, row]
                mean_square += probabilities[line, row] * change[line, row] ** 2
                wanted += truth[line, row] * change[line, row]
            slope += weight * (mean - wanted)
            curvature += weight * (mean_square - mean**2)
        if abs(slope) <= flat_enough or tries == _MOST_TRIES:
            break
        flat_enough = flat_enough or abs(slope) / 10
        low, high = (low, step) if slope > 0 else (step, high)
        step -= slope / curvature
        if not low < step < high:
            step = (low + high) / 2
        for row in range(len(row_weights)):
            top, total = -np.inf, 0.0
            for line in range(len(scores)):
                top = max(top, scores[line, row] + step * change[line, row])
            for line in range(len(scores)):
                odds = np.exp(scores[line, row] + step * change[line, row] - top)
                probabilities[line, row] = odds
                total += odds
            for line in range(len(scores)):
                probabilities[line, row] /= total
    return step
