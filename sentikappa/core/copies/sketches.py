"""Knows some texts and their near copies again from 42 bytes each, without holding any of them.

A byte is kept of each minimum hash (Li and König 2010). The share of bytes that two texts agree on
estimates their Jaccard index, which then stands in for the exact one of `near_copies`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Mask, Rows, ShortHashes
from sentikappa.core.copies.hashes import FACTORS, Hashed, hash_texts, shortened, stock_pairs
from sentikappa.core.copies.near_copies import JACCARD, LONG_JACCARD, LONG_PAIRS
from sentikappa.core.copies.stock_phrases import Stock

_BAND = 3
"""Texts are compared if they agree on so many bytes in a row, or on their first words."""
_MOST_COMPARED = 8
"""For one text and one band. More agree only where they are copies of each other."""
_OPENINGS = (5, 6, 7)
"""Numbers of first words. The last is kept, and the others find a short text that was added to."""
_CUT_SHARE = 0.7
"""Of the shorter one's pairs, what texts that begin alike must be estimated to share."""
_TEXTS_AT_ONCE = 100_000


class Sketches(NamedTuple):
    keys: ShortHashes
    """By text, of all its words."""
    openings: ShortHashes
    minima: NDArray[np.uint8]
    """By text and hash function."""
    pair_counts: NDArray[np.uint16]
    stock_pairs: ShortHashes
    universal_pairs: Mask
    """The `Stock` that was set aside."""

    def knows(self, texts: Sequence[str]) -> Mask:
        """For each text, whether it is a copy of a sketched one."""
        known = np.zeros(len(texts), np.bool_)
        if not len(texts) or not len(self.keys):
            return known
        own = Stock(self.stock_pairs, self.universal_pairs)
        # A footer that only these texts have would hide what they share with the sketched ones.
        both = _joined(own, stock_pairs(texts))
        for stock in [own] if len(both.pairs) == len(own.pairs) else [own, both]:
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                part = slice(start, start + _TEXTS_AT_ONCE)
                hashed = hash_texts(texts[part], stock, _OPENINGS)
                known[part] |= np.isin(hashed.openings, self.keys).any(0)
                known[part] |= _copies(_sketched(hashed, stock), self)
        return known

    def check(self) -> None:
        """Raises `ValueError` unless the arrays fit each other."""
        by_text, by_pair = (self.keys.size,), (self.stock_pairs.size,)
        shapes = by_text, by_text, (*by_text, len(FACTORS)), by_text, by_pair, by_pair
        kinds = np.uint32, np.uint32, np.uint8, np.uint16, np.uint32, np.bool_
        wanted = zip(map(np.asarray, self), shapes, kinds, strict=True)
        if any(x.shape != shape or x.dtype != kind for x, shape, kind in wanted):
            raise ValueError("the sketches of the texts do not fit each other")


def sketch_texts(texts: Sequence[str]) -> Sketches:
    """One for each different text, in an order that says nothing of theirs."""
    stock = stock_pairs(texts)
    found = _sketched(hash_texts(texts, stock, _OPENINGS), stock)
    rows = np.unique(found.keys, return_index=True)[1]
    keys, openings, minima, counts, *_ = found
    return Sketches(keys[rows], openings[rows], minima[rows], counts[rows], *stock)


def _sketched(hashed: Hashed, stock: Stock) -> Sketches:
    # A minimum's own high bits are mostly 0, and its low ones are those of its pair in every line.
    minima = np.ascontiguousarray((hashed.minima * FACTORS[0] >> 24).astype(np.uint8).T)
    counts = np.diff(hashed.pairs.indptr).clip(max=2**16 - 1).astype(np.uint16)
    return Sketches(shortened(hashed.keys), hashed.openings[-1], minima, counts, *stock)


def _joined(first: Stock, second: Stock) -> Stock:
    pairs, places = np.unique(np.append(first.pairs, second.pairs), return_index=True)
    return Stock(pairs, np.append(first.universal, second.universal)[places])


def _copies(new: Sketches, old: Sketches) -> Mask:
    known = np.isin(new.keys, old.keys)
    for new_band, old_band in zip(_bands(new), _bands(old), strict=True):
        order = np.argsort(old_band, kind="stable")
        ordered, rows = old_band[order], np.flatnonzero(~known)
        starts = ordered.searchsorted(new_band[rows])
        for step in range(_MOST_COMPARED):
            agree = ordered.take(starts + step, mode="clip") == new_band[rows]
            agree &= (starts + step < len(order)) & ~known[rows]
            rows, starts = rows[agree], starts[agree]
            known[rows] = _are_near(new, rows, old, order[starts + step])
    return known


def _bands(sketches: Sketches) -> Iterator[ShortHashes]:
    yield sketches.openings
    weights = 256 ** np.arange(_BAND, dtype=np.uint32)
    for first in range(len(FACTORS)):
        yield sketches.minima.take(range(first, first + _BAND), 1, mode="wrap") @ weights


def _are_near(new: Sketches, rows: Rows, old: Sketches, others: Rows) -> Mask:
    sizes = np.array([new.pair_counts[rows], old.pair_counts[others]], np.intp)
    jaccard, shorter = (new.minima[rows] == old.minima[others]).mean(1), sizes.min(0)
    shared = np.minimum(sizes.sum(0) * jaccard / (1 + jaccard), shorter)
    near = jaccard >= np.where(shared >= LONG_PAIRS, LONG_JACCARD, JACCARD)
    cut = (new.openings[rows] == old.openings[others]) & (shared >= _CUT_SHARE * shorter)
    return np.asarray((near | cut) & (shorter > 0))
