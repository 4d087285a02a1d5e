"""Twitter's elements: hashtags, mentions and links."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from itertools import repeat

import numpy as np

from sentikappa.core.arrays import Floats
from sentikappa.core.config import Element
from sentikappa.core.corpus import Texts
from sentikappa.core.word_lists import is_mentioned

MARKS: dict[Element, str] = {"hashtags": "#", "mentions": "@", "urls": "http"}
"""A token is an element if it contains the mark."""
ELEMENT_NAMES: dict[str, str] = {"hashtags": "hashtags", "mentions": "mentions", "urls": "links"}

_HANDLE = re.compile(r"@(\w+)")


def strip_elements(inputs: Texts, elements: Collection[Element]) -> Texts:
    """The texts without those elements. A mention of the target stays, without its `@`."""
    if not elements:
        return inputs
    marks = [MARKS[element] for element in elements]
    marked = np.flatnonzero([*map(_marked, inputs.texts, repeat(marks))])
    texts = list(inputs.texts)
    for row, question in zip(marked.tolist(), inputs.take(marked).questions(), strict=True):
        texts[row] = _strip(*question, marks)
    return replace(inputs, texts=texts, stripped=inputs.stripped.union(elements))


def count_elements(texts: Sequence[str], elements: Collection[Element]) -> Floats:
    """By text, the tokens that are one of these elements."""
    marks = [MARKS[element] for element in elements]
    find = _tokens_with(*marks).findall
    return np.array([_marked(text, marks) and len(find(text)) for text in texts], np.float64)


def _marked(text: str, marks: list[str]) -> bool:
    return any(map(text.lower().__contains__, marks))


def _strip(text: str, aliases: tuple[str, ...], marks: list[str]) -> str:
    if "@" in marks:
        text = _HANDLE.sub(lambda found: found[1 if is_mentioned(found[1], aliases) else 0], text)
    return _tokens_with(*marks).sub("", text).strip()


@cache
def _tokens_with(*marks: str) -> re.Pattern[str]:
    """With the spaces after them."""
    return re.compile(rf"(?<!\S)\S*?(?ai:{'|'.join(marks)})\S*\s*")
