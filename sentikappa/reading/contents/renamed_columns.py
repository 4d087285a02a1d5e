"""When a later file's header is another name for a column of an earlier file."""

import re

from sentikappa.core.values import value_key
from sentikappa.reading.tables import names

_NUMBER_AT_THE_END = re.compile(r"(?:[\s_-]+(?:no|nr|num|nbr|n°)|#)$")
_PUNCTUATION = re.compile(r"[\s_.:'’-]+")


def is_respelt(header: str, column: str) -> bool:
    """Whether they are one name, as `E-mail` and `email` are, or `Case no.` and `case_number`."""
    return _letters(header) == _letters(column) and any(map(str.isalpha, header))


def is_reworded(header: str, column: str) -> bool:
    """Whether one name only adds words to the other, as `Vendor sentiment` does to `Sentiment`.

    A usual header such as `label` is not short for `vendor label`.
    """
    words, earlier_words = _words(header), _words(column)
    if not words or not earlier_words:
        return False
    return earlier_words <= words or (words <= earlier_words and not names.is_known_name(header))


def _letters(name: str) -> str:
    return _PUNCTUATION.sub("", _NUMBER_AT_THE_END.sub("number", value_key(name)))


def _words(name: str) -> set[str]:
    return set(names.name_words(re.sub(r"\b([Ee])-", r"\1", name)))
