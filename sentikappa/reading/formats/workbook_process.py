"""The process behind `workbook.py`. It imports nothing of the package, so that it starts at once.

In: a line of JSON with the request, then the workbook. Out: a line with the sheet chosen (or null)
and those to choose from, then lines that each hold a batch of rows.
"""

import io
import json
import sys
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_MOST_CELLS = 30_000_000
_BASE_BYTES, _BYTES_PER_BYTE = 200 * 2**20, 20
_EXACT_WHOLE_NUMBERS = 2**53


def main() -> None:
    wanted, min_columns, most_bytes, size = json.loads(sys.stdin.buffer.readline())
    if sys.platform == "linux":
        import resource

        cap = min(_BASE_BYTES + _BYTES_PER_BYTE * size, max(2**30, 6 * most_bytes))
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    if wanted is None:
        sheets = _with_data(book, min_columns)
        names = [sheet.name for sheet in sheets]
        chosen = sheets[0] if len(sheets) == 1 else None
    else:
        names = book.sheet_names
        by_key = {str(position): name for position, name in enumerate(names, 1)}
        by_key |= {name.strip().lower(): name for name in names}
        name = by_key.get(wanted.strip().lower())
        chosen = None if name is None else _load(book, name)
    print(json.dumps([None if chosen is None else chosen.name, names]))
    if chosen is not None:
        _write(chosen, most_bytes)


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.end is not None and (sheet.end[0] + 1) * (sheet.end[1] + 1) > _MOST_CELLS:
        raise MemoryError
    return sheet


def _with_data(book: CalamineWorkbook, min_columns: int) -> list[CalamineSheet]:
    """The visible sheets that could hold the table; failing that, those with anything at all."""
    sheets = [
        _load(book, about.name)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width >= min_columns]
    return tables or [sheet for sheet in sheets if sheet.height]


def _write(sheet: CalamineSheet, most_bytes: int) -> None:
    if sheet.start is None:
        return
    # calamine gives the empty rows above the data, but not the empty columns to its left.
    margin = [""] * sheet.start[1]
    rows = ([*margin, *map(_text, cells)] for cells in sheet.iter_rows())
    while batch := list(islice(rows, 100)):
        line = json.dumps(batch, ensure_ascii=False, separators=(",", ":")).encode()
        most_bytes -= len(line)
        if most_bytes < 0:
            raise MemoryError
        sys.stdout.flush()
        sys.stdout.buffer.write(line + b"\n")


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT_WHOLE_NUMBERS:
        return str(int(value))
    return str(value)


if __name__ == "__main__":
    main()
