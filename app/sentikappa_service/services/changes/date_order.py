"""Keeping one order of day, month and year in a column that several files fill."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import numpy as np
from pydantic import Field

from sentikappa.core.dates import DateOrder, Dates, holds_dates, read_dates
from sentikappa.core.results import Document
from sentikappa.core.snapshot import Snapshot
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.suggestions import spread_rows
from sentikappa_service.services.datasets.versions import Version

_ROWS_TRIED_FIRST = 1_000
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
        if not holds_dates(name, cells):
            continue
        first_swapped = _swapped_in_first_file(opened, name)
        dates, rewritten = _read(cells, name, None) or _swapped(cells, name), False
        if dates is None or dates.order is not None:
            stored = first_swapped.order if first_swapped else _stored_order(opened, name)
            if stated or (dates is None and stored):
                dates = _read(cells, name, stated or stored) or dates
            if dates is None:  # What is wrong with them is said when they are used.
                continue
            rewritten = dates.were_swapped or (dates.order != stored and bool(stored or stated))
        # A spreadsheet's swapped dates are known by their form, which sound ones must not share.
        if first_swapped and dates.precision == "day":
            columns[name], rewritten = _year_first(cells, dates, "/"), True
        elif rewritten:
            columns[name] = _year_first(cells, dates, "-")
        span = {"first": dates.first, "last": dates.last}
        described.append(AddedDates(column=name, **span, order=dates.order, rewritten=rewritten))
    return replace(rows, columns=columns), described


def _year_first(cells: Sequence[str], dates: Dates, separator: str) -> list[str]:
    has_clock = (dates.moments > dates.moments.astype("datetime64[D]")).any()
    written = np.datetime_as_string(dates.moments, "s" if has_clock else "D").tolist()
    pairs = zip(cells, written, strict=True)
    return [cell if moment == "NaT" else moment.replace("-", separator) for cell, moment in pairs]


def _swapped(cells: Sequence[str], name: str) -> Dates | None:
    """The right dates, if a spreadsheet has swapped day and month in some."""
    readings = (_read(cells, name, order) for order in _SWAPPABLE_ORDERS)
    return next((dates for dates in readings if dates and dates.were_swapped), None)


def _swapped_in_first_file(opened: Version, name: str) -> Dates | None:
    """Its cells are stored as they came, and are put right each time that they are read."""
    first = opened.file_rows[0]
    if name not in first.columns:
        return None
    rows = spread_rows(np.arange(first.stop), _ROWS_TRIED_FIRST)
    return _swapped(opened.column(name, rows), name)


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
