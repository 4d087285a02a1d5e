"""Agreement metrics. Each takes a stack of k×k tables, rows true and columns predicted.

A table spans the whole scale, so the distance between two labels never depends on which of them
occur. A metric that is undefined for a table gives NaN there.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Floats, Labels

KappaName: TypeAlias = Literal["kappa", "weighted_kappa", "quadratic_kappa", "penalized_kappa"]
MetricName: TypeAlias = Literal[KappaName, "accuracy", "macro_f1", "macro_recall"]
Metric: TypeAlias = Callable[[Floats], Floats]

_BANDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


def confusion_table(truth: Labels, predicted: Labels, label_count: int) -> Floats:
    counts = np.bincount(truth.astype(np.intp) * label_count + predicted, minlength=label_count**2)
    return counts.reshape(label_count, label_count).astype(np.float64)


def expected(tables: Floats) -> Floats:
    """The tables that chance alone would give, with the same margins."""
    outer = tables.sum(-1, keepdims=True) * tables.sum(-2, keepdims=True)
    return _ratio(outer, tables.sum((-2, -1), keepdims=True))


def kappa(tables: Floats) -> Floats:
    """Cohen (1960): every disagreement weighs 1."""
    return _weighted(tables, np.minimum(_distances(tables), 1))


def weighted_kappa(tables: Floats) -> Floats:
    """Cohen (1968), with weights |i − j|."""
    return _weighted(tables, _distances(tables))


def quadratic_kappa(tables: Floats) -> Floats:
    """Cohen (1968), with weights (i − j)²."""
    return _weighted(tables, _distances(tables) ** 2)


def penalized_kappa(tables: Floats) -> Floats:
    """Blanco Morago (2021): plain κ once each disagreement is counted |i − j| times."""
    return kappa(tables * np.maximum(_distances(tables), 1))


def penalized_chance(tables: Floats) -> Floats:
    """The pκ of guessing with the same margins. Unlike the other variants', it is not 0."""
    return penalized_kappa(expected(tables))


def accuracy(tables: Floats) -> Floats:
    return _ratio(_hits(tables).sum(-1), tables.sum((-2, -1)))


def precision(tables: Floats) -> Floats:
    return _ratio(_hits(tables), tables.sum(-2))


def recall(tables: Floats) -> Floats:
    return _ratio(_hits(tables), tables.sum(-1))


def f_score(tables: Floats, beta: float = 1) -> Floats:
    """Per label; recall counts β times as much as precision."""
    return _ratio((1 + beta**2) * _hits(tables), beta**2 * tables.sum(-1) + tables.sum(-2))


def macro(per_label: Metric, tables: Floats) -> Floats:
    """The mean over the labels that are true or predicted at least once.

    Such a label counts as 0 where its own figure is undefined, as in scikit-learn.
    """
    occurring = (tables.sum(-1) + tables.sum(-2) > 0).sum(-1)
    return _ratio(np.nansum(per_label(tables), axis=-1), occurring)


def band(value: float) -> str:
    """The word that Landis and Koch (1977) give to a κ."""
    value = round(value, 12)  # A κ of exactly .2 must not cross a border by rounding error.
    if value < 0:
        return "poor"
    return next((word for top, word in _BANDS if value <= top), "almost perfect")


KAPPAS: dict[MetricName, Metric] = {
    "kappa": kappa,
    "weighted_kappa": weighted_kappa,
    "quadratic_kappa": quadratic_kappa,
    "penalized_kappa": penalized_kappa,
}
NEED_ORDER: tuple[MetricName, ...] = ("weighted_kappa", "quadratic_kappa", "penalized_kappa")
"""The metrics that count how far a miss lands from the true label."""
METRICS: dict[MetricName, Metric] = {
    **KAPPAS,
    "accuracy": accuracy,
    "macro_f1": partial(macro, f_score),
    "macro_recall": partial(macro, recall),
}
SYMBOLS: dict[MetricName, str] = {
    "kappa": "κ",
    "weighted_kappa": "wκ",
    "quadratic_kappa": "quadratic κ",
    "penalized_kappa": "pκ",
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "macro_recall": "macro recall",
}


def _weighted(tables: Floats, weights: Floats) -> Floats:
    """1 − Σ wN / Σ wE, with the total moved across so that whole counts give exact zeros."""
    observed = np.einsum("...ij,ij->...", tables, weights) * tables.sum((-2, -1))
    by_chance = ((tables.sum(-1) @ weights) * tables.sum(-2)).sum(-1)
    return 1 - _ratio(observed, by_chance)


def _distances(tables: Floats) -> Floats:
    positions = np.arange(tables.shape[-1], dtype=np.float64)
    return np.abs(positions[:, None] - positions)


def _hits(tables: Floats) -> Floats:
    return np.diagonal(tables, axis1=-2, axis2=-1)


def _ratio(top: NDArray[Any], bottom: NDArray[Any]) -> Floats:
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan), dtype=np.float64)
