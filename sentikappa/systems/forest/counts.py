"""A sparse matrix of counts, as the kernels read it.

A run takes rows of one matrix thousands of times, and SciPy's checks would be a tenth of its time.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Rows
from sentikappa.systems.compiled import compiled
from sentikappa.systems.forest.growing import Array


class CountMatrix(NamedTuple):
    """The arrays of a CSR matrix, always of the same types, so that a kernel is compiled once."""

    starts: Array
    features: Array
    counts: Array
    width: int

    @classmethod
    def of(cls, matrix: Any) -> "CountMatrix":
        """From any matrix, dense or sparse. Raises `ValueError` unless it holds counts."""
        if isinstance(matrix, CountMatrix):
            return matrix
        matrix = sparse.csr_array(matrix, copy=True)
        if matrix.dtype.kind not in "iub" or matrix.data.min(initial=0) < 0:
            raise ValueError("The matrix must hold counts: integers, none below zero.")
        matrix.sum_duplicates()
        features, counts = matrix.indices.astype(np.int32), matrix.data.astype(np.int32)
        return cls(matrix.indptr.astype(np.int64), features, counts, matrix.shape[1])

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def take(self, rows: Rows) -> "CountMatrix":
        places = np.arange(self.height)[rows]  # The kernel checks no index.
        return CountMatrix(*_take(self.starts, self.features, self.counts, places), self.width)

    def with_columns(self, kept: Rows) -> "CountMatrix":
        """With those columns, in order, or else one that is empty: both engines need a column."""
        if len(kept) == self.width > 0:
            return self
        places = np.full(self.width, -1, np.int32)
        places[kept] = np.arange(len(kept))
        features = places[self.features]
        entries = np.flatnonzero(features >= 0)
        starts = entries.searchsorted(self.starts).astype(np.int64)
        return CountMatrix(starts, features[entries], self.counts[entries], max(len(kept), 1))

    def to_scipy(self) -> Any:
        arrays = self.counts, self.features, self.starts.astype(np.int32)
        return sparse.csr_array(arrays, shape=(self.height, self.width))


@compiled
def _take(starts: Array, features: Array, counts: Array, rows: Array) -> tuple[Array, Array, Array]:
    new_starts = np.zeros(len(rows) + 1, np.int64)
    for place, row in enumerate(rows):
        new_starts[place + 1] = new_starts[place] + starts[row + 1] - starts[row]
    new_features = np.empty(new_starts[-1], np.int32)
    new_counts = np.empty(new_starts[-1], np.int32)
    for place, row in enumerate(rows):
        source, target = np.uint64(starts[row]), np.uint64(new_starts[place])
        for step in range(np.uint64(starts[row + 1]) - source):
            new_features[target + step] = features[source + step]
            new_counts[target + step] = counts[source + step]
    return new_starts, new_features, new_counts
