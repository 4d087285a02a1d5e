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


@lru_cache(maxsize=4096)
def _mention(name: str) -> re.Pattern[str]:
    """The name as whole words in any case: "trump" is not in "trumpet"."""
    before = f"(?<!{_WORD_PART})" if re.match(_WORD_PART, name[0]) else ""
    after = f"(?!{_WORD_PART})" if re.match(_WORD_PART, name[-1]) else ""
    words = r"\s+".join(map(re.escape, name.split()))
    return re.compile(f"{before}@?((?i:{words})){after}")
