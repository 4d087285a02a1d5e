"""Class-balanced logistic regression, solved with one unknown for each row instead of each feature.

The objective is that of scikit-learn's multinomial `LogisticRegression(class_weight="balanced")`.
Its weights are Xᵀa for some a (the representer theorem), and texts have far fewer rows than
features. So Polak–Ribière conjugate gradients run on a, with one product with XXᵀ a step.
Arrays have a line for each class and a column for each row.
"""

from collections.abc import Callable

import numpy as np

from sentikappa.core.arrays import Floats, Labels, Rows
from sentikappa.systems.compiled import compiled

TOLERANCE = 3e-5
"""On the length of the mean loss's gradient."""

# The intercept acts as a feature whose square is this. That changes the steps, not the solution.
_INTERCEPT_SQUARE = 0.01
_MOST_STEPS = 1000
_MOST_TRIES = 50


def fit_logistic(
    times_gram: Callable[[Floats], Floats], labels: Labels, strength: float, balanced: bool = True
) -> tuple[Floats, Floats]:
    """a and the intercepts, for the labels that occur. `strength` is scikit-learn's C."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    row_weights = 1 / (
        len(sizes) * sizes[classes] if balanced else np.full(len(labels), len(labels))
    )
    penalty = 1 / (strength * len(labels))
    dual, scores, direction, change, last_image = np.zeros((5, len(sizes), len(labels)))
    truth = np.eye(len(sizes))[:, classes]
    probabilities, last_square = np.full_like(dual, 1 / len(sizes)), np.inf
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
        step = _best_step(scores, change, classes, row_weights, shrinkage, probabilities)
        dual += step * direction
        scores += step * change
        last_image, last_square = image, square
    return dual, (scores - times_gram(dual)) @ row_weights


@compiled
def _best_step(
    scores: Floats,
    change: Floats,
    classes: Rows,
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
            mean = mean_square = 0.0
            for line in range(len(scores)):
                mean += probabilities[line, row] * change[line, row]
                mean_square += probabilities[line, row] * change[line, row] ** 2
            slope += weight * (mean - change[classes[row], row])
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
