"""A table as an Excel workbook that people can read and fill in."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import IO, Any

from sentikappa.core.labels import is_number
from sentikappa.errors import InvalidInput

_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767
_ROWS_MEASURED = 200
_NARROWEST, _WIDEST, _WIDEST_TEXT = 9, 40, 80
_FILLED = 0.95
"""The share of a column's width that a wrapped line takes."""
_LINE_HEIGHT, _TALLEST = 15, 409
_ROWS_FITTED = 50_000
"""A row's height stays in memory until the workbook is closed. Excel fits the others itself."""
_ROOM_FOR_A_BUTTON = 4
_HIDDEN_IF_EMPTY = ("id", "target")
"""Many datasets have neither. The columns stay, since a returned sheet is known by its layout."""
_TRUTH_FORMAT = '"TRUE";"TRUE";"FALSE"'
_MOMENT_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def write_xlsx(
    rows: Iterable[Sequence[object]], file: IO[bytes], choices: Mapping[str, Sequence[str]] = {}
) -> None:
    """Writes a workbook, holding few rows in memory at a time.

    Strings stay strings, so none needs an apostrophe. Numbers, dates and truth values keep their
    types, and None is an empty cell. Rows that one sheet cannot hold go on in the next.

    Args:
        rows: The header, then the rest. The first of them decide the columns' widths.
        file: Where to write.
        choices: By header, the columns to fill in, each with the values that its list offers.

    Raises:
        InvalidInput: If a cell is longer than Excel allows.
    """
    from xlsxwriter import Workbook

    remaining = iter(rows)
    header = next(remaining)
    first_rows = [*islice(remaining, _ROWS_MEASURED)]
    remaining = chain(first_rows, remaining)
    with TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with Workbook(file, options) as workbook:
            writer = _Writer(workbook, header, _widths(header, first_rows, choices), choices)
            writer.add_sheet(islice(remaining, _EXCEL_ROWS - 1))
            for row in remaining:
                writer.add_sheet(chain([row], islice(remaining, _EXCEL_ROWS - 2)))
            writer.add_choices()


def too_long_for_excel(which: str) -> InvalidInput:
    cause = f"{which} than the {_EXCEL_CHARACTERS:,} that Excel can hold."
    return InvalidInput(cause, "Use CSV instead.", code="too_long_for_excel", field="format")


