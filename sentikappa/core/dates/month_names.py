"""Days that name their month, in any language. dateparser reads them."""

import re
from collections.abc import Collection, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sentikappa.core.dates.periods import Unit

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

_NUMBER = re.compile(r"\d+")
_PARTS = re.compile(r"(?P<before>\D*)(?P<middle>\d(?:.*\d)?[日月일월]?)(?P<after>\D*)")
_WORD = re.compile(r"[^\s\d.,:;/()\[\]'\"·-]+")
_BETWEEN_DIGIT_AND_MONTH = re.compile(r"(?<=\d)(?=[a-z]{3})|(?<=[a-z]{3})(?=\d)")
_ORDINAL_MARK = re.compile(r"(?<=\d)(?:er|\.?[o°])(?= )")  # 1er, and 1º once it is folded.
# Some languages cut months to two letters, which would make December of `mayo de 2024`.
_MAY_BE_A_MONTH = re.compile(r"[a-z]{3}|[^\W\da-z]")
_MOST_WORDINGS, _MOST_MISSES = 200, 5


class Day(NamedTuple):
    """A day, or the first day of a longer period that a cell names."""

    first: date
    precision: Unit = "day"


def languages_of(texts: Collection[str]) -> tuple[str, ...]:
    """The languages that a column's months are named in, with the one that reads most first.

    The order matters where a name has two meanings: `listopada` is November in Polish, and October
    in Croatian.
    """
    by_wording = {_NUMBER.sub("0", " ".join(_candidates(text))): text for text in texts}
    examples = list(by_wording.values())[:_MOST_WORDINGS]
    languages, misses = ["en"], 0
    for text in examples:
        if misses < _MOST_MISSES and read_named_month(text, tuple(languages)) is None:
            found = _parse(text, None)
            if found is None:
                misses += 1
            else:
                languages.append(found[1])
    if len(languages) > 1:
        languages.sort(key=lambda x: sum(_parse(text, (x,)) is None for text in examples))
    return tuple(dict.fromkeys(languages))


def read_named_month(text: str, languages: Sequence[str]) -> Day | None:
    """Reads a text with a year of four digits, such as `reviewed on 3 may 2024` or `mai 2024`."""
    for language in languages:
        if found := _parse(text, (language,)):
            return found[0]
    return None


def _parse(text: str, languages: tuple[str] | None) -> tuple[Day, str] | None:
    """The day, and the language that read it. With no `languages`, all are tried."""
    numbers = list(map(int, _NUMBER.findall(text)))
    for candidate in _candidates(text):
        found = _parser(languages).get_date_data(candidate)
        if found.date_obj is None or found.locale is None:
            continue
        day = found.date_obj.date()
        if found.period == "day" and sorted(numbers) in (
            sorted([day.year, day.day]),
            sorted([day.year, day.month, day.day]),
        ):
            return Day(day), found.locale
        # Some languages number their months, as in 2024年5月. In `3rd, 2024`, 3 is no month.
        if found.period == "month" and (len(numbers) == 1 or not candidate.isascii()):
            return Day(day, "month"), found.locale
    return None


def _candidates(text: str) -> list[str]:
    """The text from its first number to its last, then with words beside that: one may be a month.

    dateparser reads no date that stands among other words.
    """
    parts = _PARTS.fullmatch(_BETWEEN_DIGIT_AND_MONTH.sub(" ", _ORDINAL_MARK.sub("", text)))
    if parts is None:
        return []
    before, middle, after = _WORD.findall(parts["before"]), parts["middle"], parts["after"]
    candidates = [middle, " ".join([*before[-2:], middle]), " ".join([*before[-1:], middle])]
    candidates.append(" ".join([middle, *_WORD.findall(after)[:1]]))
    return [text for text in dict.fromkeys(candidates) if _MAY_BE_A_MONTH.search(text)]


@lru_cache(maxsize=64)
def _parser(languages: tuple[str] | None) -> "DateDataParser":
    from dateparser.date import DateDataParser

    return DateDataParser(
        languages=languages,
        try_previous_locales=False,
        settings={
            "PARSERS": ["absolute-time"],
            "REQUIRE_PARTS": ["year", "month"],
            "PREFER_DAY_OF_MONTH": "first",
            "RELATIVE_BASE": datetime(2000, 1, 1),
        },
    )
