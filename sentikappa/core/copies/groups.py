"""The groups of copies that the texts alone give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.copies.chains import linked_groups
from sentikappa.core.copies.hashes import hash_texts, stock_pairs
from sentikappa.core.copies.near_copies import LONG_JACCARD, LONG_PAIRS, near_copies
from sentikappa.core.copies.stock_phrases import NO_STOCK, Stock

NO_LETTER = -1
_FEWEST_GROUPS, _FEWEST_LETTERS, _LETTER_PAIRS = 20, 5, 30
"""Fewer groups than these cannot be split well. Texts as long as letters are worth the attempt."""


class Copies(NamedTuple):
    groups: Rows
    """For each text, the number of its group, counted in order of appearance."""
    letters: Rows
    """Equal for texts that are near copies while their stock phrase counts. Texts with little of
    one have `NO_LETTER`. Only their labels can tell a form letter from a long footer."""


class _Grouped(NamedTuple):
    exact: Rows
    near: Rows
    """By text, its group of exact copies, and that of near ones."""
    mostly_stock: Mask
    """By text, whether its stock phrases would be enough to make it a near copy."""
    fewest_groups: int


def group_copies(texts: Sequence[str]) -> Rows:
    """For each text, the number of its group, counted in order of appearance."""
    return find_copies(texts).groups


def find_copies(texts: Sequence[str]) -> Copies:
    letters = np.full(len(texts), NO_LETTER, np.intp)
    if not texts:
        return Copies(np.zeros(0, np.intp), letters)
    whole = _grouped(texts, stock_pairs(texts))
    different_count, fewest_groups = whole.exact.max() + 1, whole.fewest_groups

    def is_filled_in(groups: Rows) -> bool:
        """Such a corpus was filled into a few forms, and what was filled in is all that it says."""
        count = np.count_nonzero(np.bincount(groups))
        return bool(count < fewest_groups and 5 * count < different_count)

    if is_filled_in(whole.near):
        return Copies(in_order_of_appearance(whole.exact), letters)
    groups = in_order_of_appearance(whole.near)
    if len(rows := np.flatnonzero(whole.mostly_stock)):
        with_phrases = _grouped([texts[row] for row in rows.tolist()], NO_STOCK)
        letters[rows] = with_phrases.near
        fewest_groups = min(fewest_groups, with_phrases.fewest_groups)
        if is_filled_in(np.where(letters == NO_LETTER, groups, len(texts) + letters)):
            letters[rows] = NO_LETTER
    return Copies(groups, letters)


def in_order_of_appearance(groups: Rows) -> Rows:
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[places]


def _grouped(texts: Sequence[str], stock: Stock) -> _Grouped:
    hashed = hash_texts(texts, stock)
    _, firsts, exact = np.unique(hashed.keys, return_index=True, return_inverse=True)
    near = linked_groups(exact[near_copies(hashed, firsts)], hashed, firsts)
    are_letters = np.median(np.diff(hashed.pairs.indptr)[firsts]) >= _LETTER_PAIRS
    fewest_groups = _FEWEST_LETTERS if are_letters else _FEWEST_GROUPS
    mostly_stock = hashed.phrase_counts >= np.maximum(LONG_PAIRS, LONG_JACCARD * hashed.pair_counts)
    return _Grouped(exact, near[exact], mostly_stock, fewest_groups)
