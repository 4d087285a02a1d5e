"""Takes the time of day off a cell. A million moments fall on few days, which are parsed once."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache, lru_cache
from operator import itemgetter

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.values import folded, visible

SECONDS_A_DAY = 86_400

_LONGEST_CELL = 160
_PADDING = " \t\r\n\u00a0'\"="
_ISO_MOMENT_OR_BLANK = re.compile(
    r"(?:\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-][\d:]+| UTC)?)?", re.ASCII
)
_SECONDS_BY_CHARACTER = np.array([36_000, 3_600, 0, 600, 60, 0, 10, 1], np.int32)
"""What each character of `09:30:00` is worth."""
_CLOCK = re.compile(
    r"(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,:]\d+)?)?(?!\d)"
)
# Such as 9.30, 9h30, 0930 or 9pm. These could be part of a date, so they count only after one.
_CLOCK_WITHOUT_COLON = re.compile(
    r"(?<=[\st_])(?P<hour>[01]?\d|2[0-3])"
    r"(?:(?P<mark>[.h時时-]?)(?P<minute>[0-5]\d)(?:(?P=mark)(?P<second>[0-5]\d)(?:\.\d+)?)?"
    r"(?!\d|[-/.]\d\d?[-/.])|(?=\s?(?:[ap]\.?m|h|uhr)\b))",
    re.IGNORECASE,
)
_HALF_OF_DAY = re.compile(r"([ap])\.? ?m\b\.?")
_AFTERNOON_BEFORE_CLOCK = ("下午", "午後", "오후")
_WHOLE_DATE = re.compile(r"\d\D+\d+\D+\d|\d{6}|\d\W*[^\W\d]{3}\D*\d\d|[^\W\d]{3}\W+\d\d?\D+\d{4}")
_ZONE = re.compile(r"^ ?\(?(?:z\b|utc|gmt|[a-z]{1,3}[sde]t\b)?(?: ?[+-]\d\d?(?::?\d\d)?\b)?\)?")

_SERIAL_NUMBER = re.compile(r"(\d{5})(?:[.,](\d+))?")
_SERIAL_ZERO = date(1899, 12, 30)
_SERIAL_DAYS = range(25_569, 54_789)  # From 1970 to 2049.
_UNIX_TIME = re.compile(r"(?:/Date\()?(\d{9,10})(?:\d{3}){0,3}(?:\.\d+)?(?:\)/)?")
_UNIX_ZERO = date(1970, 1, 1)
_EARLIEST_UNIX_YEAR = 1995
_DIGITS_ONLY_MOMENT = re.compile(r"(\d{8})([01]\d|2[0-3])([0-5]\d)?([0-5]\d)?(?:\d{3})?(?:\.\d+)?")


@cache
def latest_likely_year() -> int:
    """Texts are not written in the future, which rules out some readings of a number."""
    return date.today().year + 1


def split_off_clocks(cells: Sequence[str]) -> tuple[list[str], Rows]:
    """`split_off_clock` for a whole column. One of ISO timestamps is done all at once."""
    if all(map(_ISO_MOMENT_OR_BLANK.fullmatch, cells)):
        clocks = np.fromiter(cells, "S19").view(np.uint8).reshape(-1, 19)[:, 11:]
        seconds = (clocks.clip(ord("0")) - ord("0")) @ _SECONDS_BY_CHARACTER
        return [cell[:10] for cell in cells], seconds.clip(max=SECONDS_A_DAY - 1).astype(np.intp)
    by_cell = {cell: split_off_clock(cell) for cell in dict.fromkeys(cells)}
    split = list(map(by_cell.__getitem__, cells))
    return list(map(itemgetter(0), split)), np.fromiter(map(itemgetter(1), split), np.intp)


def split_off_clock(cell: str) -> tuple[str, int]:
    """The part of a cell that names the day, in lower case, and the seconds since midnight.

    A zone or an offset is dropped, so the time is that of the clock that the cell was written by.
    A spreadsheet's serial number and Unix time give their day as `2024-05-31`.
    """
    cell = visible(cell).strip(_PADDING)
    if len(cell) > _LONGEST_CELL:
        return "a long text", 0
    if clock := _CLOCK.search(cell) or _clock_without_colon(cell):
        day, half = _around_clock(cell[: clock.start()], cell[clock.end() :])
        return day or cell, _seconds(clock["hour"], clock["minute"], clock["second"], half)
    return _from_number(cell) or (folded(cell), 0)


@lru_cache(maxsize=16_384)
def _around_clock(before: str, after: str) -> tuple[str, str | None]:
    """The day, and `a` or `p` if the clock is one of twelve hours."""
    before, after = folded(before), folded(after)
    half = "p" if before.endswith(_AFTERNOON_BEFORE_CLOCK) else None
    if found := _HALF_OF_DAY.match(after):
        half, after = found[1], after[found.end() :]
    if _is_whole_date(before):
        return before.rstrip(" ,:t_"), half
    return f"{before} {_ZONE.sub('', after).strip()}".strip(), half


def _clock_without_colon(text: str) -> re.Match[str] | None:
    clocks = () if text.isdigit() else _CLOCK_WITHOUT_COLON.finditer(text)
    return next((clock for clock in clocks if _is_whole_date(text[: clock.start()])), None)


def _is_whole_date(text: str) -> bool:
    return _WHOLE_DATE.search(text) is not None


def _from_number(text: str) -> tuple[str, int] | None:
    if (serial := _SERIAL_NUMBER.fullmatch(text)) and int(serial[1]) in _SERIAL_DAYS:
        seconds = round(float(f"0.{serial[2] or 0}") * SECONDS_A_DAY)
        return _day_after(_SERIAL_ZERO, int(serial[1])), min(seconds, SECONDS_A_DAY - 1)
    if unix := _UNIX_TIME.fullmatch(text):
        days, seconds = divmod(int(unix[1]), SECONDS_A_DAY)
        day = _day_after(_UNIX_ZERO, days)
        if _EARLIEST_UNIX_YEAR <= int(day[:4]) <= latest_likely_year():
            return day, seconds
    if digits := _DIGITS_ONLY_MOMENT.fullmatch(text):
        return digits[1], _seconds(digits[2], digits[3], digits[4])
    return None


@lru_cache(maxsize=16_384)
def _day_after(start: date, days: int) -> str:
    return (start + timedelta(days)).isoformat()


def _seconds(hour: str, minute: str | None, second: str | None, half: str | None = None) -> int:
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return min(3600 * hours + 60 * int(minute or 0) + int(second or 0), SECONDS_A_DAY - 1)
