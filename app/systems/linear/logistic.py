"""Class-balanced logistic regression on a matrix that is never multiplied out.

The objective is that of scikit-learn's multinomial `LogisticRegression(class_weight="balanced")`,
which takes only explicit matrices. SciPy minimises it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg, optimize, sparse, special

from app.core.arrays import Floats, Labels

TOLERANCE = 3e-4
"""On the length of the mean loss's gradient."""


def fit_logistic(
    blocks: Sequence[Sequence[Any]], labels: Labels, label_count: int, strength: float
) -> tuple[list[Floats], Floats]:
    """Each block's weights, and the intercepts: −∞ for a label that no row has.

    The matrix is the blocks side by side, and each block is the product of its factors.
    `strength` is scikit-learn's C.
    """
    seen, classes = np.unique(labels, return_inverse=True)
    merged, spreads = zip(*(_merge_lone_columns(block[-1]) for block in blocks), strict=True)
    narrow = [[*block[:-1], last] for block, last in zip(blocks, merged, strict=True)]
    loss = _Loss(narrow, classes, strength)
    solution = np.zeros(loss.size)
    if len(seen) > 1:
        solution = optimize.minimize(
            loss.value_and_gradient,
            solution,
            method="trust-ncg",
            jac=True,
            hessp=loss.curvature,
            options={"gtol": TOLERANCE, "initial_trust_radius": 1e3, "max_trust_radius": 1e6},
        ).x
    to_scale = np.zeros((len(seen) - 1, label_count))
    to_scale[:, seen] = loss.contrasts
    *weights, offsets = (part.T @ to_scale for part in loss.split(solution))
    intercepts = np.full(label_count, -np.inf)
    intercepts[seen] = offsets[0, seen]
    return [spread @ part for spread, part in zip(spreads, weights, strict=True)], intercepts


def _merge_lone_columns(matrix: Any) -> tuple[Any, Any]:
    """A narrower matrix with the same solution, and the matrix that spreads its weights back.

    Most n-grams belong to a single text or word. The columns whose only entry is in the same row
    get weights in proportion to those entries, so one column of their joint length stands for all.
    """
    height, width = matrix.shape
    if not sparse.issparse(matrix):
        return matrix, sparse.eye_array(width, format="csr")
    lone = np.bincount(matrix.indices, minlength=width) == 1
    entries = np.flatnonzero(lone[matrix.indices])
    rows = np.repeat(np.arange(height), np.diff(matrix.indptr))[entries]
    columns, values = matrix.indices[entries], matrix.data[entries]
    shared = width - len(entries)
    places, shares = np.cumsum(~lone) - 1, np.ones(width)
    places[columns] = shared + rows
    shares[columns] = values / np.sqrt(np.bincount(rows, values**2))[rows]
    arrays = shares, places.astype(np.int32), np.arange(width + 1, dtype=np.int32)
    spread = sparse.csr_array(arrays, shape=(width, shared + height))
    return matrix @ spread, spread


class _Loss:
    """At the optimum a feature's k weights sum to zero, so k − 1 contrasts are all that is sought.

    Arrays have a line for each contrast or class, and a column for each row or feature.
    """

    def __init__(self, blocks: Sequence[Sequence[Any]], classes: Any, strength: float) -> None:
        sizes = np.bincount(classes)
        self.blocks = [*blocks, [np.ones((len(classes), 1))]]
        self.transposed = [[factor.T for factor in block] for block in self.blocks]
        self.edges = np.cumsum([0, *(block[-1].shape[1] for block in self.blocks)])
        self.contrasts = linalg.helmert(len(sizes))
        self.size = len(self.contrasts) * self.edges[-1]
        self.truth = np.eye(len(sizes))[:, classes]
        self.row_weights = 1 / (len(sizes) * sizes[classes])
        self.penalty = 1 / (strength * len(classes))
        self.point = np.empty(0)

    def split(self, flat: Floats) -> list[Floats]:
        table = flat.reshape(len(self.contrasts), self.edges[-1])
        return [table[:, start:end] for start, end in zip(self.edges, self.edges[1:], strict=False)]

    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        logs = special.log_softmax(self._forward(point), axis=0)
        self.point, self.probabilities = point, np.exp(logs)
        shrinkage = self._shrinkage(point)
        value = point @ shrinkage / 2 - (logs * self.truth).sum(axis=0) @ self.row_weights
        return value, self._backward(self.probabilities - self.truth, shrinkage)

    def curvature(self, point: Floats, direction: Floats) -> Floats:
        """The Hessian times `direction`."""
        if not np.array_equal(point, self.point):  # A step was tried and turned down.
            self.value_and_gradient(point)
        change = self.probabilities * self._forward(direction)
        change -= self.probabilities * change.sum(axis=0)
        return self._backward(change, self._shrinkage(direction))

    def _shrinkage(self, point: Floats) -> Floats:
        shrinkage = self.penalty * point
        self.split(shrinkage)[-1][:] = 0
        return shrinkage

    def _forward(self, point: Floats) -> Floats:
        scores = np.zeros((len(self.contrasts), len(self.row_weights)))
        for block, part in zip(self.blocks, self.split(point), strict=True):
            for line, vector in zip(scores, part, strict=True):
                for factor in reversed(block):
                    vector = factor @ vector
                line += vector
        product: Floats = self.contrasts.T @ scores
        return product

    def _backward(self, by_class: Floats, total: Floats) -> Floats:
        """Adds the transposed matrix times `by_class` to `total`."""
        by_contrast = self.contrasts @ by_class * self.row_weights
        for block, part in zip(self.transposed, self.split(total), strict=True):
            for line, vector in zip(part, by_contrast, strict=True):
                for factor in block:
                    vector = factor @ vector
                line += vector
        return total
