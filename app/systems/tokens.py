"""Texts as lists of numbered tokens."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from app.core.corpus import Texts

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


def words(text: str) -> list[str]:
    """Lower-cased words, hashtags, mentions, emoji, smileys, ! and ?. Any link becomes `http`."""
    found: list[str] = _TOKEN.findall(text.lower().replace("’", "'"))
    return found


def target_tokens(inputs: Texts) -> list[list[str]]:
    """For each row, one token for its target, or none. A space keeps it apart from every word."""
    return [
        [f"target: {aliases[0].lower()}"] if aliases else [] for _, aliases in inputs.questions()
    ]


def without_shared_target(inputs: Texts) -> Texts:
    """A target that all rows share tells a learner nothing."""
    return replace(inputs, target=()) if inputs.row_targets is None else inputs


class Lists(NamedTuple):
    """Many lists of numbers, end to end: list i is `items[starts[i]:starts[i + 1]]`."""

    starts: NDArray[np.int64]
    items: NDArray[np.uint32]


def number_tokens(documents: Iterable[list[str]]) -> tuple[list[str], Lists]:
    """The distinct tokens in order of appearance, and each document as positions among them."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    starts, items = array("q", [0]), array("I")
    for tokens in documents:
        items.extend(map(numbers.__getitem__, tokens))
        starts.append(len(items))
    return list(numbers), Lists(np.frombuffer(starts, np.int64), np.frombuffer(items, np.uint32))


def number_words(texts: Iterable[str]) -> tuple[list[str], Lists]:
    """`number_tokens` of each text's `words`. No word holds a space, so whatever stands between
    spaces is read once, however often it comes."""
    pieces, by_text = number_tokens(text.lower().split() for text in texts)
    distinct, by_piece = number_tokens(map(words, pieces))
    firsts = by_piece.starts[by_text.items]
    sizes = by_piece.starts[by_text.items + 1] - firsts
    ends = sizes.cumsum()
    places = (firsts + sizes - ends).repeat(sizes)
    places += np.arange(len(places))
    return distinct, Lists(np.concatenate([[0], ends])[by_text.starts], by_piece.items[places])
