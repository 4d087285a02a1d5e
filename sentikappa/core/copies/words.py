"""The words of many texts, as positions in one array of their characters."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Mask, Rows

_END = "\x1e"  # White space to a pattern, so that no link runs on into the next text.
# One pattern each: a literal start is found many times faster than alternatives.
_SET_ASIDE = [re.compile(pattern) for pattern in (r"https?://\S*", r"www\.\S+", r"@\w+")]
_RETWEET = re.compile(rf"{_END}[^\w{_END}]*rt\b")
_CAPITALS = "".join(filter(str.isupper, map(chr, range(0x530))))  # Latin, Greek and Cyrillic.
_SPACE_BEFORE_CAPITAL = re.compile(rf"\s(?=[{_CAPITALS}])")
_CAPITAL_FOLLOWS = "\x1f"  # White space too, which still shows once the case is folded.
_IGNORED, _LETTER, _WORD, _UNSEEN = range(4)
_KINDS = np.full(0x110000, _UNSEEN, np.uint8)


class Words(NamedTuple):
    codes: NDArray[np.uint32]
    """All characters of the texts, with their case folded."""
    kept: Rows
    """Those that belong to words. The two kinds of starts are positions among these."""
    text_starts: Rows
    word_starts: Rows


def find_words(texts: Sequence[str]) -> Words:
    joined = _END.join(["", *texts, ""]).casefold()
    if joined.count(_END) > len(texts) + 1:
        return find_words([text.replace(_END, " ") for text in texts])
    for pattern in _SET_ASIDE:
        joined = pattern.sub(" ", joined)
    joined = _RETWEET.sub(_END, joined)
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds(codes)
    kept = np.flatnonzero(kinds)
    text_starts = kept.searchsorted(np.flatnonzero(codes == ord(_END)))
    continues = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER)
    word_starts = np.append(np.flatnonzero(~continues[kept - 1]), len(kept))
    return Words(codes, kept, text_starts, word_starts)


def pairs_of_names(texts: Sequence[str]) -> Mask:
    """For each pair of neighbouring words, whether both start with a capital or a digit."""
    marked = [_SPACE_BEFORE_CAPITAL.sub(_CAPITAL_FOLLOWS, text) for text in texts]
    codes, kept, text_starts, word_starts = find_words(marked)
    firsts = kept[word_starts[:-1]]
    is_digit = (codes[firsts] >= ord("0")) & (codes[firsts] <= ord("9"))
    is_name = is_digit | (codes[firsts - 1] == ord(_CAPITAL_FOLLOWS))
    in_one_text = ~np.isin(word_starts[1:-1], text_starts)
    return np.asarray((is_name[:-1] & is_name[1:])[in_one_text])


def wordless_key(text: str) -> int:
    """Its signs and mentions are all that such a text has: ":)" is no copy of ":("."""
    return zlib.crc32("".join(_SET_ASIDE[0].sub("", text).split()).encode(errors="replace"))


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
