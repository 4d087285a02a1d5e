"""Which texts share a run of five words."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Mask
from sentikappa.core.splits import Splits
from sentikappa.systems.tokens import Lists, number_tokens

_RUN = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def fresh_and_familiar(texts: Sequence[str], splits: Splits) -> tuple[Mask, Mask]:
    """By split, the test rows that share no five-word run with a training row, and those that do.

    A shorter text is on neither side: it has no such run, yet it may be part of a training text.
    """
    lists = _words(texts)
    holders = _holders(lists)
    sharing = np.stack([holders @ (holders.T @ train) for train in splits.train])
    return splits.test & ~sharing & (np.diff(lists.starts) >= _RUN), splits.test & sharing


def near_copies(texts: Sequence[str]) -> Mask:
    """The texts that have half or more of their five-word runs from earlier texts."""
    lists = _words(texts)
    holders = _holders(lists).tocoo()
    first = np.full(holders.shape[1], len(texts))
    np.minimum.at(first, holders.col, holders.row)
    borrowed = np.bincount(holders.row[holders.row > first[holders.col]], minlength=len(texts))
    copies: Mask = 2 * borrowed >= np.maximum(np.diff(lists.starts) - _RUN + 1, 1)
    return copies


def _words(texts: Sequence[str]) -> Lists:
    return number_tokens(text.lower().split() for text in texts)[1]


def _holders(texts: Lists) -> sparse.csr_array:
    """Rows by phrases, for the phrases that occur more than once."""
    starts, words = texts
    owners = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
    count = max(len(words) - _RUN + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(_RUN):
        hashes += words[offset : offset + count]
        hashes *= _MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
    inside = owners[:count] == owners[_RUN - 1 :]
    hashes, owners = hashes[inside], owners[:count][inside]
    order = hashes.argsort()
    repeats = np.zeros(len(order) + 1, np.bool_)
    repeats[1:-1] = np.diff(hashes[order]) == 0
    shared = repeats[:-1] | repeats[1:]
    phrases = np.cumsum(~repeats[:-1][shared])
    return sparse.csr_array(
        (np.ones(len(phrases), np.bool_), (owners[order[shared]], phrases)),
        shape=(len(starts) - 1, phrases.max(initial=0) + 1),
    )
