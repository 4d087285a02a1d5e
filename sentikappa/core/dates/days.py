"""What each of a column's written days would mean in each order of day, month and year.

Days in numbers alone are read here, strictly: dateparser would swap day and month wherever the
order that it is given does not fit.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Literal, TypeAlias

from sentikappa.core.dates.clocks import latest_likely_year
from sentikappa.core.dates.month_names import Day, languages_of, read_named_month

DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]
Readings: TypeAlias = dict[DateOrder, Day]
"""Without the orders in which the text is no date."""

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
YEAR_FIRST = re.compile(r"\D*\d{4}[-/., ]+\d\d?[-/., ]+\d\d?\D*")
YEAR_LAST = re.compile(r"\D*\d\d?[-/., ]+\d\d?[-/., ]+(?:\d{4}|\d\d)\D*")

_NUMBER = re.compile(r"\d+")
_DIGITS_ONLY = re.compile(r"(\d{6,8})(?:\.0+)?")
_YEAR = re.compile(r"(\d{4})(?:\.0+)?")
_MONTH = re.compile(r"(\d{4})(?:[-/m]|\.(?=\d\d))(\d\d?)|(\d\d?)[-/.](\d{4})")
_MONTH_IN_DIGITS = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(?:\.0+)?")
_QUARTER = re.compile(r"(\d{4})[-/ ]?q([1-4])|q([1-4])[-/ ]?(\d{4})")
_ISO_WEEK = re.compile(r"(\d{4})[- ]?w(\d\d?)(?:-?([1-7]))?")
_WEEK_BEFORE_YEAR = re.compile(r"(?:w|wk|week|cw|kw) ?(\d\d?)[-/, ]+(\d{4})")
_MONTH_AND_SHORT_YEAR = re.compile(r"([^\W\d]{3,}\.?)(?:-| ?['’])?(\d\d)")
_WORDS_AND_LONG_YEAR = re.compile(
    r"(?=.*[^\W\d])\D*(?:\d\d?\D+){0,2}(?:18|19|20|21)\d\d(?:\D+\d\d?){0,2}\D*"
)
_MONTH_BETWEEN = re.compile(r"(\D*)(\d\d?)(\W*[^\W\d]{3}\D*)(\d\d?)(\D*)")
_MONTH_BEFORE = re.compile(r"(\D*[^\W\d]{3}\W+\d\d?(?:st|nd|rd|th)?\W+)(\d\d)\D*")

_YEARS = range(1800, 2200)
_NO_DATE_MARK = re.compile(
    r"[\W0_]*|#?n/?a|na[nt]|null|none|\\n|1900-01-00|0?[01]\W0?[01]\W1900|0001-01-01|-1"
)
_ZERO_DAYS = {"1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01", "1969-12-31", "1970-01-01"}
_LEAST_DAYS = {"0001-01-01", "1601-01-01", "1753-01-01"}
_GREATEST_DAYS = {"2099-12-31", "2999-12-31", "9999-01-01", "9999-12-31"}
_PLACEHOLDERS = frozenset(map(date.fromisoformat, _ZERO_DAYS | _LEAST_DAYS | _GREATEST_DAYS))
"""What spreadsheets, databases and Unix write where they have no date."""


def read_days(texts: Sequence[str]) -> list[Readings | None]:
    """The readings of each text, or None for a blank or a placeholder, which stand for no date."""
    if _are_months_in_digits(texts):
        texts = [_MONTH_IN_DIGITS.sub(r"\1-\2", text) for text in texts]
    if _are_months_with_short_years(texts):
        texts = [*map(_month_with_long_year, texts)]
    found = [_read_numbers(text) for text in texts]
    worded = {at: _with_long_years(text) for at, text in enumerate(texts) if not found[at]}
    if spelt := dict.fromkeys(text for by_order in worded.values() for text in by_order.values()):
        languages = languages_of(spelt)
        days = {text: read_named_month(text, languages) for text in spelt}
        for at, by_order in worded.items():
            found[at] = {order: day for order, text in by_order.items() if (day := days[text])}
    return [
        None
        if _means_no_date(text, readings)
        else {order: day for order, day in readings.items() if day.first.year in _YEARS}
        for text, readings in zip(texts, found, strict=True)
    ]


def _means_no_date(text: str, readings: Readings) -> bool:
    if _NO_DATE_MARK.fullmatch(text) and "##" not in text:  # Excel's ##### hides a real date.
        return True
    return any(x.precision == "day" and x.first in _PLACEHOLDERS for x in readings.values())


def _are_months_in_digits(texts: Sequence[str]) -> bool:
    """202405 is a month, but 201205 may be a day, so the whole column decides."""
    numbers = [text for text in texts if _DIGITS_ONLY.fullmatch(text)]
    return all(map(_MONTH_IN_DIGITS.fullmatch, numbers)) and not all(map(_read_numbers, numbers))


def _are_months_with_short_years(texts: Sequence[str]) -> bool:
    """Excel writes a month as Feb-24. Were those days, they would outnumber their months."""
    found = [parts for parts in map(_MONTH_AND_SHORT_YEAR.fullmatch, texts) if parts]
    months, years = {parts[1] for parts in found}, {_long_year(parts[2]) for parts in found}
    return 0 < len(years) <= len(months) and max(years) <= latest_likely_year()


def _month_with_long_year(text: str) -> str:
    parts = _MONTH_AND_SHORT_YEAR.fullmatch(text)
    return f"{parts[1]} {_long_year(parts[2])}" if parts else text


def _read_numbers(text: str) -> Readings:
    if digits := _DIGITS_ONLY.fullmatch(text):
        return _read_digits(digits[1])
    if YEAR_LAST.fullmatch(text):
        days = {order: _day(_NUMBER.findall(text), order) for order in ORDERS}
        return {order: day for order, day in days.items() if day}
    day = _day(_NUMBER.findall(text), "ymd") if YEAR_FIRST.fullmatch(text) else _period(text)
    return dict.fromkeys(ORDERS, day) if day else {}


def _read_digits(digits: str) -> Readings:
    """Such as 240531 or 31052024. A spreadsheet may have dropped a leading zero."""
    year_length = 2 if len(digits) == 6 else 4
    digits = digits.zfill(4 + year_length)
    year_first = digits[:year_length], digits[year_length:-2], digits[-2:]
    year_last = digits[:2], digits[2:4], digits[4:]
    days = {order: _day(year_first if order == "ymd" else year_last, order) for order in ORDERS}
    return {order: day for order, day in days.items() if day}


def _day(numbers: Sequence[str], order: DateOrder) -> Day | None:
    parts = dict(zip(order, numbers, strict=True))
    with suppress(ValueError):
        if len(parts["y"]) > 1:
            return Day(date(_long_year(parts["y"]), int(parts["m"]), int(parts["d"])))
    return None


def _period(text: str) -> Day | None:
    with suppress(ValueError):
        if year := _YEAR.fullmatch(text):
            return Day(date(int(year[1]), 1, 1), "year")
        if quarter := _QUARTER.fullmatch(text):
            first_month = 3 * int(quarter[2] or quarter[3]) - 2
            return Day(date(int(quarter[1] or quarter[4]), first_month, 1), "quarter")
        if month := _MONTH.fullmatch(text):
            return Day(date(int(month[1] or month[4]), int(month[2] or month[3]), 1), "month")
        if week := _ISO_WEEK.fullmatch(text):
            day = date.fromisocalendar(int(week[1]), int(week[2]), int(week[3] or 1))
            return Day(day, "day" if week[3] else "week")
        if week := _WEEK_BEFORE_YEAR.fullmatch(text):
            return Day(date.fromisocalendar(int(week[2]), int(week[1]), 1), "week")
    return None


def _with_long_years(text: str) -> dict[DateOrder, str]:
    """A text that may name a month, as it reads in each order once its year has four digits."""
    if YEAR_FIRST.fullmatch(text) or YEAR_LAST.fullmatch(text):
        return {}
    if _WORDS_AND_LONG_YEAR.fullmatch(text):
        return dict.fromkeys(ORDERS, text)
    if parts := _MONTH_BETWEEN.fullmatch(text):
        _, first, month, last, _ = parts.groups()
        by_order: dict[DateOrder, str] = {}
        if len(last) == 2:
            by_order["dmy"] = by_order["mdy"] = f"{first}{month}{_long_year(last)}"
        if len(first) == 2:
            by_order["ymd"] = f"{last}{month}{_long_year(first)}"
        return by_order
    if parts := _MONTH_BEFORE.fullmatch(text):
        return dict.fromkeys(ORDERS, f"{parts[1]}{_long_year(parts[2])}")
    return {}


def _long_year(year: str) -> int:
    """Two digits stand for a year from 1969 to 2068, as in POSIX."""
    if len(year) > 2:
        return int(year)
    return int(year) + (1900 if int(year) >= 69 else 2000)
