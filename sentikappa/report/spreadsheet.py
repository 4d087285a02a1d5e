"""Tables as CSV and as Excel workbooks, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from tempfile import TemporaryDirectory
from typing import IO, Any, Literal, TypeAlias

from sentikappa.errors import InvalidInput
from sentikappa.formulas import escape_formula, unescape_formula

SpreadsheetFormat: TypeAlias = Literal["csv", "xlsx"]

BYTE_ORDER_MARK = "\ufeff"
"""Without it at the start of a CSV file, Excel garbles accents."""

_ROWS_A_CHUNK = 2_000
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """A cell that could be read as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(escape_formula, row) for row in rows)
    return buffer.getvalue()


def csv_rows(text: str) -> Iterator[list[str]]:
    """What `csv_text` was given, to be written as a workbook."""
    try:
        for row in csv.reader(io.StringIO(text, newline="")):
            yield [*map(unescape_formula, row)]
    except csv.Error:  # Its own limit on a cell is above Excel's.
        raise _too_long("A cell has more characters") from None


def csv_chunks(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """The same in UTF-8, a few rows at a time."""
    remaining = iter(rows)
    while text := csv_text(islice(remaining, _ROWS_A_CHUNK)):
        yield text.encode()


def write_xlsx(rows: Iterable[Sequence[object]], file: IO[bytes]) -> None:
    """Writes a workbook whose header is the first row, holding one row in memory at a time.

    Strings stay strings, so none needs an apostrophe; numbers stay numbers, and None is an empty
    cell. Rows that one sheet cannot hold go on in the next.

    Raises:
        InvalidInput: If a cell is longer than Excel allows.
    """
    from xlsxwriter import Workbook

    remaining = iter(rows)
    header = next(remaining)
    with TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with Workbook(file, options) as workbook:

            def new_sheet() -> Any:
                sheet = workbook.add_worksheet()
                sheet.freeze_panes(1, 0)
                _write_row(sheet, 0, header)
                return sheet

            sheet, line = new_sheet(), 1
            for row in remaining:
                if line == _EXCEL_ROWS:
                    sheet, line = new_sheet(), 1
                _write_row(sheet, line, row)
                line += 1


def _write_row(sheet: Any, line: int, cells: Sequence[object]) -> None:
    for column, cell in enumerate(cells):
        if cell is None or cell == "":
            continue
        if not isinstance(cell, str):
            sheet.write_number(line, column, cell)
        elif len(cell) > _EXCEL_CHARACTERS:
            raise _too_long(f"A cell of row {line:,} has {len(cell):,} characters, more")
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would copy such a string into the file as XML.
            sheet.write_rich_string(line, column, cell[0], cell[1], cell[2:])
        else:
            sheet.write_string(line, column, cell)


def _too_long(which: str) -> InvalidInput:
    cause = f"{which} than the {_EXCEL_CHARACTERS:,} that Excel can hold."
    return InvalidInput(cause, "Use CSV instead.", code="too_long_for_excel", field="format")
