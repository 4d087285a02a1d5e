"""When two cells hold the same value, and the groups of rows that follow from that."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Rows

# Soft hyphens, zero-width spaces, and marks of writing direction.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CLOSING_STOP = re.compile(r"(?<=[^.。 ]) ?[.。]$")
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"([+-]?\d+)\.0+")
_TYPOGRAPHIC_FORMS = str.maketrans(
    "\u2018\u2019\u02bc\u201c\u201d\u2010\u2013\u2014\u2212\u0131", "'''\"\"----i"
)


class ValueGroups(NamedTuple):
    """The different values of a column, and which of them each cell holds."""

    names: list[str]
    """Each value in its commonest spelling, in order of appearance. A blank one is `""`."""
    places: Rows
    """For each cell, the position of its value in `names`."""

    def in_alphabetical_order(self) -> "ValueGroups":
        order = sorted(range(len(self.names)), key=lambda place: value_key(self.names[place]))
        return ValueGroups([self.names[place] for place in order], np.argsort(order)[self.places])


def visible(text: str) -> str:
    """The text without the invisible marks that pasting leaves behind."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def folded(text: str) -> str:
    """The text in lower case, with single spaces and in one Unicode form. It is fit to be shown."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def value_key(cell: str) -> str:
    """What is compared to tell whether two cells hold the same value. It is not for showing.

    Case, spacing, a closing full stop and Unicode's variant forms do not count. `5.0` is `5`, as
    spreadsheets and pandas write whole numbers, but `1.10` is not `1.1`, nor `007` `7`: those may
    be versions and codes. Accents do count.
    """
    key = folded(visible(cell))
    if not key.isascii():
        # In lower case, the Turkish İ keeps its dot as a mark of its own.
        key = key.casefold().replace("i\u0307", "i").translate(_TYPOGRAPHIC_FORMS)
    if key.endswith((".", "。")):
        key = _CLOSING_STOP.sub("", key)
    whole = _WHOLE_NUMBER_AS_FLOAT.fullmatch(key)
    return whole[1] if whole else key


def search_key(text: str) -> str:
    """What a search compares. As in `value_key`, case and spacing do not count; nor do accents."""
    key = folded(text)
    if key.isascii():
        return key
    letters = unicodedata.normalize("NFD", key.casefold().translate(_TYPOGRAPHIC_FORMS))
    return _ACCENTS.sub("", letters)


def group_values(cells: Sequence[str], key: Callable[[str], str] = value_key) -> ValueGroups:
    """Puts together the cells that hold the same value, as `key` judges."""
    counts = Counter(cells)
    spellings: dict[str, list[str]] = {}
    for cell in counts:
        spellings.setdefault(key(cell), []).append(cell)
    place_of = {cell: place for place, same in enumerate(spellings.values()) for cell in same}
    return ValueGroups(
        [_commonest_spelling(same, counts) for same in spellings.values()],
        np.fromiter(map(place_of.__getitem__, cells), np.intp, len(cells)),
    )


def _commonest_spelling(cells: Sequence[str], counts: Counter[str]) -> str:
    """A tie goes to mixed case and then to the shortest, so the rows' order does not matter."""
    if len(cells) == 1:
        return _single_spaced(cells[0])
    tidied = Counter[str]()
    for cell in cells:
        tidied[_single_spaced(cell)] += counts[cell]
    return min(tidied, key=lambda x: (-tidied[x], x.islower() or x.isupper(), len(x), x))


def _single_spaced(cell: str) -> str:
    return " ".join(visible(cell).split())
