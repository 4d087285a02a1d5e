"""Which of a table's columns are likely to hold dates, judged by their names and a few cells."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from sentikappa.core.dates.clocks import split_off_clock
from sentikappa.core.dates.days import read_days

_TRIED_CELLS = 200
_HEADER_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_DATE_HEADER = re.compile(
    "date|datetime|timestamp|fecha|datum|zeitstempel|horodateur|temporal|дата|日期|日付|日時|날짜"
)
_TIME_HEADER = re.compile(
    f"{_DATE_HEADER.pattern}|time|year|month|week|day|period|when|at|on|ts|dt|utc|epoch|unix|"
    "created|updated|submitted|posted|published|sent|received|data|año|mes|día|jahr|monat|année|"
    "mois|jour"
)
_WRITTEN_HEADER = re.compile(
    r"(?:created|submitted|posted|published|sent|received)[\W_]*(?:at|on|time)?", re.IGNORECASE
)
_MONTH_HEADER = re.compile("month|mes|mês|mese|mois|monat")
_PERIOD_HEADER = re.compile(f"{_MONTH_HEADER.pattern}|week|quarter|period|day|when")
_BIRTH_HEADER = re.compile(
    ".*birth.*|[dy]ob|bday|bdate|born|.*nacimiento|cumpleaños|geburts.*|geboren|geboorte.*|"
    ".*naissance|.*nascimento|.*nascita"
)
_AFTER_AN_INITIAL = re.compile(r"(?<=(?<![^\W_])[^\W\d_])[.\-]")
_MONTH_NUMBER = re.compile(r"0?[1-9]|1[0-2]")
_BARE_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")
_CLOCK_ALONE = re.compile(r"\d\d?:\d\d\S*(?: ?[ap]m)?", re.IGNORECASE)
_MAY_BE_A_DATE = re.compile(r"\d|\bago\b")


def date_columns(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """The columns that may say when each text was written. A few cells of each will do.

    One that is headed as dates is listed even if it cannot be read, so that no other is taken in
    its place. So, after those, is one such as `Month` that lacks the year. A date of birth is
    never listed.
    """
    others = {name: cells for name, cells in columns.items() if not _is_about_birth(name)}
    dated = [
        x for x, cells in others.items() if _is_headed_as_dates(x, cells) or holds_dates(x, cells)
    ]
    if not dated:
        return []
    return dated + [x for x, cells in others.items() if x not in dated and _lacks_a_year(x, cells)]


def holds_dates(column: str, cells: Sequence[str]) -> bool:
    """Whether the column's first filled cells are mostly dates, in whatever order."""
    filled, is_about_time = _first_filled(cells), _has_word(column, _TIME_HEADER)
    least_share = 0.5 if is_about_time else 0.9
    # An id or a price can look like Unix time or a year, and 2.10.14 like a day.
    numbers = sum(_BARE_NUMBER.fullmatch(cell) is not None for cell in filled)
    if not is_about_time and (2 * numbers > len(filled) or "version" in column.lower()):
        return False
    if 2 * sum(_MAY_BE_A_DATE.search(cell) is not None for cell in filled) < len(filled):
        return False
    days = read_days([split_off_clock(cell)[0] for cell in filled])
    readable = [bool(readings) for readings in days if readings is not None]
    return any(readable) and sum(readable) >= least_share * len(readable)


def _is_headed_as_dates(column: str, cells: Sequence[str]) -> bool:
    names_a_date = _has_word(column, _DATE_HEADER)
    if not names_a_date and not _WRITTEN_HEADER.fullmatch(column.strip()):
        return False
    filled = _first_filled(cells)
    likely = [x for x in filled if _MAY_BE_A_DATE.search(x) and not _CLOCK_ALONE.fullmatch(x)]
    if not names_a_date:  # `Sent` may be a count.
        likely = [x for x in likely if not _BARE_NUMBER.fullmatch(x)]
    return 2 * len(likely) > len(filled)


def _lacks_a_year(column: str, cells: Sequence[str]) -> bool:
    """Whether it tells when, as `March` or `3 weeks ago` does, though it gives no date."""
    if not _has_word(column, _PERIOD_HEADER) and not _has_word(column, _DATE_HEADER):
        return False
    values = [*dict.fromkeys(cell.lower() for cell in _first_filled(cells))]
    worded = [value for value in values if not _BARE_NUMBER.fullmatch(value)]
    if not _has_word(column, _MONTH_HEADER):  # Trying other words in every language takes seconds.
        worded = [*filter(_MAY_BE_A_DATE.search, worded)]
    elif values and all(map(_MONTH_NUMBER.fullmatch, values)):
        return True
    relative = sum(value.endswith(" ago") for value in worded)
    days = read_days([f"{value} 2000" for value in worded if not value.endswith(" ago")])
    return 2 * (relative + sum(map(bool, days))) > len(values)


def _is_about_birth(header: str) -> bool:
    """`D.O.B.` and `b-day` are each one word."""
    joined = _AFTER_AN_INITIAL.sub("", header[:200]).lower()
    return _has_word(header, _BIRTH_HEADER) or _has_word(joined, _BIRTH_HEADER)


def _has_word(header: str, wanted: re.Pattern[str]) -> bool:
    return any(wanted.fullmatch(word.lower()) for word in _HEADER_WORD.findall(header[:200]))


def _first_filled(cells: Sequence[str]) -> list[str]:
    stripped = map(str.strip, islice(cells, 50 * _TRIED_CELLS))
    return list(islice(filter(None, stripped), _TRIED_CELLS))
