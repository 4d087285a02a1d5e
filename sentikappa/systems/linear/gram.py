"""A block's TF-IDF matrix X of some rows, as the two products that fitting needs: XXᵀv and Xᵀv.

Vectors have a line for each class and a column for each row, and their lines add up to zero.
"""

from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Floats, Rows
from sentikappa.systems.compiled import compiled
from sentikappa.systems.linear.ngrams import Block
from sentikappa.systems.tokens import Lists


class Gram(NamedTuple):
    """Units and terms are numbered anew, as the rows bring them up."""

    scales: Floats
    """By row."""
    units: Lists
    block_units: Rows
    shared_terms: Lists
    """By unit, its terms that come more than once among the units. Only they link rows."""
    shared_squares: Floats
    """The square of each such term's IDF."""
    own_squares: Floats
    """By unit, the sum of that over its other terms."""


@compiled
def restrict(block: Block, rows: Rows, idf: Floats, scales: Floats) -> Gram:
    units, terms = block.units, block.terms
    numbers, block_units = np.full(len(terms.starts) - 1, -1), np.empty(len(terms.starts), np.intp)
    outer = Lists(np.zeros(len(rows) + 1, np.uint64), np.empty_like(units.items))
    uses = np.zeros(len(idf), np.uint8)
    size = unit_count = 0
    for position, row in enumerate(rows):
        for i in range(units.starts[row], units.starts[row + 1]):
            unit = units.items[i]
            if numbers[unit] < 0:
                numbers[unit], block_units[unit_count] = unit_count, unit
                unit_count += 1
                for j in range(terms.starts[unit], terms.starts[unit + 1]):
                    uses[terms.items[j]] += uses[terms.items[j]] < 2
            outer.items[size] = numbers[unit]
            size += 1
        outer.starts[position + 1] = size

    # Without branches, since no processor can guess which terms are shared.
    columns = np.zeros(len(idf), np.uint32)
    inner = Lists(np.zeros(unit_count + 1, np.uint64), np.empty(len(terms.items) + 1, np.uint32))
    shared_squares, own_squares = np.empty(len(idf) + 1), np.zeros(unit_count)
    size = column_count = 0
    for position, unit in enumerate(block_units[:unit_count]):
        own = 0.0
        for j in range(terms.starts[unit], terms.starts[unit + 1]):
            term = terms.items[j]
            square = shared_squares[column_count] = idf[term] ** 2
            new = uses[term] == 2
            uses[term] += new
            columns[term] += column_count * new
            column_count += new
            inner.items[size] = columns[term]
            size += uses[term] > 1
            own += square * (uses[term] == 1)
        inner.starts[position + 1], own_squares[position] = size, own
    return Gram(
        scales, outer, block_units[:unit_count], inner, shared_squares[:column_count], own_squares
    )


@compiled
def add_product(gram: Gram, vector: Floats, total: Floats) -> None:
    """Adds XXᵀ times `vector` to `total`. Two lines travel together, as one complex number."""
    scales, units, _, terms, shared_squares, own_squares = gram
    line_count = len(vector)
    for line in range(0, line_count - 1, 2):
        by_unit = np.zeros(len(own_squares), np.complex128)
        by_term = np.zeros(len(shared_squares), np.complex128)
        for row, scale in enumerate(scales):
            value = complex(scale * vector[line, row], scale * vector[line + 1, row])
            for i in range(units.starts[row], units.starts[row + 1]):
                by_unit[units.items[i]] += value
        for unit, value in enumerate(by_unit):
            for i in range(terms.starts[unit], terms.starts[unit + 1]):
                by_term[terms.items[i]] += value
        for term, square in enumerate(shared_squares):
            by_term[term] *= square
        for unit, square in enumerate(own_squares):
            value = by_unit[unit] * square
            for i in range(terms.starts[unit], terms.starts[unit + 1]):
                value += by_term[terms.items[i]]
            by_unit[unit] = value
        for row, scale in enumerate(scales):
            value = 0j
            for i in range(units.starts[row], units.starts[row + 1]):
                value += by_unit[units.items[i]]
            total[line, row] += scale * value.real
            total[line + 1, row] += scale * value.imag
            if line_count % 2:
                total[-1, row] -= scale * (value.real + value.imag)


@compiled
def term_weights(gram: Gram, block: Block, idf: Floats, vector: Floats) -> Floats:
    """Xᵀ times `vector`, with a row for each term of the block."""
    units, terms = gram.units, block.terms
    weights = np.zeros((len(idf), len(vector)))
    for line in range(len(vector)):
        by_unit = np.zeros(len(gram.block_units))
        for row, scale in enumerate(gram.scales):
            for i in range(units.starts[row], units.starts[row + 1]):
                by_unit[units.items[i]] += scale * vector[line, row]
        for position, unit in enumerate(gram.block_units):
            value = by_unit[position]
            for i in range(terms.starts[unit], terms.starts[unit + 1]):
                weights[terms.items[i], line] += value * idf[terms.items[i]]
    return weights
