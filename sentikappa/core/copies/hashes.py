"""Each text as hashes: of all its words, of their pairs, and of its first few.

Saved models hold sketches of these, so keep them stable.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Hashes, Rows, ShortHashes
from sentikappa.core.copies.stock_phrases import NO_STOCK, Stock, find_stock_phrases
from sentikappa.core.copies.words import find_words, wordless_key

_BANDS = 16
"""Of two minimum hashes each. Texts share one 999 times in 1,000 at .6, and 94 in 100 at .4."""
FACTORS = (np.random.SeedSequence(0).generate_state(2 * _BANDS) | 1).astype(np.uint32)
OPENINGS = (4, 7)
_BASE = 0x9E3779B97F4A7C15
_CHARACTERS_AT_ONCE = 100_000
_SAMPLE_TEXTS, _EDGE = 1_000, 400
_STOCK_TEXTS, _STOCK_SHARE = 20, 0.02
_UNIVERSAL_SHARE = 0.8


class Hashed(NamedTuple):
    keys: Hashes
    """By text, of all its words."""
    pairs: sparse.csr_array
    """By text, its pairs of neighbouring words."""
    minima: ShortHashes
    """By hash function and text."""
    openings: ShortHashes
    """By number of first words, and text."""
    pair_counts: Rows
    phrase_counts: Rows
    """By text, all its pairs, and those that are in a stock phrase."""


def hash_texts(texts: Sequence[str], stock: Stock, openings: Sequence[int] = OPENINGS) -> Hashed:
    parts = [_hashed(part, stock, openings) for part in _slices_by_length(texts)]
    keys, pairs, *others = zip(*parts, strict=True)
    return Hashed(np.hstack(keys), sparse.vstack(pairs, format="csr"), *map(np.hstack, others))


def stock_pairs(texts: Sequence[str]) -> Stock:
    sample = texts[:: 1 + len(texts) // _SAMPLE_TEXTS]
    edges = [f"{x[:_EDGE]} {x[-_EDGE:]}" if len(x) > 2 * _EDGE else x for x in sample]
    hashed = _hashed(edges, NO_STOCK)
    distinct = np.unique(hashed.keys, return_index=True)[1]
    pairs, counts = np.unique(hashed.pairs[distinct].indices, return_counts=True)
    common = counts >= max(_STOCK_TEXTS, _STOCK_SHARE * len(distinct))
    universal = counts[common] >= _UNIVERSAL_SHARE * len(distinct)
    return Stock(pairs[common].astype(np.uint32), universal)


def _slices_by_length(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    ends = (np.fromiter(map(len, texts), np.int64, len(texts)) + 1).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1
    return (texts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(texts)]))


def _hashed(texts: Sequence[str], stock: Stock, lengths: Sequence[int] = OPENINGS) -> Hashed:
    codes, kept, text_starts, word_starts = find_words(texts)
    sums = np.cumsum(np.append(np.uint64(0), codes[kept] * _powers(_BASE, len(kept))))
    inverses = _powers(pow(_BASE, -1, 2**64), len(kept) + 1)

    def between(starts: Rows, ends: Rows) -> Hashes:
        return np.asarray((sums[ends] - sums[starts]) * inverses[starts])

    keys = between(text_starts[:-1], text_starts[1:])
    bounds = word_starts.searchsorted(text_starts)
    word_counts = np.diff(bounds)
    wordless = np.flatnonzero(word_counts == 0)
    keys[wordless] = [wordless_key(texts[row]) for row in wordless.tolist()]
    ends = (word_starts[np.minimum(bounds[:-1] + words, bounds[1:])] for words in lengths)
    openings = np.stack([shortened(between(text_starts[:-1], end)) for end in ends])
    owners = np.repeat(np.arange(len(texts)), word_counts)
    first_words = np.flatnonzero(owners[:-1] == owners[1:])
    hashes = shortened(between(word_starts[first_words], word_starts[first_words + 2]))
    owners = owners[first_words]
    in_phrase, set_aside = find_stock_phrases(texts, hashes, owners, stock)
    own = ~set_aside
    counts = np.bincount(owners[own], minlength=len(texts))
    phrase_counts = np.bincount(owners[in_phrase], minlength=len(texts))
    return Hashed(keys, *_sets(hashes[own], counts), openings, word_counts - 1, phrase_counts)


def shortened(hashes: Hashes) -> ShortHashes:
    mixed = (hashes ^ hashes >> np.uint64(32)) * np.uint64(_BASE)
    return (mixed >> np.uint64(33)).astype(np.uint32)


def _sets(hashes: ShortHashes, counts: Rows) -> tuple[sparse.csr_array, ShortHashes]:
    starts = np.append(0, counts.cumsum()).astype(np.int32)
    minima = np.zeros((len(FACTORS), len(counts)), np.uint32)
    filled = np.flatnonzero(counts)
    for line, factor in zip(minima, FACTORS, strict=True):
        line[filled] = np.minimum.reduceat(hashes * factor, starts[filled])
    cells = np.ones(len(hashes), np.bool_), hashes.clip(max=2**31 - 2).view(np.int32), starts
    sets = sparse.csr_array(cells, shape=(len(counts), 2**31 - 1))
    sets.sum_duplicates()
    return sets, minima


def _powers(base: int, count: int) -> Hashes:
    return np.asarray(np.full(count, base, np.uint64).cumprod())
