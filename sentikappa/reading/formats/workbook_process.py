"""The process behind `workbook.py`. It imports nothing of the package, so that it starts at once.

In: a line of JSON with the request, then the workbook. Out: a line with the sheet chosen (or null)
and those to choose from, then lines that each hold a batch of rows. A last line gives, by column,
the last row in which text looks like a number or a date.
"""

import io
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_MOST_CELLS = 30_000_000
_BASE_BYTES, _BYTES_PER_BYTE = 200 * 2**20, 20
_EXACT_WHOLE_NUMBERS = 2**53
_LIKE_A_VALUE = re.compile(
    r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?|\d+[-:]\d\d[-:][\d:. T]+|[Tt]rue|[Ff]alse"
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

_Range = tuple[tuple[int, int], tuple[int, int]]


def main() -> None:
    wanted, min_columns, most_bytes, size, kind = json.loads(sys.stdin.buffer.readline())
    if sys.platform == "linux":
        import resource

        cap = min(_BASE_BYTES + _BYTES_PER_BYTE * size, max(2**30, 6 * most_bytes))
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    file = io.BytesIO(sys.stdin.buffer.read())
    book = CalamineWorkbook.from_filelike(file)
    if wanted is None:
        sheets = _with_data(book, kind, min_columns)
        names = [sheet.name for sheet in sheets]
        chosen = sheets[0] if len(sheets) == 1 else None
    else:
        names = book.sheet_names
        by_key = {str(position): name for position, name in enumerate(names, 1)}
        by_key |= {name.strip().lower(): name for name in names}
        name = by_key.get(wanted.strip().lower())
        chosen = None if name is None else _load(book, kind, name)
    print(json.dumps([None if chosen is None else chosen.name, names]))
    if chosen is not None:
        merged = _merged_in_ods(file, chosen.name) if kind == "ods" else chosen.merged_cell_ranges
        _write(chosen, merged or [], most_bytes)


def _load(book: CalamineWorkbook, kind: str, name: str) -> CalamineSheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=kind != "ods")
    if sheet.end is not None and (sheet.end[0] + 1) * (sheet.end[1] + 1) > _MOST_CELLS:
        raise MemoryError
    return sheet


def _with_data(book: CalamineWorkbook, kind: str, min_columns: int) -> list[CalamineSheet]:
    """The visible sheets that could hold the table; failing that, those with anything at all."""
    sheets = [
        _load(book, kind, about.name)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width >= min_columns]
    return tables or [sheet for sheet in sheets if sheet.height]


def _merged_in_ods(file: io.BytesIO, sheet: str) -> list[_Range]:
    """The ranges that span rows. calamine gives them for Excel's formats only."""
    import zipfile
    from xml.etree import ElementTree

    content = zipfile.ZipFile(file).read("content.xml")
    if b"number-rows-spanned" not in content:
        return []
    ranges: list[_Range] = []
    line = 0
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        if element.tag == f"{_ODS}table":
            if element.get(f"{_ODS}name") == sheet:
                break
            ranges, line = [], 0
        elif element.tag == f"{_ODS}table-row":
            column = 0
            for cell in element:
                if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    ranges.append(((line, column), (line + height - 1, column)))
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            line += int(element.get(f"{_ODS}number-rows-repeated", 1))
            element.clear()
    return ranges


def _write(sheet: CalamineSheet, merged: Iterable[_Range], most_bytes: int) -> None:
    if sheet.start is None:
        return
    # calamine gives the empty rows above the data, but not the empty columns to its left.
    margin = [""] * sheet.start[1]
    like_values: dict[int, int] = {}

    def written() -> Iterator[list[str]]:
        for line, cells in enumerate(sheet.iter_rows(), 1):
            for column, cell in enumerate(cells, len(margin)):
                if cell and isinstance(cell, str) and _LIKE_A_VALUE.fullmatch(cell):
                    like_values[column] = line
            yield [*margin, *map(_text, cells)]

    rows = _with_merged_cells_filled(written(), merged)
    while batch := list(islice(rows, 100)):
        line = json.dumps(batch, ensure_ascii=False, separators=(",", ":")).encode()
        most_bytes -= len(line)
        if most_bytes < 0:
            raise MemoryError
        sys.stdout.flush()
        sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.write(json.dumps(like_values).encode())


def _with_merged_cells_filled(
    rows: Iterable[list[str]], ranges: Iterable[_Range]
) -> Iterator[list[str]]:
    """Repeats a merged cell's value in each row that it covers, as the sheet shows it.

    Not across columns: a title that spans the table would become a header.
    """
    ends_by_first_row = defaultdict(list)
    for (first_row, column), (last_row, _) in ranges:
        ends_by_first_row[first_row].append((column, last_row))
    covering: list[tuple[int, int, str]] = []
    for number, cells in enumerate(rows):
        covering = [merged for merged in covering if merged[1] >= number]
        if any(cells):  # A row that only merged cells reach is part of a taller row above it.
            for column, _, value in covering:
                cells[column] = value
        for column, last_row in ends_by_first_row.get(number, ()):
            if column < len(cells):
                covering.append((column, last_row, cells[column]))
        yield cells


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT_WHOLE_NUMBERS:
        return str(int(value))
    return str(value)


if __name__ == "__main__":
    main()
