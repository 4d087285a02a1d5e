"""Phrases that many different texts have, such as a footer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Mask, Rows, ShortHashes
from sentikappa.core.copies.words import pairs_of_names

_STOCK_RUN = 4
"""So many common pairs in a row make a phrase."""
_OWN_PAIRS, _OWN_SHARE = 6, 1 / 6
"""Beside a stock phrase, a passage with less than either makes no text of its own."""


class Stock(NamedTuple):
    """The pairs of words that many different texts have."""

    pairs: ShortHashes
    """Sorted."""
    universal: Mask
    """Those that nearly every text has."""


NO_STOCK = Stock(np.zeros(0, np.uint32), np.zeros(0, np.bool_))


def find_stock_phrases(
    texts: Sequence[str], pairs: ShortHashes, owners: Rows, stock: Stock
) -> tuple[Mask, Mask]:
    """Which pairs are in a stock phrase, and which of those to set aside.

    A footer or a preamble makes no two texts alike. But a text with no passage of its own is a
    variant of that phrase, such as a retweet with a word added or a form letter with a few changed,
    and keeps it. Names and numbers, as in a signature, make no passage. A phrase that nearly all
    texts have never counts.
    """
    if len(stock.pairs) < _STOCK_RUN or not len(pairs):
        return np.zeros(len(pairs), np.bool_), np.zeros(len(pairs), np.bool_)
    places = stock.pairs.searchsorted(pairs).clip(max=len(stock.pairs) - 1)
    common = stock.pairs[places] == pairs
    runs = np.cumsum(np.diff(2 * owners + common, prepend=-1) != 0)
    phrase: Mask = common & (np.bincount(runs)[runs] >= _STOCK_RUN)
    universal = phrase & stock.universal[places]
    doubtful = np.unique(owners[phrase & ~universal])
    if not len(doubtful):
        return phrase, np.asarray(universal)
    own = ~common
    own[np.isin(owners, doubtful)] &= ~pairs_of_names([texts[row] for row in doubtful.tolist()])
    passages = np.cumsum(np.diff(2 * owners + phrase, prepend=-1) != 0)
    needed = np.maximum(_OWN_PAIRS, _OWN_SHARE * np.bincount(owners, ~universal))
    says_more = np.bincount(owners, np.bincount(passages, own)[passages] >= needed[owners]) > 0
    return phrase, np.asarray(universal | phrase & says_more[owners])
