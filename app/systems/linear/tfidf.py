"""TF-IDF over a factored block, as scikit-learn's `TfidfVectorizer` defines it.

Everything is numbered and summed in the order of the rows asked for, so that not even a rounding
error depends on the other rows of the corpus.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from app.core.arrays import Floats, Rows
from app.systems.compiled import compiled, inlined
from app.systems.linear.ngrams import Block
from app.systems.tokens import Lists

MANY_ROWS = 20_000
"""From here on, the terms of a single row are dropped: they are most terms, and add little."""

UNKNOWN = -1


class Vocabulary(NamedTuple):
    columns: NDArray[np.int32]
    """For each term of a block, its column, or `UNKNOWN`."""
    idf: Floats
    """For each column."""


def learn_vocabulary(block: Block, rows: Rows) -> Vocabulary:
    terms, frequencies = _row_frequencies(block, rows)
    kept = terms[frequencies[terms] >= (2 if len(rows) >= MANY_ROWS else 1)]
    columns = np.full(len(block.keys), UNKNOWN, np.int32)
    columns[kept] = np.arange(len(kept))
    return Vocabulary(columns, np.log((1 + len(rows)) / (1 + frequencies[kept])) + 1)


def factors(block: Block, rows: Rows, vocabulary: Vocabulary) -> list[Any]:
    """Sparse matrices whose product is the TF-IDF matrix of the rows."""
    units, columns = _restrict(block, rows, vocabulary.columns)
    _, scales = score(block, rows, vocabulary, np.empty((len(vocabulary.idf), 0)))
    outer = _matrix(units, np.repeat(scales, np.diff(units.starts)), len(columns.starts) - 1)
    inner = _matrix(columns, vocabulary.idf[columns.items], len(vocabulary.idf))
    one_term_a_unit = inner.nnz == inner.shape[0]
    return [outer @ inner] if one_term_a_unit else [outer, inner]


def _matrix(lists: Lists, values: Floats, width: int) -> Any:
    arrays = values, lists.items.view(np.int32), lists.starts.astype(np.int32)
    return sparse.csr_array(arrays, shape=(len(lists.starts) - 1, width))


@inlined
def _count_terms(block: Block, row: int, counts: NDArray[Any], found: NDArray[Any]) -> int:
    """Adds the row's terms to `counts`, lists the distinct ones in `found`, gives their number."""
    units, terms, _ = block
    size = np.uint64(0)
    for i in range(units.starts[row], units.starts[row + 1]):
        unit = units.items[i]
        for j in range(np.uint64(terms.starts[unit]), np.uint64(terms.starts[unit + 1])):
            term = found[size] = terms.items[j]
            size += np.uint64(counts[term] == 0)
            counts[term] += 1
    return np.int64(size)  # type: ignore[return-value]


@compiled
def _row_frequencies(block: Block, rows: Rows) -> tuple[NDArray[Any], NDArray[Any]]:
    """The terms of the rows in order of appearance, and for every term how many rows have it."""
    counts, frequencies = np.zeros((2, len(block.keys)), np.uint32)
    found, seen = np.empty((2, len(block.keys) + 1), np.uint32)
    size = np.uint64(0)
    for row in rows:
        for i in range(_count_terms(block, row, counts, found)):
            term = seen[size] = found[i]
            size += np.uint64(frequencies[term] == 0)
            frequencies[term] += 1
            counts[term] = 0
    return seen[:size], frequencies


@compiled
def score(
    block: Block, rows: Rows, vocabulary: Vocabulary, weights: Floats
) -> tuple[Floats, Floats]:
    """The rows' TF-IDF matrix times `weights`, and what scaled each row to unit length."""
    columns, idf = vocabulary
    counts = np.zeros(len(block.keys), np.uint32)
    found = np.empty(len(block.keys) + 1, np.uint32)
    values = np.empty(len(found))
    scores, scales = np.zeros((len(rows), weights.shape[1])), np.zeros(len(rows))
    for position, row in enumerate(rows):
        known, squares = 0, 0.0
        for i in range(_count_terms(block, row, counts, found)):
            term = found[i]
            if columns[term] != UNKNOWN:
                column = found[np.uint64(known)] = np.uint32(columns[term])
                value = values[np.uint64(known)] = counts[term] * idf[column]
                squares += value * value
                known += 1
            counts[term] = 0
        if known:
            scales[position] = 1 / np.sqrt(squares)
            for label in range(weights.shape[1]):
                total = 0.0
                for i in range(known):
                    total += values[i] * weights[found[i], label]
                scores[position, label] = total * scales[position]
    return scores, scales


@compiled
def _restrict(block: Block, rows: Rows, columns: NDArray[np.int32]) -> tuple[Lists, Lists]:
    """The block's two factors for these rows and known terms, without the units left empty."""
    units, terms, _ = block
    unseen, empty = -1, -2
    numbers = np.full(len(terms.starts) - 1, unseen, np.int32)
    outer = Lists(np.zeros(len(rows) + 1, np.int64), np.empty_like(units.items))
    inner = Lists(np.zeros_like(terms.starts), np.empty_like(terms.items))
    outer_size = inner_size = unit_count = 0
    for position, row in enumerate(rows):
        for i in range(units.starts[row], units.starts[row + 1]):
            unit = units.items[i]
            if numbers[unit] == unseen:
                for j in range(terms.starts[unit], terms.starts[unit + 1]):
                    inner.items[inner_size] = columns[terms.items[j]]
                    inner_size += columns[terms.items[j]] != UNKNOWN
                numbers[unit] = empty
                if inner_size > inner.starts[unit_count]:
                    numbers[unit] = unit_count
                    unit_count += 1
                    inner.starts[unit_count] = inner_size
            outer.items[outer_size] = numbers[unit]
            outer_size += numbers[unit] != empty
        outer.starts[position + 1] = outer_size
    return (
        Lists(outer.starts, outer.items[:outer_size]),
        Lists(inner.starts[: unit_count + 1], inner.items[:inner_size]),
    )
