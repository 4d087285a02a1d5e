"""Turns a model's probabilities into ones that come true as often as they say.

The map is Dirichlet calibration (Kull et al., 2019): a multinomial logistic regression on the log
probabilities. It is shrunk toward one temperature and a bias for each label, which few rows can
settle. The biases undo class weights, so the mean probability of a label estimates its share.
The plain probabilities get one weight too, as a forest's votes bend less than a logarithm.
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
        scores = np.einsum("ij,kj->ik", np.hstack(_features(probabilities)), self.matrix)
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
    total, identity = weights.sum(), np.eye(size)
    if not total:
        return Calibration(np.zeros((size, 2 * size)), np.zeros(size))
    # In units of their spread, so that the penalty means the same for timid and bold models.
    blocks = _features(probabilities)
    spreads = np.sqrt([max(weights @ x.var(1) / total, 1e-6) for x in blocks]).repeat(size)
    features = np.hstack(blocks) / spreads
    # Half a row more of each label, or rows that the model never misses would mean certainty.
    targets = (identity[labels] * total + 0.5) / (total + size / 2)
    penalties = np.repeat([_WEAK_PENALTY, _MATRIX_PENALTY], [2 + size, size**2])

    def unpack(parameters: Floats) -> tuple[Floats, Floats]:
        on_logs, on_plain, biases, extra = np.split(parameters, [1, 2, 2 + size])
        return np.hstack(
            [on_logs * identity + extra.reshape(size, size), on_plain * identity]
        ), biases

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        matrix, biases = unpack(parameters)
        found = _softmax(features @ matrix.T + biases)
        loss = -weights @ (targets * np.log(found + 1e-300)).sum(1) + penalties @ parameters**2
        errors = (found - targets) * weights[:, None]
        by_log, by_plain = np.hsplit(errors.T @ features, 2)
        gradient = np.hstack([by_log.trace(), by_plain.trace(), errors.sum(0), by_log.ravel()])
        return loss / total, (gradient + 2 * penalties * parameters) / total

    bounds = [(0, None)] * 2 + [(None, None)] * (len(penalties) - 2)
    best = minimize(loss_and_gradient, np.zeros(len(penalties)), jac=True, bounds=bounds).x
    matrix, biases = unpack(best)
    return Calibration(matrix / spreads, biases)


def _features(probabilities: Floats) -> list[Floats]:
    """The logarithms and the probabilities themselves, each centred within its row."""
    logs, size = np.log(probabilities + _FLOOR), probabilities.shape[1]
    return [logs - logs.sum(1, keepdims=True) / size, probabilities - 1 / size]


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    shares: Floats = odds / odds.sum(1, keepdims=True)
    return shares
