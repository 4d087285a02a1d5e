"""Where a text mentions a word, and which names of a word list each of many texts mentions."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from sentikappa.core.arrays import Mask

# Thai, Chinese, Korean and their neighbours put no space between a name and what follows it.
_UNSPACED = r"\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u1950-\u1c7f\u2e80-\uffff"
# Accents, and the vowel signs of Hindi and its neighbours. To `re` they are no part of a word.
_MARKS = "".join(x for x in map(chr, range(0xE00)) if unicodedata.category(x).startswith("M"))
_WORD_PART = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])"
# These take milliseconds to compile, so all words share them: a file can have thousands of targets.
_WORD_START = re.compile(f"(?<!{_WORD_PART})")
_WORD_END = re.compile(f"(?!{_WORD_PART})")
_REST_OF_WORD = re.compile(f"{_WORD_PART}*")
# An accent belongs to the letter before it, so it starts no ending.
_REST_AFTER_LETTER = re.compile(rf"(?![\u0300-\u036f]){_WORD_PART}*")
_ANYWHERE = re.compile("")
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


class WordFinder:
    """Finds a `bare_word` as whole words in any case: "trump" is not in "trumpet".

    A closing `*` allows any ending.
    """

    def __init__(self, word: str) -> None:
        word = _composed(word)
        stem, self._ending = _stem_and_ending(word)
        self._stem = re.compile("".join(map(_character, stem)), re.IGNORECASE)
        self._start = _WORD_START if _is_word_part(word[0]) else _ANYWHERE

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and end of each mention."""
        place = 0
        while stem := self._stem.search(text, place):
            place = stem.start() + 1
            if self._start.match(text, stem.start()) and (
                ending := self._ending.match(text, stem.end())
            ):
                place = ending.end()
                yield stem.start(), place

    def is_in(self, text: str) -> bool:
        return next(self.spans(text), None) is not None

    def without_at_signs(self, text: str) -> str:
        """The text without the `@` before each mention, unless that is within a word."""
        for start, _ in reversed([*self.spans(text)]):
            if text[start - 1 : start] == "@" and self._start.match(text, start - 1):
                text = text[: start - 1] + text[start:]
        return text


@lru_cache(maxsize=4096)
def word_finders(words: tuple[str, ...]) -> list[WordFinder]:
    return [WordFinder(word) for word in map(bare_word, words) if word]


def is_mentioned(text: str, words: tuple[str, ...]) -> bool:
    """Whether the text has any of these words."""
    return any(finder.is_in(text) for finder in word_finders(words))


def mention_spans(text: str, words: Iterable[str]) -> list[tuple[int, int]]:
    """The start and end of each mention of these words, in order. Overlapping ones are joined."""
    finders = word_finders(tuple(words))
    spans: list[tuple[int, int]] = []
    for start, end in sorted(span for finder in finders for span in finder.spans(text)):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


class WordMatcher:
    """Tells which of a word list's names each text mentions, by the rule of `WordFinder`.

    One pass over the texts finds the longest word that may start at each place, with whatever
    letters follow it. The few different strings that it finds are then tried against each name.
    """

    def __init__(self, word_list: Mapping[str, Sequence[str]]) -> None:
        self.names = list(word_list)
        lists = [
            {_folded(_composed(x)) for x in map(bare_word, words) if x}
            for words in word_list.values()
        ]
        self._finders = [[*map(WordFinder, words)] for words in lists]
        words = sorted(set().union(*lists))
        self._searches = []
        if at_word_start := [_stem_and_ending(x) for x in words if _is_word_part(x[0])]:
            # Marks are ruled out last, since that is slow and few places get so far.
            search = rf"[\W{_UNSPACED}](?=({_tree(at_word_start)}{_WORD_PART}*))(?<![{_MARKS}])"
            self._searches.append(re.compile(search))
        if anywhere := [_stem_and_ending(x) for x in words if not _is_word_part(x[0])]:
            self._searches.append(re.compile(f"(?=({_tree(anywhere)}{_WORD_PART}*))"))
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
            for place, finders in enumerate(self._finders)
            if any(finder.is_in(mention) for finder in finders)
        ]


def _is_word_part(character: str) -> bool:
    return _WORD_END.match(character) is None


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


def _stem_and_ending(word: str) -> tuple[str, re.Pattern[str]]:
    """The characters to find, and a pattern for what may follow them."""
    if word.endswith("*") and (stem := word[:-1].rstrip()) and not stem.endswith("*"):
        return stem, _REST_AFTER_LETTER if _is_word_part(stem[-1]) else _REST_OF_WORD
    return word, _WORD_END if _is_word_part(word[-1]) else _ANYWHERE


def _folded(text: str) -> str:
    """In lower case, with each character in its place."""
    if text.isascii():
        return text.lower()
    text = text.replace("İ", "i").lower()
    for variant, usual in _CASE_VARIANTS.items():
        text = text.replace(variant, usual)
    return text


def _tree(words: Sequence[tuple[str, re.Pattern[str]]]) -> str:
    """A pattern for the longest of these stems, in which they share their starts.

    A plain list of alternatives would try each word at each place.
    """
    # "é" goes before "e", which would match the start of an "é" that is stored as two characters.
    longer = sorted((word for word in words if word[0]), key=itemgetter(0), reverse=True)
    choices = [
        _character(first) + _tree([(stem[1:], ending) for stem, ending in same_start])
        for first, same_start in groupby(longer, lambda word: word[0][0])
    ]
    if endings := {ending for stem, ending in words if not stem}:
        # This spares most of the tries on longer words, and is quick to compile.
        choices.append("(?![a-z])" if endings == {_WORD_END} else "")
    return choices[0] if len(choices) == 1 else f"(?:{'|'.join(choices)})"
