"""Reads a column of dates: settles its one order of day, month and year, and checks the result."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from sentikappa.core.dates.clocks import latest_likely_year, split_off_clocks
from sentikappa.core.dates.days import ORDERS, YEAR_LAST, DateOrder, Readings, read_days
from sentikappa.core.dates.month_names import Day
from sentikappa.core.dates.periods import UNITS, Moments, Unit, period_name, period_starts
from sentikappa.core.values import ValueGroups
from sentikappa.errors import InvalidInput

MOST_UNREAD = 0.02
"""The share of a column's filled cells that may be unreadable."""
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MONTHS = 12
_QUOTED = 60
_ORDER_ADVICE = "Set $date_order to dmy if the day comes first, mdy if the month does, or ymd."


class Dates(NamedTuple):
    moments: Moments
    """To the second, by the clock that each cell was written in. NaT where it holds no date."""
    precision: Unit
    """The shortest period that every date can be placed in: `month` if they read `May 2024`."""
    order: DateOrder | None
    """The order that they were read in, or None if every order reads them alike."""
    were_swapped: bool
    """Whether a spreadsheet had swapped day and month in some, which are put right here."""

    @property
    def first(self) -> date:
        return date.fromisoformat(str(np.nanmin(self.moments).astype("datetime64[D]")))

    @property
    def last(self) -> date:
        return date.fromisoformat(str(np.nanmax(self.moments).astype("datetime64[D]")))


class _WrittenDay(NamedTuple):
    """One of the different days of a column that are neither blank nor placeholders."""

    text: str
    cell: str
    """A cell that has it."""
    cell_count: int
    readings: Readings


def read_dates(
    cells: Sequence[str], column: str, order: DateOrder | None = None, field: str = "period"
) -> Dates:
    """Reads a column of dates, with or without times.

    Blank cells and placeholders such as 1970-01-01 hold no date. Nor do cells that cannot be read,
    which may be up to 2% of the filled ones.

    Args:
        cells: Such as `2024-05-31T09:30:00Z`, `31/05/2024`, `Reviewed on 31 May 2024`,
            `31 de mayo de 2024`, `2024-05`, `Q2 2024`, a spreadsheet's serial number or Unix time.
        column: The column's name, for errors.
        order: How to read dates such as `03/04/2024`. By default, the other cells settle it.
        field: The request's field that named the column, for errors.

    Raises:
        InvalidInput: With the code `ambiguous_dates`, if the order is open or does not fit; or
            `not_dates`, if too many cells cannot be read.
    """
    texts, seconds = split_off_clocks(cells)
    counts, examples = Counter(texts), dict(zip(texts, cells, strict=True))
    written = [
        _WrittenDay(text, examples[text], count, readings)
        for (text, count), readings in zip(counts.items(), read_days(list(counts)), strict=True)
        if readings is not None
    ]

    _refuse_unreadable(written, column, field)
    settled = order or _settle_order(written, column)
    _refuse_other_orders(written, settled, column)
    read = {day.text: day.readings[settled] for day in written if settled in day.readings}
    swapped_back = _swapped_back(read, column, may_swap=order is not None)
    read |= swapped_back
    precision = _precision(read, written)

    place_of = {text: place for place, text in enumerate(counts)}
    firsts = np.full(len(counts), "NaT", "datetime64[s]")
    for text, found in read.items():
        if UNITS.index(found.precision) <= UNITS.index(precision):
            firsts[place_of[text]] = found.first
    places = np.fromiter(map(place_of.__getitem__, texts), np.intp, len(texts))
    moments = firsts[places] + seconds.astype("timedelta64[s]")
    order_matters = any(len(set(map(day.readings.get, ORDERS))) > 1 for day in written)
    return Dates(moments, precision, settled if order_matters else order, bool(swapped_back))


def group_by_period(dates: Dates, unit: Unit, column: str) -> ValueGroups:
    """The periods that the dates fall in, by name and in order. A cell with no date has place −1.

    Raises:
        InvalidInput: With the code `dates_too_coarse`, if the dates name only longer periods.
    """
    if UNITS.index(dates.precision) > UNITS.index(unit):
        raise InvalidInput(
            f"Some dates in '{column}' name only the {dates.precision}.",
            f"Set $period to {dates.precision}.",
            code="dates_too_coarse",
            field="period",
        )
    dated = ~np.isnat(dates.moments)
    places = np.full(len(dated), -1, np.intp)
    starts, places[dated] = np.unique(
        period_starts(dates.moments[dated], unit), return_inverse=True
    )
    return ValueGroups([period_name(start, unit) for start in starts.tolist()], places)


def _cell_count(days: Iterable[_WrittenDay]) -> int:
    return sum(day.cell_count for day in days)


def _are_too_many(some: Iterable[_WrittenDay], written: Sequence[_WrittenDay]) -> bool:
    return _cell_count(some) > MOST_UNREAD * _cell_count(written)


