"""Dates as people write them, and the periods that they fall in."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from sentikappa.errors import InvalidInput

DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]
Unit: TypeAlias = Literal["day", "week", "month", "quarter", "year"]
Moments: TypeAlias = NDArray[np.datetime64]

UNITS: tuple[Unit, ...] = ("day", "week", "month", "quarter", "year")

_CLOCK = re.compile(
    r"(?:T|\bat )?(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AaPp])\.?[Mm]\b\.?)?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?(?: ?[+-]\d\d(?::?\d\d)?\b)?"
)
_THREE_NUMBERS = re.compile(r"(?:[^\W\d]+[., ]+)?(\d\d?)[-/., ]+(\d\d?)[-/., ]+(\d{4}|\d\d)(?!\d)")
_QUARTER = re.compile(r"(\d{4})[- ]?Q([1-4])|Q([1-4])[-/ ]?(\d{4})", re.IGNORECASE)
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")
_LONGEST = 64
_YEARS = range(1800, 2200)
_TRIED_CELLS = 200
_SLIPS = 0.02


class Dates(NamedTuple):
    moments: Moments
    """To the second, by the clock that each cell was written in. NaT where it holds no date."""
    precision: Unit
    """The shortest period that every date can be placed in: `month` if one is `May 2024`."""


class _Day(NamedTuple):
    first: date
    precision: Unit = "day"


def read_dates(cells: Sequence[str], column: str, order: DateOrder | None = None) -> Dates:
    """Reads a column of dates, with or without times.

    Args:
        cells: Such as `2024-05-31T09:30:00Z`, `31/05/2024`, `May 31, 2024`, `2024-05`,
            `Q2 2024` or Unix time.
        column: The column's name, for errors.
        order: How to read dates such as `03/04/2024`. By default, the other cells settle it.

    Raises:
        InvalidInput: With the code `ambiguous_dates`, if they do not.
    """
    # A million moments fall on few days, so only the distinct days and clock times are parsed.
    days: dict[str, int] = {}
    clocks: dict[tuple[str, ...], int] = {}
    day_places, seconds = [], []
    for cell in cells:
        day, second = cell if len(cell) <= _LONGEST else "", 0
        if found := _CLOCK.search(day):
            day, clock = f"{day[: found.start()]} {day[found.end() :]}", found.groups()
            second = clocks.get(clock) or clocks.setdefault(clock, _seconds(*clock))
        elif found := _UNIX_TIME.fullmatch(day):
            day, second = "1970-01-01", int(found[1])
        day_places.append(days.setdefault(day, len(days)))
        seconds.append(second)
    written = [day.strip(" ,") for day in days]
    order = order or _settle_order(written, column)
    read = [_read_day(day, order) for day in written]
    _refuse_other_orders(written, read, order, column)
    firsts = np.array([day and day.first for day in read], "datetime64[s]")
    moments = firsts[np.array(day_places, np.intp)] + np.array(seconds, "timedelta64[s]")
    precisions = (day.precision for day in read if day)
    return Dates(moments, max(precisions, key=UNITS.index, default="day"))


def date_columns(fields: Mapping[str, Sequence[str]]) -> list[str]:
    """The columns whose first filled cells are nearly all dates. A few cells of each will do."""
    return [name for name, cells in fields.items() if _holds_dates(name, cells)]


def period_starts(moments: Moments, unit: Unit) -> Moments:
    """The first day of each moment's period. Weeks start on Monday."""
    days = moments.astype("datetime64[D]")
    if unit == "week":
        return np.busday_offset(days, 0, roll="backward", weekmask="Mon")
    numpy_unit = {"day": "D", "month": "M", "quarter": "3M", "year": "Y"}[unit]
    return days.astype(f"datetime64[{numpy_unit}]").astype("datetime64[D]")


def period_name(start: date, unit: Unit) -> str:
    """Such as `2024-05-27` for a day or the week that it starts, `2024-05`, `2024-Q2` or `2024`."""
    if unit == "quarter":
        return f"{start.year}-Q{(start.month + 2) // 3}"
    return start.isoformat()[: {"month": 7, "year": 4}.get(unit)]


