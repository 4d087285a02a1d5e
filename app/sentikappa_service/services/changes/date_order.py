"""Keeping one order of day, month and year in a column that several files fill."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import numpy as np
from pydantic import Field

from sentikappa.core.dates import DateOrder, Dates, Moments, holds_dates, read_dates
from sentikappa.core.results import Document
from sentikappa.core.snapshot import Snapshot
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.suggestions import spread_rows
from sentikappa_service.services.datasets.versions import Version

_ROWS_TRIED_FIRST, _FILES_TRIED = 1_000, 15
_SWAPPABLE_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")


class AddedDates(Document):
    """How an added file's column of dates was read."""

    column: str
    first: date
    last: date
    order: DateOrder | None = Field(description="Null if every order reads them alike.")
    rewritten: bool = Field(
        description="Whether they are stored year first, since the dataset's have another order "
        "or a spreadsheet has swapped day and month."
    )


def in_one_order(
    opened: Version, rows: Snapshot, stated: DateOrder | None
) -> tuple[Snapshot, list[AddedDates]]:
    """Writes an added file's dates year first, where their order is not that of the stored ones.

    A column is read in one order, so they would otherwise be misread or refused.

    Args:
        opened: The dataset's newest version.
        rows: The added file's.
        stated: The order that the user gave for that file.
    """
    columns, described = dict(rows.columns), []
    for name, cells in rows.columns.items():
        if not holds_dates(name, cells) or not (settled := _settled(opened, name, cells, stated)):
            continue  # What is wrong with them is said when they are used.
        dates, separator = settled
        if separator:
            columns[name] = _year_first(cells, dates, separator)
        about = {"first": dates.first, "last": dates.last, "order": dates.order}
        described.append(AddedDates(column=name, **about, rewritten=bool(separator)))
    return replace(rows, columns=columns), described


def _settled(
    opened: Version, name: str, cells: Sequence[str], stated: DateOrder | None
) -> tuple[Dates, str | None] | None:
    """What the cells mean, and the separator with which to write them year first, if need be."""
    earliest = _earliest_cells(opened, name)
    swapped = _swapped(earliest, name)
    dates, separator = _read(cells, name, None) or _swapped(cells, name), None
    if dates is None or dates.order is not None:
        stored = swapped.order if swapped else _stored_order(opened, name)
        if stated or (dates is None and stored):
            dates = _read(cells, name, stated or stored) or dates
        if dates is None:
            return None
        if dates.were_swapped or (dates.order != stored and (stored or stated)):
            separator = "-"
    if swapped or dates.were_swapped:
        before = swapped or _read(earliest, name, None)
        if before and (alike := _swapped_alike(earliest, before, cells, dates, name)):
            return alike, None
    # A spreadsheet's swapped dates are known by their form, which sound ones must not share.
    return dates, "/" if swapped and dates.precision == "day" else separator


def _swapped_alike(
    stored: Sequence[str], before: Dates, cells: Sequence[str], alone: Dates, name: str
) -> Dates | None:
    """The file's dates, if they lie closer once they are put right along with the stored ones.

    A file of a month's first twelve days shows no swap by itself. `before` and `alone` are what
    the stored cells and the file's give when each are read apart.
    """
    together = _swapped([*stored, *cells], name)
    if together is None:
        return None
    earlier, own = np.split(together.moments, [len(stored)])
    if np.isnat(own).all() or _spread(earlier, own) > _spread(before.moments, alone.moments):
        return None
    return together._replace(moments=own)


def _spread(first: Moments, second: Moments) -> int:
    """The seconds that each part spans, and that both do."""
    parts = first, second, np.append(first, second)
    return sum(int((np.nanmax(x) - np.nanmin(x)).astype(np.int64)) for x in parts)


def _year_first(cells: Sequence[str], dates: Dates, separator: str) -> list[str]:
    has_clock = (dates.moments > dates.moments.astype("datetime64[D]")).any()
    written = np.datetime_as_string(dates.moments, "s" if has_clock else "D").tolist()
    pairs = zip(cells, written, strict=True)
    return [cell if moment == "NaT" else moment.replace("-", separator) for cell, moment in pairs]


def _swapped(cells: Sequence[str], name: str) -> Dates | None:
    """The right dates, if a spreadsheet has swapped day and month in some."""
    readings = (_read(cells, name, order) for order in _SWAPPABLE_ORDERS)
    return next((dates for dates in readings if dates and dates.were_swapped), None)


def _earliest_cells(opened: Version, name: str) -> list[str]:
    """Some of each early file's. Swapped dates are stored as they came only from the start on."""
    files = opened.file_rows[:_FILES_TRIED]
    rows = np.concatenate(
        [spread_rows(np.arange(x.start, x.stop), _ROWS_TRIED_FIRST) for x in files]
    )
    return opened.column(name, rows[opened.has_rows(rows)]) if name in opened.column_places else []


def _read(cells: Sequence[str], name: str, order: DateOrder | None) -> Dates | None:
    with suppress(InvalidInput):
        return read_dates(cells, name, order)
    return None


def _stored_order(opened: Version, name: str) -> DateOrder | None:
    """None if the dataset's dates leave it open."""
    if opened.dataset.read_as.date_order or name not in opened.column_places:
        return opened.dataset.read_as.date_order
    for rows in (opened.all_rows[:_ROWS_TRIED_FIRST], opened.all_rows):
        if (dates := _read(opened.column(name, rows), name, None)) and dates.order:
            return dates.order
    return None
