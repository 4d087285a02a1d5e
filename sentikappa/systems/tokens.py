"""Texts as lists of numbered tokens."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np
import regex
from numpy.typing import NDArray

from sentikappa.core.corpus import Texts
from sentikappa.core.targets import name_key

IsKnown: TypeAlias = Callable[[str], bool]
"""Whether a fitted model has a token."""

# Scripts written without spaces are read a character at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_EMOJI_GLUE = r"\u200d\ufe0f"
_LETTER = rf"[\w--[{_UNSPACED}{_EMOJI_GLUE}]]"
_TOKEN = regex.compile(
    rf"""(?V1x)
    (?| (http)s?://[!-~]*
      | ( [\#@]?{_LETTER}{{1,40}}(?:'{_LETTER}{{1,10}})?
        | [:;]-?[()]
        | [!?{_UNSPACED}\p{{S}}] ) )
    """
)
_LONG_TEXT = 100_000


def plain(text: str) -> str:
    """In lower case, with straight apostrophes."""
    return text.lower().replace("’", "'")


def words(text: str) -> list[str]:
    """Lower-cased words, hashtags, mentions, emoji, smileys, ! and ?. Any link becomes `http`."""
    if len(text) > _LONG_TEXT:  # A string for each token would take 70 times the text's memory.
        shared: dict[str, str] = {}
        return [shared.setdefault(x[1], x[1]) for x in _TOKEN.finditer(plain(text))]
    found: list[str] = _TOKEN.findall(plain(text))
    return found


def without_shared_target(inputs: Texts) -> Texts:
    """A target that all rows share tells a learner nothing."""
    return replace(inputs, target=()) if inputs.row_targets is None else inputs


class Lists(NamedTuple):
    """Many lists of numbers, end to end: list i is `items[starts[i]:starts[i + 1]]`."""

    starts: NDArray[np.int64]
    items: NDArray[np.uint32]


class Numbered(NamedTuple):
    tokens: list[str]
    """The distinct ones, in order of appearance."""
    lists: Lists
    """Each document as positions among them."""


def number_tokens(documents: Iterable[list[str]]) -> Numbered:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    starts, items = array("q", [0]), array("I")
    for tokens in documents:
        items.extend(map(numbers.__getitem__, tokens))
        starts.append(len(items))
    lists = Lists(np.frombuffer(starts, np.int64), np.frombuffer(items, np.uint32))
    return Numbered(list(numbers), lists)


def number_words(texts: Sequence[str], read: Callable[[str], list[str]] = words) -> Numbered:
    """Of what `read` finds in each text. It must heed neither case nor anything beyond a space:
    what stands between spaces is read once, however often it comes."""
    if len(texts) == 1:
        return number_tokens(map(read, texts))
    pieces, by_text = number_tokens(text.lower().split() for text in texts)
    distinct, by_piece = number_tokens(map(read, pieces))
    places = by_piece.starts[by_text.items]
    edges = np.concatenate([[0], np.diff(by_piece.starts)[by_text.items].cumsum()])
    places = (places - edges[:-1]).repeat(np.diff(edges))
    places += np.arange(len(places))
    return Numbered(distinct, Lists(edges[by_text.starts], by_piece.items[places]))


def number_targets(inputs: Texts, is_known: IsKnown | None = None) -> Numbered:
    """For each row, one token for its target, or none. A space keeps it apart from every word.

    A fitted model gives `is_known`: those of version 0.2 learnt a target as it was spelt.
    """
    if inputs.row_targets is None and not inputs.target:
        return Numbered([], Lists(np.zeros(len(inputs) + 1, np.int64), np.empty(0, np.uint32)))

    @cache
    def token(name: str) -> str:
        key = name_key(name)
        tokens = [f"target: {x}" for x in (name.lower(), key, f"@{key}")]
        return next((x for x in tokens if is_known and is_known(x)), tokens[1])

    return number_tokens([token(names[0])] if names else [] for _, names in inputs.questions())
