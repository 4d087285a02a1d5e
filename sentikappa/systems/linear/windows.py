"""The words around each mention of a row's target, and how much they matter in a corpus."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.word_lists import mention_spans
from sentikappa.systems.tokens import Lists, words

_CLAUSE_END = re.compile(r"[,.;:!?()\n，。；：！？（）]|\s[-–—]+\s")
_CHARACTERS_A_WORD = 20
"""Enough for all but a run of very long words. It bounds the work for each mention."""


class Rivals(NamedTuple):
    """Which words name targets. Both have a row for each text and a column for each word."""

    names: sparse.csr_array
    """The longest word of each mention of the row's target."""
    others: sparse.csr_array
    """The text's words that are in no such mention."""

    def share(self, rows: Rows) -> float:
        """Of these rows, the share whose text also names the target of another of them.

        Where it is near 0, a whole text is about its target, and to stress the words beside a
        mention only adds noise.
        """
        is_name = self.names[rows].sum(axis=0) > 0
        return float(np.mean(self.others[rows] @ is_name.astype(np.int64) > 0))


def find_rivals(inputs: Texts, vocabulary: Sequence[str], by_text: Lists) -> Rivals:
    """`by_text` holds each text's different words, as places in `vocabulary`."""
    places = {word: place for place, word in enumerate(vocabulary)}
    names, mentioned = [], []
    for row, (text, aliases) in enumerate(inputs.questions()):
        for start, end in mention_spans(text, aliases):
            start -= text[start - 1 : start] in ("@", "#")
            if known := [word for word in words(text[start:end]) if word in places]:
                names.append((row, places[max(known, key=len)]))
                mentioned += [(row, places[word]) for word in known]
    shape = len(inputs), len(vocabulary)

    def matrix(cells: list[tuple[int, int]]) -> sparse.csr_array:
        where = tuple(np.array(cells, np.intp).reshape(-1, 2).T)
        return sparse.csr_array((np.ones(len(cells), np.bool_), where), shape)

    held = np.ones(len(by_text.items), np.bool_), by_text.items, by_text.starts
    return Rivals(matrix(names), sparse.csr_array(held, shape, copy=True) > matrix(mentioned))


def window_terms(inputs: Texts, size: int) -> Iterator[list[str]]:
    """By row, so many words on each side. The nearer half also come marked as left or right."""
    for sides in _sides(inputs, size):
        terms = []
        for before, after in sides:
            left, right = words(before)[::-1][:size], words(after)[:size]
            terms += left + right
            terms += [f"left: {word}" for word in left[: size // 2]]
            terms += [f"right: {word}" for word in right[: size // 2]]
        yield terms


def clause_terms(inputs: Texts, size: int) -> Iterator[list[str]]:
    """By row, the words up to the next punctuation, and at most so many on each side."""
    for sides in _sides(inputs, size):
        terms = []
        for before, after in sides:
            terms += words(_CLAUSE_END.split(before)[-1])[::-1][:size]
            terms += words(_CLAUSE_END.split(after, maxsplit=1)[0])[:size]
        yield terms


def _sides(inputs: Texts, size: int) -> Iterator[list[tuple[str, str]]]:
    """By row, the text before and after each mention."""
    reach = size * _CHARACTERS_A_WORD
    for text, aliases in inputs.questions():
        spans = mention_spans(text, aliases)
        yield [
            (text[max(start - reach, 0) : start], text[end : end + reach]) for start, end in spans
        ]