class _Writer:
    def __init__(
        self,
        workbook: Any,
        header: Sequence[object],
        widths: Sequence[int],
        choices: Mapping[str, Sequence[str]],
    ) -> None:
        self._workbook, self._header, self._widths = workbook, header, widths
        self._choices = choices
        self._number_formats: dict[str, Any] = {}

    def add_sheet(self, rows: Iterable[Sequence[object]]) -> None:
        from xlsxwriter.utility import xl_range_abs

        sheet, add_format = self._workbook.add_worksheet(), self._workbook.add_format
        for column, width in enumerate(self._widths):
            style = add_format({"valign": "top", "text_wrap": width >= _WIDEST})
            sheet.set_column(column, column, width, style)
        sheet.set_row(0, None, add_format({"bold": True, "valign": "top", "text_wrap": True}))
        sheet.freeze_panes(1, 0)
        empty = {place for place, name in enumerate(self._header) if name in _HIDDEN_IF_EMPTY}
        line = 0
        for line, row in enumerate(chain([self._header], rows)):
            if 0 < line <= _ROWS_FITTED and (count := self._line_count(row)) > 1:
                sheet.set_row(line, min(count * _LINE_HEIGHT, _TALLEST))
            self._write_row(sheet, line, row)
            if line and empty:
                empty = {x for x in empty if x >= len(row) or row[x] in (None, "")}
        for column in empty:
            sheet.set_column(column, column, self._widths[column], None, {"hidden": True})
        sheet.autofilter(0, 0, line, len(self._header) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
        for place, (name, values) in enumerate(self._choices.items()):
            column = self._header.index(name)
            cells = xl_range_abs(place, 0, place, len(values) - 1)
            rule = {
                "validate": "list",
                "source": f"=Choices!{cells}",
                "error_message": f"Choose one of: {', '.join(values)}"[:255],
            }
            sheet.data_validation(1, column, max(line, 1), column, rule)

    def add_choices(self) -> None:
        """On a hidden sheet, since a list that is written into its rule can hold no comma."""
        if self._choices:
            sheet = self._workbook.add_worksheet("Choices")
            sheet.hide()
            for line, values in enumerate(self._choices.values()):
                # A typed 1 is a number, which would not match the text "1".
                self._write_row(sheet, line, [*map(_as_typed, values)])

    def _line_count(self, cells: Sequence[object]) -> int:
        """Roughly how many lines the row's wrapped cells take. LibreOffice would show only one."""
        counts = [
            sum(
                math.ceil(_shown_length(part) / (width * _FILLED)) or 1 for part in cell.split("\n")
            )
            for cell, width in zip(cells, self._widths, strict=False)
            if width >= _WIDEST and isinstance(cell, str)
        ]
        return max(counts, default=1)

    def _write_row(self, sheet: Any, line: int, cells: Sequence[object]) -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                _write_text(sheet, line, column, cell)
            elif isinstance(cell, bool):
                sheet.write_boolean(line, column, cell, self._format(_TRUTH_FORMAT))
            elif isinstance(cell, date | time):
                sheet.write_datetime(line, column, cell, self._format(_MOMENT_FORMATS[type(cell)]))
            elif isinstance(cell, Decimal):
                sheet.write_number(line, column, float(cell), self._format(_digits_shown(cell)))
            elif cell is not None:
                sheet.write_number(line, column, cell)

    def _format(self, shown: str) -> Any:
        if shown not in self._number_formats:
            style = {"valign": "top", "num_format": shown}
            self._number_formats[shown] = self._workbook.add_format(style)
        return self._number_formats[shown]


def _write_text(sheet: Any, line: int, column: int, cell: str) -> None:
    if len(cell) > _EXCEL_CHARACTERS:
        raise too_long_for_excel(f"A cell of row {line:,} has {len(cell):,} characters, more")
    if cell.startswith("<r>") and cell.endswith("</r>"):
        # XlsxWriter would copy such a string into the file as XML.
        sheet.write_rich_string(line, column, cell[0], cell[1], cell[2:])
    elif cell:
        sheet.write_string(line, column, cell)


def _shown_length(text: str) -> int:
    """Chinese characters and emoji are about twice as wide as letters, and take more bytes."""
    return len(text) if text.isascii() else (len(text) + len(text.encode(errors="replace"))) // 2


def _as_typed(label: str) -> object:
    with suppress(ValueError):
        if is_number(label) and f"{float(label):g}" == label:
            return float(label)
    return label


def _digits_shown(number: Decimal) -> str:
    """Keeps the last zero of 1.50, and a long whole number from being shown as 1.2E+11."""
    whole, _, decimals = f"{number:f}".partition(".")
    if decimals.endswith("0"):
        return f"0.{'0' * len(decimals)}"
    return "0" if len(whole) > 10 and not decimals else "General"


def _widths(
    header: Sequence[object], rows: Sequence[Sequence[object]], choices: Mapping[str, Sequence[str]]
) -> list[int]:
    """In characters. A column that reaches `_WIDEST` wraps its lines."""
    widths = []
    for column, name in enumerate(map(str, header)):
        cells = [row[column] for row in rows if column < len(row) and row[column] is not None]
        with_button = [len(x) + _ROOM_FOR_A_BUTTON for x in (name, *choices.get(name, ()))]
        needed = max([_NARROWEST, *with_button, *(len(str(cell)) + 2 for cell in cells)])
        if name == "text":
            widths.append(min(max(needed, _WIDEST), _WIDEST_TEXT))
        else:
            widths.append(min(needed, _WIDEST))
    return widths
