"""Fitting a trained system on several sets of rows, each to predict rows that it did not see."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from joblib import cpu_count

from sentikappa.core.arrays import Labels, Mask, Rows
from sentikappa.core.systems import Advance, Prediction, Prepared
from sentikappa.evaluation.threads import one_blas_thread


class Fold(NamedTuple):
    train: Mask
    test: Mask
    seed: int


def fit_on_folds(
    features: Prepared, labels: Labels, label_count: int, folds: Iterable[Fold], advance: Advance
) -> Iterator[tuple[Rows, Prediction]]:
    """Each fold's test rows and their predictions, in order. The fits run on all cores.

    `advance` counts the folds.
    """

    def fit_and_predict(fold: Fold) -> tuple[Rows, Prediction]:
        train, test = np.flatnonzero(fold.train), np.flatnonzero(fold.test)
        prediction = features.fit(train, labels[train], label_count, fold.seed).predict(test)
        advance(1)
        return test, prediction

    with one_blas_thread(), ThreadPoolExecutor(cpu_count()) as pool:
        yield from pool.map(fit_and_predict, folds)
