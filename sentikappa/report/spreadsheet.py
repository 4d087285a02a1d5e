"""Tables as CSV, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, TypeAlias

from sentikappa.formulas import escape_formula, unescape_formula
from sentikappa.report.workbook import too_long_for_excel

SpreadsheetFormat: TypeAlias = Literal["csv", "xlsx"]

BYTE_ORDER_MARK = "\ufeff"
"""Without it at the start of a CSV file, Excel garbles accents."""

_ROWS_A_CHUNK = 2_000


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
        raise too_long_for_excel("A cell has more characters") from None


def csv_chunks(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """The same in UTF-8, a few rows at a time."""
    remaining = iter(rows)
    while text := csv_text(islice(remaining, _ROWS_A_CHUNK)):
        yield text.encode()
