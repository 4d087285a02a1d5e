"""The words around each mention of a row's target."""

import re
from collections.abc import Iterator

from sentikappa.core.corpus import Texts
from sentikappa.core.word_lists import mention_spans
from sentikappa.systems.tokens import words

_CLAUSE_END = re.compile(r"[,.;:!?()\n，。；：！？（）]|\s[-–—]+\s")
_CHARACTERS_A_WORD = 20
"""Enough for all but a run of very long words. It bounds the work for each mention."""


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