def named_period_start(name: str) -> date:
    """The inverse of `period_name`."""
    year, month, day = [*name.split("-"), "1", "1"][:3]
    return date(int(year), 3 * int(month[1]) - 2 if month[0] == "Q" else int(month), int(day))


def _seconds(clock: str, half: str | None = None) -> int:
    hour, minute, second = (*map(int, clock.split(":")), 0)[:3]
    if half:
        hour = hour % 12 + 12 * (half in "Pp")
    return min(3600 * hour + 60 * minute + second, 86_399)


def _settle_order(days: Sequence[str], column: str) -> DateOrder:
    """The order that reads every date that any order reads, if all such orders agree."""
    unclear = [day for day in days if _THREE_NUMBERS.match(day)]
    orders: list[DateOrder] = ["dmy", "mdy"]
    if any("-" in day for day in unclear):
        orders.append("ymd")
    readings = {order: tuple(_read_day(day, order) for day in unclear) for order in orders}
    by_day = dict(zip(unclear, zip(*readings.values(), strict=True), strict=True))
    readable = sum(map(any, by_day.values()))
    fitting = [order for order in orders if sum(map(bool, readings[order])) == readable]
    if len({readings[order] for order in fitting}) == 1:
        return fitting[0]
    cause = f"The dates in '{column}' are not all written in one order of day, month and year."
    if fitting:
        example = next(day for day in unclear if len(_meanings(day, fitting)) > 1)
        cause = f"In '{column}', {example} could be {' or '.join(_meanings(example, fitting))}."
    raise InvalidInput(
        cause,
        "Set $date_order to dmy if the day comes first, mdy if the month does, or ymd.",
        code="ambiguous_dates",
        field="date_order",
        column=column,
        candidates=fitting or orders,
    )


def _refuse_other_orders(
    days: Sequence[str], read: Sequence[_Day | None], order: DateOrder, column: str
) -> None:
    """Past a few slips, dates that need another order show that some were read wrongly too."""
    unread = (day for day, found in zip(days, read, strict=True) if not found)
    others = [day for day in unread if _THREE_NUMBERS.match(day) and _meanings(day, ["dmy", "mdy"])]
    if len(others) > _SLIPS * len(days):
        raise InvalidInput(
            f"In '{column}', {others[0]} is not in the order {order}.",
            "Check $date_order. If the dates are in several orders, write them all in one.",
            code="ambiguous_dates",
            field="date_order",
            column=column,
            candidates=["dmy", "mdy", "ymd"],
        )


def _meanings(day: str, orders: Sequence[DateOrder]) -> list[str]:
    firsts = (read.first for order in orders if (read := _read_day(day, order)))
    return [f"{first.day} {first:%B %Y}" for first in dict.fromkeys(firsts)]


def _read_day(day: str, order: DateOrder) -> _Day | None:
    try:
        if found := _THREE_NUMBERS.match(day):
            parts = dict(zip(order, found.groups(), strict=True))
            form = "%Y %m %d" if len(parts["y"]) == 4 else "%y %m %d"
            read = _Day(datetime.strptime("{y:0>2} {m} {d}".format(**parts), form).date())
        elif found := _QUARTER.fullmatch(day):
            year, quarter = int(found[1] or found[4]), int(found[2] or found[3])
            read = _Day(date(year, 3 * quarter - 2, 1), "quarter")
        else:
            # What a cell leaves out comes from the default, so two defaults show what that is.
            one, other = (
                parser.parse(day, default=default, ignoretz=True).date()
                for default in (datetime(4, 1, 1), datetime(8, 3, 3))
            )
            within_year: Unit = "day" if one.day == other.day else "month"
            read = _Day(one, within_year if one.month == other.month else "year")
    except (ValueError, ArithmeticError):
        return None
    return read if read.first.year in _YEARS else None


def _holds_dates(column: str, cells: Sequence[str]) -> bool:
    filled = list(islice(filter(str.strip, islice(cells, 50 * _TRIED_CELLS)), _TRIED_CELLS))
    # An id or a price can look like Unix time or a year.
    if all(cell.replace(".", "", 1).isdigit() for cell in filled) and not (
        filled and re.search(r"date|time|year|created|fecha", column, re.IGNORECASE)
    ):
        return False
    try:
        return bool(np.isnat(read_dates(filled, column).moments).mean() <= 0.1)
    except InvalidInput:
        return True
