"""Turns a model's probabilities into ones that come true as often as they say.

The map is Dirichlet calibration (Kull et al., 2019): a multinomial logistic regression on the log
probabilities. It is shrunk toward one temperature and a bias for each label, which few rows can
settle. The biases undo class weights, so the mean probability of a label estimates its share.
"""

from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Floats, Labels

_FLOOR = 0.01
"""Added before the logarithm, as a forest's probabilities can be zero. Stored maps rely on it."""
_MATRIX_PENALTY = 10.0
_WEAK_PENALTY = 0.01


class Calibration(NamedTuple):
    matrix: Floats
    biases: Floats

    def apply(self, probabilities: Floats) -> Floats:
        """Calibrated probabilities, with a row for each text and a column for each label."""
        # Unlike a BLAS product, this rounds a row the same way whatever rows are beside it.
        scores = np.einsum("ij,kj->ik", _centred_logs(probabilities), self.matrix)
        return _softmax(scores + self.biases)


def fit_calibration(
    probabilities: Floats, labels: Labels, weights: Floats | None = None
) -> Calibration:
    """The map that makes these labels likeliest.

    Args:
        probabilities: For each row, those of a model that did not train on it or on a copy of it.
        labels: The rows' true labels, as columns of `probabilities`. Some may never occur.
        weights: How many rows' worth of evidence each row is; 1 by default.

    With no rows, the map makes all labels equally likely.
    """
    from scipy.optimize import minimize  # Slow to import.

    size = probabilities.shape[1]
    weights = np.ones(len(labels)) if weights is None else weights
    total, identity, logs = weights.sum(), np.eye(size), _centred_logs(probabilities)
    if not total:
        return Calibration(np.zeros((size, size)), np.zeros(size))
    # In units of their spread, so that the penalty means the same for timid and bold models.
    spread = max(float(np.sqrt(weights @ logs.var(1) / total)), 1e-3)
    logs /= spread
    # Half a row more of each label, or rows that the model never misses would mean certainty.
    targets = (identity[labels] * total + 0.5) / (total + size / 2)
    penalties = np.repeat([_WEAK_PENALTY, _MATRIX_PENALTY], [1 + size, size**2])

    def unpack(parameters: Floats) -> tuple[Floats, Floats]:
        temperature, biases, extra = np.split(parameters, [1, 1 + size])
        return temperature * identity + extra.reshape(size, size), biases

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        matrix, biases = unpack(parameters)
        found = _softmax(logs @ matrix.T + biases)
        loss = -weights @ (targets * np.log(found + 1e-300)).sum(1) + penalties @ parameters**2
        errors = (found - targets) * weights[:, None]
        by_cell = errors.T @ logs
        gradient = np.concatenate([[by_cell.trace()], errors.sum(0), by_cell.ravel()])
        return loss / total, (gradient + 2 * penalties * parameters) / total

    bounds = [(0, None)] + [(None, None)] * (len(penalties) - 1)
    best = minimize(loss_and_gradient, np.zeros(len(penalties)), jac=True, bounds=bounds).x
    matrix, biases = unpack(best)
    return Calibration(matrix / spread, biases)


def _centred_logs(probabilities: Floats) -> Floats:
    logs = np.log(probabilities + _FLOOR)
    centred: Floats = logs - logs.mean(1, keepdims=True)
    return centred


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    shares: Floats = odds / odds.sum(1, keepdims=True)
    return shares
