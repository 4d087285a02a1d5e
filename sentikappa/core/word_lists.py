"""Where a text mentions a word, and which names of a word list each of many texts mentions."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from sentikappa.core.arrays import Mask

# Thai, Chinese, Korean and their neighbours put no space between a name and what follows it.
_UNSPACED = r"\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u1950-\u1c7f\u2e80-\uffff"
# Accents, and the vowel signs of Hindi and its neighbours. To `re` they are no part of a word.
_MARKS = "".join(x for x in map(chr, range(0xE00)) if unicodedata.category(x).startswith("M"))
_WORD_PART = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])"
_NO_ACCENT = r"(?![\u0300-\u036f])"
_LOOSE_CHARACTERS = {" ": r"\s+", "'": "['’]", "’": "['’]", "-": "[-‐‑]", "&": "&(?:amp;)?"}
# Indic letters that are typed as one character or as two, and that NFC leaves as two.
_UNCOMPOSED = {
    parts: letter
    for letter in map(chr, range(0x900, 0xE00))
    if (parts := unicodedata.normalize("NFC", letter)) != letter
}
# Letters that are the same but for case, and that `lower` leaves apart.
_CASE_VARIANTS = {"ı": "i", "ſ": "s", "ς": "σ", "µ": "μ", "’": "'"}
_TEXTS_AT_ONCE = 5_000


def bare_word(word: str) -> str:
    """A word or an alias as it is looked for: with single spaces, and without a leading `@`."""
    return " ".join(word.strip().removeprefix("@").split())


@lru_cache(maxsize=4096)
def word_pattern(word: str) -> re.Pattern[str]:
    """Finds a `bare_word` as whole words in any case: "trump" is not in "trumpet".

    A closing `*` allows any ending. The first group is the mention, without an `@` before it.
    """
    word = _composed(word)
    before = f"(?<!{_WORD_PART})" if _is_word_part(word[0]) else ""
    stem, ending = _stem_and_ending(word)
    return re.compile(f"{before}@?((?i:{''.join(map(_character, stem))}){ending})")


def is_mentioned(text: str, words: tuple[str, ...]) -> bool:
    """Whether the text has any of these words."""
    return any(pattern.search(text) for pattern in _patterns(words))


def mention_spans(text: str, words: Iterable[str]) -> list[tuple[int, int]]:
    """The start and end of each mention of these words, in order. Overlapping ones are joined."""
    patterns = _patterns(tuple(words))
    spans: list[tuple[int, int]] = []
    for start, end in sorted(x.span(1) for pattern in patterns for x in pattern.finditer(text)):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


class WordMatcher:
    """Tells which of a word list's names each text mentions, by the rule of `word_pattern`.

    One pass over the texts finds the longest word that starts at each place. The few different
    strings that it finds are then tried against each name.
    """

    def __init__(self, word_list: Mapping[str, Sequence[str]]) -> None:
        self.names = list(word_list)
        lists = [
            {_folded(_composed(x)) for x in map(bare_word, words) if x}
            for words in word_list.values()
        ]
        self._patterns = [[*map(word_pattern, words)] for words in lists]
        words = sorted(set().union(*lists))
        self._searches = []
        if at_word_start := [_stem_and_ending(x) for x in words if _is_word_part(x[0])]:
            # Marks are ruled out last, since that is slow and few places get so far.
            search = rf"[\W{_UNSPACED}](?=({_tree(at_word_start)}))(?<![{_MARKS}])"
            self._searches.append(re.compile(search))
        if anywhere := [_stem_and_ending(x) for x in words if not _is_word_part(x[0])]:
            self._searches.append(re.compile(f"(?=({_tree(anywhere)}))"))
        self._names_in = lru_cache(maxsize=2**16)(self._try_each_name)

    def mentions(self, texts: Sequence[str]) -> Mask:
        """A row for each text and a column for each name, true where the text mentions it."""
        found = np.zeros((len(texts), len(self.names)), bool)
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            part = texts[first : first + _TEXTS_AT_ONCE]
            joined = _folded("\0".join(["", *part]))
            ends = np.cumsum([len(text) + 1 for text in part])
            pairs = [
                (match.end(), name)
                for search in self._searches
                for match in search.finditer(joined)
                for name in self._names_in(match[1])
            ]
            if pairs:
                starts, names = zip(*pairs, strict=True)
                found[first + np.searchsorted(ends, starts), names] = True
        return found

    def _try_each_name(self, mention: str) -> list[int]:
        return [
            place
            for place, patterns in enumerate(self._patterns)
            if any(pattern.search(mention) for pattern in patterns)
        ]


@lru_cache(maxsize=1024)
def _patterns(words: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [word_pattern(word) for word in map(bare_word, words) if word]


def _is_word_part(character: str) -> bool:
    return re.match(_WORD_PART, character) is not None


def _composed(word: str) -> str:
    """With one character for each letter, accents included."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word)
        for parts, letter in _UNCOMPOSED.items():
            word = word.replace(parts, letter)
    return word


def _character(character: str) -> str:
    """A pattern for all the ways to write it. Some programs store "é" as "e" and an accent."""
    if (parts := unicodedata.normalize("NFD", character)) != character:
        return f"(?:{re.escape(character)}|{re.escape(parts)})"
    return _LOOSE_CHARACTERS.get(character) or re.escape(character)


def _stem_and_ending(word: str) -> tuple[str, str]:
    """The characters to find, and a pattern for what may follow them."""
    if word.endswith("*") and (stem := word[:-1].rstrip()) and not stem.endswith("*"):
        # An accent belongs to the letter before it, so it starts no ending.
        return stem, f"{_NO_ACCENT if _is_word_part(stem[-1]) else ''}{_WORD_PART}*"
    return word, f"(?!{_WORD_PART})" if _is_word_part(word[-1]) else ""


def _folded(text: str) -> str:
    """In lower case, with each character in its place."""
    if text.isascii():
        return text.lower()
    text = text.replace("İ", "i").lower()
    for variant, usual in _CASE_VARIANTS.items():
        text = text.replace(variant, usual)
    return text


def _tree(words: Sequence[tuple[str, str]]) -> str:
    """A pattern for the longest of these stems and endings, in which they share their starts.

    A plain list of alternatives would try each word at each place.
    """
    longer = sorted(word for word in words if word[0])
    choices = [
        _character(first) + _tree([(stem[1:], ending) for stem, ending in same_start])
        for first, same_start in groupby(longer, lambda word: word[0][0])
    ]
    # An open ending reaches further than a closed one.
    endings = {ending for stem, ending in words if not stem}
    choices += sorted(endings, key=lambda ending: not ending.endswith("*"))
    return choices[0] if len(choices) == 1 else f"(?:{'|'.join(choices)})"
