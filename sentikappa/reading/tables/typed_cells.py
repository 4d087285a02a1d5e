"""Cells are read as text. For a workbook, these give back the numbers and dates that they were."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal

from sentikappa.reading.tables.table import Table

_DIGITS_KEPT = 15
"""A spreadsheet rounds a number that has more."""
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,20})(?:\.\d{1,25})?(?:e[+-]\d\d)?", re.ASCII)
_TIME = r"\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?"
_MOMENTS: dict[type[date] | type[time], re.Pattern[str]] = {
    date: re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d", re.ASCII),
    datetime: re.compile(rf"(?:19|2\d)\d\d-\d\d-\d\d[ T]{_TIME}", re.ASCII),
    time: re.compile(r"\d\d:\d\d:\d\d", re.ASCII),
}
_TRUTHS = {"True": True, "False": False, "true": True, "false": False}
_CODE = re.compile(r"0\d+|\+\d+|\d{16,}")


def typed_cell(cell: str) -> object:
    """The number, date, time or truth value that a cell plainly is; otherwise the cell itself.

    Nothing that a spreadsheet would alter counts, such as `007`, a long id or a time with a zone.
    """
    if _NUMBER.fullmatch(cell):
        number = Decimal(cell)
        is_exact = len(number.as_tuple().digits) <= _DIGITS_KEPT or repr(float(cell)) == cell
        return number if is_exact else cell
    for kind, pattern in _MOMENTS.items():
        if pattern.fullmatch(cell):
            with suppress(ValueError):
                return kind.fromisoformat(cell)
    return _TRUTHS.get(cell, cell)


def typed_columns(table: Table, text: int) -> list[int]:
    """The columns whose cells may be numbers or dates: all but those that are meant as text.

    Where the format has no types, codes such as `01234` show that a whole column is.
    """
    as_text = table.text_columns
    if as_text is None:
        as_text = {at for row in table.sample for at, x in enumerate(row) if _CODE.fullmatch(x)}
    return [at for at in range(len(table.columns)) if at != text and at not in as_text]