def _refuse_unreadable(written: Sequence[_WrittenDay], column: str, field: str) -> None:
    unreadable = [day for day in written if not day.readings]
    if written and not _are_too_many(unreadable, written):
        return
    cause = f"The column '{column}' holds no dates: its cells are blank, or placeholders."
    if written:
        cause = (
            f"In '{column}', {_cell_count(unreadable):,} of the {_cell_count(written):,} filled "
            f"cells cannot be read as dates, such as '{unreadable[0].cell[:_QUOTED]}'."
        )
    raise InvalidInput(
        cause,
        f"Give ${field} a column with dates such as 2024-05-31, 31/05/2024 or 31 May 2024, or "
        "correct those cells.",
        code="not_dates",
        field=field,
        column=column,
    )


def _settle_order(written: Sequence[_WrittenDay], column: str) -> DateOrder:
    """The one order that reads the column, or any of several if they all read it alike."""
    readable = [day for day in written if day.readings]
    misfits = {order: [day for day in readable if order not in day.readings] for order in ORDERS}
    fitting = [order for order in ORDERS if not misfits[order]] or [
        order for order in ORDERS if not _are_too_many(misfits[order], written)
    ]
    if not fitting:
        example = min(misfits.values(), key=_cell_count)[0].cell
        raise _unclear_order(
            f"The dates in '{column}' are not all written in one order of day, month and year: "
            f"'{example[:_QUOTED]}' is unlike most.",
            "Write them all in one order, such as 2024-05-31.",
            column,
            ORDERS,
        )
    # Read year first, a month of 31/05/24 and the like would run to 2031.
    fitting = [order for order in fitting if not _reaches_future(readable, order)] or fitting
    for day in readable:
        meanings = dict.fromkeys(day.readings[x].first for x in fitting if x in day.readings)
        if len(meanings) > 1:
            either = " or ".join(f"{meant.day} {meant:%B %Y}" for meant in meanings)
            cause = f"In '{column}', {day.text} could be {either}."
            raise _unclear_order(cause, _ORDER_ADVICE, column, fitting)
    return min(fitting, key=lambda order: _cell_count(misfits[order]))


def _reaches_future(written: Sequence[_WrittenDay], order: DateOrder) -> bool:
    years = (day.readings[order].first.year for day in written if order in day.readings)
    return max(years) > latest_likely_year()


def _refuse_other_orders(written: Sequence[_WrittenDay], order: DateOrder, column: str) -> None:
    """Past a few slips, dates that need another order show that some were read wrongly too."""
    unread = [day for day in written if order not in day.readings]
    if _are_too_many(unread, written):
        example = next(day.cell for day in unread if day.readings)
        raise _unclear_order(
            f"In '{column}', '{example[:_QUOTED]}' cannot be read: it is not in the order {order}.",
            "Check $date_order. If the dates are in several orders, write them all in one.",
            column,
            ORDERS,
        )


def _swapped_back(read: dict[str, Day], column: str, may_swap: bool) -> dict[str, Day]:
    """The right days for the cells that a spreadsheet converted with day and month swapped.

    One that expects the month first turns 03/02/2024 into 2 March, and leaves 13/02/2024 as text.
    So the converted cells all fall on the 1st to the 12th, and the texts never do.
    """
    left_as_text = [day.first for text, day in read.items() if YEAR_LAST.fullmatch(text)]
    converted = {text: day.first for text, day in read.items() if _ISO_DAY.fullmatch(text)}
    if not left_as_text or not converted or any(day.day <= _MONTHS for day in left_as_text):
        return {}
    swapped = {
        text: date(day.year, day.day, day.month)
        for text, day in converted.items()
        if day.day <= _MONTHS and day.day != day.month
    }
    if all(day.day <= _MONTHS for day in converted.values()):
        as_read, if_swapped = converted.values(), (converted | swapped).values()
        if (
            not swapped
            or _span([*left_as_text, *as_read]) < _span([*left_as_text, *if_swapped]) / 2
        ):
            return {}
        if may_swap:
            return {text: Day(day) for text, day in swapped.items()}
        advice = "Set $date_order to the order of the dates that are text, to swap the others back."
    elif swapped and len(left_as_text) > _MONTHS and _span(left_as_text) > 31:
        # Sound dates have been added since, and cannot be told from the swapped ones.
        advice = "Export the file again, and open its dates as text."
    else:
        return {}
    example = next(text for text in read if YEAR_LAST.fullmatch(text))
    raise _unclear_order(
        f"A spreadsheet seems to have swapped day and month in part of '{column}': it left "
        f"{example} as text, and converted only dates that fit either order, such as "
        f"{next(iter(swapped))}.",
        advice,
        column,
        ["dmy", "mdy"],
    )


def _span(days: Sequence[date]) -> int:
    return (max(days) - min(days)).days


def _precision(read: dict[str, Day], written: Sequence[_WrittenDay]) -> Unit:
    """A stray `2024` among days counts as unreadable, and does not make them all years."""
    ranks = {text: UNITS.index(day.precision) for text, day in read.items()}
    for rank, unit in enumerate(UNITS):
        if not _are_too_many((x for x in written if ranks.get(x.text, 0) > rank), written):
            return unit
    return UNITS[-1]


def _unclear_order(
    cause: str, advice: str, column: str, candidates: Sequence[DateOrder]
) -> InvalidInput:
    return InvalidInput(
        cause,
        advice,
        code="ambiguous_dates",
        field="date_order",
        column=column,
        candidates=list(candidates),
    )
