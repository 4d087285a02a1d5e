"""Where a text names its target."""

import re
from collections.abc import Sequence
from functools import lru_cache

# Thai, Chinese, Korean and their neighbours put no space between a name and what follows it.
_WORD_PART = r"[^\W\u0e00-\u1dff\u2e80-\uffff]"


def find_mentions(text: str, aliases: Sequence[str]) -> tuple[str, list[str]]:
    """The text with the `@` dropped from the aliases, and those as the text spells them."""
    spellings: list[str] = []
    for alias in aliases:
        if name := alias.strip().removeprefix("@").strip():
            mention = _mention(name)
            spellings += mention.findall(text)
            text = mention.sub(r"\1", text)
    return text, list(dict.fromkeys(spellings))


def mention_spans(text: str, aliases: Sequence[str]) -> list[tuple[int, int]]:
    """Where each mention starts and ends, in order. Mentions that overlap are one."""
    names = filter(None, (alias.strip().removeprefix("@").strip() for alias in aliases))
    spans: list[tuple[int, int]] = []
    for start, end in sorted(x.span() for name in names for x in _mention(name).finditer(text)):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


@lru_cache(maxsize=4096)
def _mention(name: str) -> re.Pattern[str]:
    """The name as whole words in any case: "trump" is not in "trumpet"."""
    before = f"(?<!{_WORD_PART})" if re.match(_WORD_PART, name[0]) else ""
    after = f"(?!{_WORD_PART})" if re.match(_WORD_PART, name[-1]) else ""
    words = r"\s+".join(map(re.escape, name.split()))
    return re.compile(f"{before}@?((?i:{words})){after}")
