"""Which texts are copies of each other, and so must stay on one side of a split.

Texts are copies if they have the same words once case, spacing, punctuation, links, mentions and a
leading `RT` are set aside. They are near copies if they share most of their pairs of words, or if
one is the other cut short. MinHash (Broder 1997) proposes such texts, and their exact Jaccard index
decides. All of it is done on arrays of hashes: a Python object for each word would take several
times as long as an import.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sentikappa.core.arrays import Mask, Rows

Hashes: TypeAlias = NDArray[np.uint64]
ShortHashes: TypeAlias = NDArray[np.uint32]

JACCARD = 0.6
LONG_JACCARD, LONG_PAIRS = 0.4, 6
"""With so many pairs of words in common, a smaller share of them is no chance either."""

NO_LETTER = -1

_BANDS = 16
"""Of two minimum hashes each. Texts share one 999 times in 1,000 at .6, and 94 in 100 at .4."""
_LEAST_EQUAL_MINIMA = 8
_OPENINGS = (4, 7)
_FACTORS = (np.random.SeedSequence(0).generate_state(2 * _BANDS) | 1).astype(np.uint32)
_BASE = 0x9E3779B97F4A7C15
_CHARACTERS_AT_ONCE = 100_000
_PAIRS_AT_ONCE = 2_000_000
_LONGEST_CHAIN, _LONGEST_CHAIN_SHARE = 50, 0.02
_FEWEST_GROUPS, _FEWEST_LETTERS, _LETTER_PAIRS = 20, 5, 30
"""Fewer groups than these cannot be split well. Texts as long as letters are worth the attempt."""
_SAMPLE_TEXTS, _EDGE = 1_000, 400
_STOCK_TEXTS, _STOCK_SHARE, _STOCK_RUN = 20, 0.02, 4
_OWN_PAIRS, _OWN_SHARE = 6, 1 / 6
"""Beside a stock phrase, a passage with less than either makes no text of its own."""
_UNIVERSAL_SHARE = 0.8

_END = "\x1e"  # White space to a pattern, so that no link runs on into the next text.
# One pattern each: a literal start is found many times faster than alternatives.
_SET_ASIDE = [re.compile(pattern) for pattern in (r"https?://\S*", r"www\.\S+", r"@\w+")]
_RETWEET = re.compile(rf"{_END}[^\w{_END}]*rt\b")
_CAPITALS = "".join(filter(str.isupper, map(chr, range(0x530))))  # Latin, Greek and Cyrillic.
_SPACE_BEFORE_CAPITAL = re.compile(rf"\s(?=[{_CAPITALS}])")
_CAPITAL_FOLLOWS = "\x1f"  # White space too, which still shows once the case is folded.
_IGNORED, _LETTER, _WORD, _UNSEEN = range(4)
_KINDS = np.full(0x110000, _UNSEEN, np.uint8)


class Copies(NamedTuple):
    groups: Rows
    """For each text, the number of its group, counted in order of appearance."""
    letters: Rows
    """Equal for texts that are near copies while their stock phrase counts. Texts with little of
    one have `NO_LETTER`. Only their labels can tell a form letter from a long footer."""


class _Hashed(NamedTuple):
    keys: Hashes
    """By text, of all its words."""
    pairs: sparse.csr_array
    """By text, its pairs of neighbouring words."""
    minima: ShortHashes
    """By hash function and text."""
    openings: ShortHashes
    """By number of first words, and text."""
    mostly_stock: Mask
    """By text, whether its stock phrases would be enough to make it a near copy."""


class _Grouped(NamedTuple):
    exact: Rows
    near: Rows
    """By text, its group of exact copies, and that of near ones."""
    mostly_stock: Mask
    fewest_groups: int


class _Words(NamedTuple):
    codes: NDArray[np.uint32]
    """All characters of the texts, with their case folded."""
    kept: Rows
    """Those that belong to words. The two kinds of starts are positions among these."""
    text_starts: Rows
    word_starts: Rows


class _Stock(NamedTuple):
    """The pairs of words that many different texts have."""

    pairs: ShortHashes
    """Sorted."""
    universal: Mask
    """Those that nearly every text has."""


_NO_STOCK = _Stock(np.zeros(0, np.uint32), np.zeros(0, np.bool_))


def group_copies(texts: Sequence[str]) -> Rows:
    """For each text, the number of its group, counted in order of appearance."""
    return find_copies(texts).groups


def find_copies(texts: Sequence[str]) -> Copies:
    letters = np.full(len(texts), NO_LETTER, np.intp)
    if not texts:
        return Copies(np.zeros(0, np.intp), letters)
    whole = _grouped(texts, _stock_pairs(texts))
    different_count, fewest_groups = whole.exact.max() + 1, whole.fewest_groups

    def is_filled_in(groups: Rows) -> bool:
        """Such a corpus was filled into a few forms, and what was filled in is all that it says."""
        count = np.count_nonzero(np.bincount(groups))
        return bool(count < fewest_groups and 5 * count < different_count)

    if is_filled_in(whole.near):
        return Copies(in_order_of_appearance(whole.exact), letters)
    groups = in_order_of_appearance(whole.near)
    if len(rows := np.flatnonzero(whole.mostly_stock)):
        with_phrases = _grouped([texts[row] for row in rows.tolist()], _NO_STOCK)
        letters[rows] = with_phrases.near
        fewest_groups = min(fewest_groups, with_phrases.fewest_groups)
        if is_filled_in(np.where(letters == NO_LETTER, groups, len(texts) + letters)):
            letters[rows] = NO_LETTER
    return Copies(groups, letters)


def in_order_of_appearance(groups: Rows) -> Rows:
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[places]


def exact_copy_hashes(texts: Sequence[str]) -> ShortHashes:
    """Equal for texts that have the same words. Saved models hold these, so keep them stable."""
    if not texts:
        return np.zeros(0, np.uint32)
    keys = [_hashed(part, _NO_STOCK).keys for part in _slices_by_length(texts)]
    return _shortened(np.concatenate(keys))


def _grouped(texts: Sequence[str], stock: _Stock) -> _Grouped:
    hashed = _joined(_hashed(part, stock) for part in _slices_by_length(texts))
    _, firsts, exact = np.unique(hashed.keys, return_index=True, return_inverse=True)
    near = _linked_groups(exact[_near_copies(hashed, firsts)], hashed, firsts)
    are_letters = np.median(np.diff(hashed.pairs.indptr)[firsts]) >= _LETTER_PAIRS
    fewest_groups = _FEWEST_LETTERS if are_letters else _FEWEST_GROUPS
    return _Grouped(exact, near[exact], hashed.mostly_stock, fewest_groups)


def _stock_pairs(texts: Sequence[str]) -> _Stock:
    sample = texts[:: 1 + len(texts) // _SAMPLE_TEXTS]
    edges = [f"{x[:_EDGE]} {x[-_EDGE:]}" if len(x) > 2 * _EDGE else x for x in sample]
    hashed = _hashed(edges, _NO_STOCK)
    distinct = np.unique(hashed.keys, return_index=True)[1]
    pairs, counts = np.unique(hashed.pairs[distinct].indices, return_counts=True)
    common = counts >= max(_STOCK_TEXTS, _STOCK_SHARE * len(distinct))
    universal = counts[common] >= _UNIVERSAL_SHARE * len(distinct)
    return _Stock(pairs[common].astype(np.uint32), universal)


def _joined(parts: Iterator[_Hashed]) -> _Hashed:
    keys, pairs, minima, openings, mostly_stock = zip(*parts, strict=True)
    sets = sparse.vstack(pairs, format="csr")
    return _Hashed(
        np.hstack(keys), sets, np.hstack(minima), np.hstack(openings), np.hstack(mostly_stock)
    )


def _slices_by_length(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    ends = (np.fromiter(map(len, texts), np.int64, len(texts)) + 1).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1
    return (texts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(texts)]))


def _words(texts: Sequence[str]) -> _Words:
    joined = _END.join(["", *texts, ""]).casefold()
    if joined.count(_END) > len(texts) + 1:
        return _words([text.replace(_END, " ") for text in texts])
    for pattern in _SET_ASIDE:
        joined = pattern.sub(" ", joined)
    joined = _RETWEET.sub(_END, joined)
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds(codes)
    kept = np.flatnonzero(kinds)
    text_starts = kept.searchsorted(np.flatnonzero(codes == ord(_END)))
    continues = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER)
    word_starts = np.append(np.flatnonzero(~continues[kept - 1]), len(kept))
    return _Words(codes, kept, text_starts, word_starts)


def _hashed(texts: Sequence[str], stock: _Stock) -> _Hashed:
    codes, kept, text_starts, word_starts = _words(texts)
    sums = np.cumsum(np.append(np.uint64(0), codes[kept] * _powers(_BASE, len(kept))))
    inverses = _powers(pow(_BASE, -1, 2**64), len(kept) + 1)

    def between(starts: Rows, ends: Rows) -> Hashes:
        return np.asarray((sums[ends] - sums[starts]) * inverses[starts])

    keys = between(text_starts[:-1], text_starts[1:])
    bounds = word_starts.searchsorted(text_starts)
    word_counts = np.diff(bounds)
    wordless = np.flatnonzero(word_counts == 0)
    keys[wordless] = [_wordless_key(texts[row]) for row in wordless.tolist()]
    ends = (word_starts[np.minimum(bounds[:-1] + words, bounds[1:])] for words in _OPENINGS)
    openings = np.stack([_shortened(between(text_starts[:-1], end)) for end in ends])
    owners = np.repeat(np.arange(len(texts)), word_counts)
    first_words = np.flatnonzero(owners[:-1] == owners[1:])
    hashes = _shortened(between(word_starts[first_words], word_starts[first_words + 2]))
    owners = owners[first_words]
    in_phrase, set_aside = _boilerplate(texts, hashes, owners, stock)
    own = ~set_aside
    counts = np.bincount(owners[own], minlength=len(texts))
    phrase_counts = np.bincount(owners[in_phrase], minlength=len(texts))
    mostly_stock = phrase_counts >= np.maximum(LONG_PAIRS, LONG_JACCARD * (word_counts - 1))
    return _Hashed(keys, *_sets(hashes[own], counts), openings, mostly_stock)


def _boilerplate(
    texts: Sequence[str], pairs: ShortHashes, owners: Rows, stock: _Stock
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
    own[np.isin(owners, doubtful)] &= ~_pairs_of_names([texts[row] for row in doubtful.tolist()])
    passages = np.cumsum(np.diff(2 * owners + phrase, prepend=-1) != 0)
    needed = np.maximum(_OWN_PAIRS, _OWN_SHARE * np.bincount(owners, ~universal))
    says_more = np.bincount(owners, np.bincount(passages, own)[passages] >= needed[owners]) > 0
    return phrase, np.asarray(universal | phrase & says_more[owners])


def _pairs_of_names(texts: Sequence[str]) -> Mask:
    """For each pair of neighbouring words, whether both start with a capital or a digit."""
    marked = [_SPACE_BEFORE_CAPITAL.sub(_CAPITAL_FOLLOWS, text) for text in texts]
    codes, kept, text_starts, word_starts = _words(marked)
    firsts = kept[word_starts[:-1]]
    is_digit = (codes[firsts] >= ord("0")) & (codes[firsts] <= ord("9"))
    is_name = is_digit | (codes[firsts - 1] == ord(_CAPITAL_FOLLOWS))
    in_one_text = ~np.isin(word_starts[1:-1], text_starts)
    return np.asarray((is_name[:-1] & is_name[1:])[in_one_text])


def _wordless_key(text: str) -> int:
    """Its signs and mentions are all that such a text has: ":)" is no copy of ":("."""
    return zlib.crc32("".join(_SET_ASIDE[0].sub("", text).split()).encode(errors="replace"))


def _shortened(hashes: Hashes) -> ShortHashes:
    mixed = (hashes ^ hashes >> np.uint64(32)) * np.uint64(_BASE)
    return (mixed >> np.uint64(33)).astype(np.uint32)


def _sets(hashes: ShortHashes, counts: Rows) -> tuple[sparse.csr_array, ShortHashes]:
    starts = np.append(0, counts.cumsum()).astype(np.int32)
    minima = np.zeros((len(_FACTORS), len(counts)), np.uint32)
    filled = np.flatnonzero(counts)
    for line, factor in zip(minima, _FACTORS, strict=True):
        line[filled] = np.minimum.reduceat(hashes * factor, starts[filled])
    cells = np.ones(len(hashes), np.bool_), hashes.clip(max=2**31 - 2).view(np.int32), starts
    sets = sparse.csr_array(cells, shape=(len(counts), 2**31 - 1))
    sets.sum_duplicates()
    return sets, minima


def _powers(base: int, count: int) -> Hashes:
    return np.asarray(np.full(count, base, np.uint64).cumprod())


def _kinds(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    kinds = _KINDS.take(codes)
    if unseen := list(set(codes[kinds == _UNSEEN].tolist())):
        _KINDS[unseen] = [_kind(chr(code)) for code in unseen]
        return _KINDS.take(codes)
    return kinds


def _kind(character: str) -> int:
    """An emoji is a word, and so is a character of a script that has no spaces."""
    category = unicodedata.category(character)
    unspaced = unicodedata.name(character, "").startswith(("CJK", "HIRAGANA", "KATAKANA", "THAI"))
    if category == "So" or (unspaced and category == "Lo"):
        return _WORD
    return _LETTER if category[0] in "LMN" and character != "\ufe0f" else _IGNORED


def _near_copies(hashed: _Hashed, rows: Rows) -> Rows:
    """Links between these rows, as two lines."""
    sizes, minima = np.diff(hashed.pairs.indptr), hashed.minima
    rows = np.sort(rows[sizes[rows] > 0])
    bands = ((minima[x], minima[x + 1], minima[x - 1]) for x in range(0, len(minima), 2))
    alike = _neighbours(rows, bands)
    equal = sum((line[alike[0]] == line[alike[1]]).view(np.uint8) for line in minima)
    alike = alike[:, equal >= _LEAST_EQUAL_MINIMA]
    shared = _shared_pairs(hashed.pairs, alike)
    least = np.where(shared >= LONG_PAIRS, LONG_JACCARD, JACCARD)
    near = shared >= least * (sizes[alike].sum(0) - shared) - 1e-9

    short, long = hashed.openings
    begun_alike = _neighbours(rows[sizes[rows] >= _OPENINGS[0]], [(short, short, long)])
    # The last word may have been cut through, but in a short text it may make all the difference.
    shorter = sizes[begun_alike].min(0)
    cut = _shared_pairs(hashed.pairs, begun_alike) >= shorter - (shorter > _OPENINGS[0])
    return np.hstack([alike[:, near], begun_alike[:, cut]])


def _neighbours(rows: Rows, bands: Iterable[tuple[ShortHashes, ShortHashes, ShortHashes]]) -> Rows:
    """Links between rows that agree on a band's first two hashes. Sorted by the third, each meets
    only the next, so that a thousand copies cost a thousand comparisons, not a million."""
    links, row_mask = [], 2 ** int(rows.max(initial=0)).bit_length() - 1
    for a, b, c in bands:
        # With the row in the key's last bits, a plain sort does the work of a slower argsort.
        bucket, rest = a[rows] * _FACTORS[0] ^ b[rows], c[rows] & ~np.uint32(row_mask)
        keys = np.sort(bucket.astype(np.int64) << 32 | rest | rows)
        same = np.flatnonzero(np.diff(keys >> 32) == 0)
        links.append((keys[same] & row_mask) << 32 | keys[same + 1] & row_mask)
    ordered = np.sort(np.concatenate(links))
    return np.stack(np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], 2**32))


def _shared_pairs(pairs: sparse.csr_array, links: Rows) -> Rows:
    work = np.diff(pairs.indptr)[links].sum(0).cumsum()
    parts = np.split(links, np.flatnonzero(np.diff(work // _PAIRS_AT_ONCE)) + 1, axis=1)
    return np.concatenate([np.diff(pairs[a].multiply(pairs[b]).indptr) for a, b in parts])


def _linked_groups(links: Rows, hashed: _Hashed, rows: Rows) -> Rows:
    """A group for each of these rows, where `links` holds places among them.

    Linked texts are one group. But a long chain joins texts with nothing in common, so a large
    group keeps only the texts that are like its most typical one, and the rest form others.
    """
    count = len(rows)
    if not links.size:
        return np.arange(count)
    from scipy.sparse.csgraph import connected_components  # Slow to import.

    graph = sparse.csr_array((np.ones(links.shape[1], np.bool_), tuple(links)), (count, count))
    graph = graph + graph.T
    groups: Rows = connected_components(graph, directed=False)[1].astype(np.intp)
    loose = np.bincount(groups)[groups] > max(_LONGEST_CHAIN, _LONGEST_CHAIN_SHARE * count)
    members = np.flatnonzero(loose)
    for centre in members[_most_typical_first(hashed.minima[:, rows[members]])].tolist():
        reached = np.array([centre] if loose[centre] else [], np.intp)
        while len(reached):
            groups[reached], loose[reached] = count + centre, False
            linked = _cells(graph, reached)
            linked = np.unique(linked[loose[linked]])
            reached = linked[_mostly_shared(hashed.pairs, rows[centre], rows[linked])]
    return groups


def _most_typical_first(minima: ShortHashes) -> Rows:
    """Orders texts by how many of the others have their minimum hashes."""
    matches = np.zeros(minima.shape[1], np.intp)
    for line in minima:
        _, places, counts = np.unique(line, return_inverse=True, return_counts=True)
        matches += counts[places]
    return np.argsort(-matches, kind="stable")


def _mostly_shared(pairs: sparse.csr_array, row: int, others: Rows) -> Mask:
    """For each of `others`, whether it and `row` share half of the shorter one's pairs."""
    own = pairs.indices[pairs.indptr[row] : pairs.indptr[row + 1]]
    theirs, sizes = _cells(pairs, others), pairs.indptr[others + 1] - pairs.indptr[others]
    found = own.take(own.searchsorted(theirs), mode="clip") == theirs
    shared = np.bincount(np.repeat(np.arange(len(others)), sizes), found, len(others))
    return np.asarray(2 * shared >= np.minimum(sizes, len(own)))


def _cells(matrix: sparse.csr_array, rows: Rows) -> Rows:
    """`matrix[rows].indices`, without the cost of making a matrix for a few rows."""
    starts, sizes = matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows]
    places = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
    return np.asarray(matrix.indices[places])
