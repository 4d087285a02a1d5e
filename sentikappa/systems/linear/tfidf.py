"""TF-IDF over a factored block, as scikit-learn's `TfidfVectorizer` defines it.

Everything is summed in the order of the rows asked for, so that not even a rounding error depends
on the other rows of the corpus.
"""

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Floats, Rows
from sentikappa.systems.compiled import compiled
from sentikappa.systems.linear.ngrams import Block

MANY_ROWS = 20_000
"""From here on, the terms of a single row are dropped: they are most terms, and add little."""


def learn_idf(block: Block, rows: Rows) -> Floats:
    """For each term of the block. It is 0 for a term that the rows do not teach."""
    by_frequency = np.log((1 + len(rows)) / np.arange(1, len(rows) + 2)) + 1
    by_frequency[: 2 if len(rows) >= MANY_ROWS else 1] = 0
    return by_frequency.take(_row_frequencies(block, rows))


@compiled
def _row_frequencies(block: Block, rows: Rows) -> NDArray[np.int64]:
    units, terms, repeats, counts, keys = block
    holders, frequencies = np.zeros(len(terms.starts) - 1, np.int64), np.zeros(len(keys), np.int64)
    for row in rows:
        for i in range(units.starts[row], units.starts[row + 1]):
            holders[units.items[i]] += 1
        for i in range(repeats.starts[row], repeats.starts[row + 1]):
            frequencies[repeats.items[i]] -= counts[i] - 1
    for unit in np.flatnonzero(holders):
        for i in range(terms.starts[unit], terms.starts[unit + 1]):
            frequencies[terms.items[i]] += holders[unit]
    return frequencies


@compiled
def score(block: Block, rows: Rows, idf: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The rows' TF-IDF matrix times `weights`, and what scaled each row to unit length."""
    units, terms, repeats, counts, _ = block
    width = weights.shape[1]
    unit_squares = np.full(len(terms.starts) - 1, -1.0)  # Below zero until a row needs the unit.
    unit_scores = np.empty((len(unit_squares), width))
    scores, scales = np.zeros((len(rows), width)), np.zeros(len(rows))
    for position, row in enumerate(rows):
        squares = 0.0
        for i in range(units.starts[row], units.starts[row + 1]):
            unit = units.items[i]
            if unit_squares[unit] < 0:
                total = 0.0
                for j in range(terms.starts[unit], terms.starts[unit + 1]):
                    total += idf[terms.items[j]] ** 2
                unit_squares[unit] = total
                for label in range(width):
                    total = 0.0
                    for j in range(terms.starts[unit], terms.starts[unit + 1]):
                        total += idf[terms.items[j]] * weights[terms.items[j], label]
                    unit_scores[unit, label] = total
            squares += unit_squares[unit]
            for label in range(width):
                scores[position, label] += unit_scores[unit, label]
        # A term that comes c times has been squared c times, but counts c² times.
        for i in range(repeats.starts[row], repeats.starts[row + 1]):
            squares += counts[i] * (counts[i] - 1.0) * idf[repeats.items[i]] ** 2
        scales[position] = 1 / np.sqrt(squares) if squares else 0
        for label in range(width):
            scores[position, label] *= scales[position]
    return scores, scales
