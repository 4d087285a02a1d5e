"""JSON Lines, and JSON: an array of rows, alone or inside an object, or an object of columns."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading.grid import grid_table
from sentikappa.reading.options import FileOptions
from sentikappa.reading.rows import check_row_count
from sentikappa.reading.table import SAMPLE_ROWS, ReadAs, Row, Table, cell_text, check_width
from sentikappa.reading.upload import TextFile
from sentikappa.settings import Settings

_Records = Iterator[tuple[int, Any]]
_Path = tuple[str, ...]

_START = re.compile(
    r'\s*(?:\{\s*"[^\n]*?"\s*:|\[\s*(?:\{|\[\s*["\d-]|"[^\n]*?"\s*[,\]]|(?:[\d.-]+|null),|\]\s*$))'
)
# Never inside a string: there the quote would be a closing one, which no letter can follow.
_OBJECT = re.compile(rb'\{\s*"\w')
_SPACE = re.compile(r"\s*")
_GAP = re.compile(r"[\s,]*")
# Numbers stay as they were written, so long ids keep their digits.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_DEEPEST_COLUMN = 3
_BRACKETS_PER_ROW = 10


def looks_like_json(file: TextFile, suffix: str) -> bool:
    start = file.open().read(4096)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return start.lstrip().startswith(("[", "{"))
    return _START.match(start) is not None


def json_table(file: TextFile, options: FileOptions, settings: Settings) -> Table:
    if file.data.count(b"{") + file.data.count(b"[") > settings.max_rows * _BRACKETS_PER_ROW:
        raise TooLarge(
            f"The JSON holds too many objects; the limit is {settings.max_rows:,} rows.",
            field="file",
        )
    by_line = _is_json_lines(file)
    if by_line and options.takes_every_row():  # Parsing up to the limit would take long.
        check_row_count(file.data.count(b"\n{") + 1, settings)
    read_as = ReadAs(format="jsonl" if by_line else "json", encoding=file.encoding)
    records: Callable[[], _Records] = lambda: _lines(file) if by_line else _document(file)  # noqa: E731
    top = [record for _, record in islice(records(), SAMPLE_ROWS)]
    if not top:
        raise InvalidInput("The JSON holds no rows.", field="file")
    if not any(isinstance(record, dict) for record in top):
        return grid_table(lambda: map(_as_cells, records()), read_as, options)

    paths = list(dict.fromkeys(path for record in top for path in _paths(record)))
    check_width(len(paths))

    def read(picks: Sequence[int]) -> Iterator[Row]:
        picked = [paths[pick] for pick in picks]
        return ((line, [_cell(record, path) for path in picked]) for line, record in records())

    columns = [cell_text(".".join(path)) for path in paths]
    return Table(read_as, columns, [[_cell(row, path) for path in paths] for row in top], read)


def check_body_rows(body: bytes, settings: Settings) -> None:
    """Before the slow parsing of a request whose only objects are itself and its rows."""
    if body.count(b"{") > settings.max_rows:
        objects = islice(_OBJECT.finditer(body), settings.max_rows + 2)
        check_row_count(sum(map(bool, objects)) - 1, settings, "rows")


def _is_json_lines(file: TextFile) -> bool:
    first, second = [*islice(filter(str.strip, file.open()), 2), "", ""][:2]
    if not second:
        return False
    try:
        _DECODER.decode(first)
    except (ValueError, RecursionError):
        return False
    return True


def _lines(file: TextFile) -> _Records:
    for number, line in enumerate(file.open(), 1):
        if line.strip():
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _invalid(error, number) from error


def _document(file: TextFile) -> _Records:
    """An array's items come one at a time, so that they are never all in memory."""
    text = file.open().read()
    at = _skip(_SPACE, text, 0)
    in_array = text.startswith("[", at)
    at = _skip(_SPACE, text, at + in_array)
    line, counted, number = 1, 0, 0
    has_lines = "\n" in text.strip()
    while at < len(text) and not (in_array and text[at] == "]"):
        line += text.count("\n", counted, at)
        counted = at
        number += 1
        try:
            record, at = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            raise _invalid(error, getattr(error, "lineno", line)) from error
        at = _skip(_GAP, text, at)
        if not in_array and number == 1 and at == len(text):
            yield from enumerate(_rows_inside(record), 1)
        else:
            yield line if has_lines else number, record
    if in_array and text[at : at + 1000].strip() != "]":
        cause = "The array never closes" if at == len(text) else "More follows the array's end"
        raise _invalid(ValueError(cause), line + text.count("\n", counted, at))


def _rows_inside(whole: Any) -> list[Any]:
    """The rows of a document that is one object: wrapped in it, or in one of pandas's layouts."""
    if not isinstance(whole, dict) or not whole:
        return [whole]
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        return [whole["columns"], *whole["data"]]
    values = list(whole.values())
    arrays = [
        key
        for key, value in whole.items()
        if isinstance(value, list) and value and isinstance(value[0], dict | list)
    ]
    if len(arrays) > 1:
        raise InvalidInput(
            f"The JSON holds several lists of rows ({cell_text(arrays[:10])}). Send one of them.",
            field="file",
        )
    if arrays:
        return list(whole[arrays[0]])
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(whole, cells, strict=True)) for cells in zip(*values, strict=True)]
    if all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in values[0]):
            check_width(len(whole))
            keys = dict.fromkeys(key for column in values for key in column)
            return [{name: column.get(key) for name, column in whole.items()} for key in keys]
        return [{"id": key, **row} for key, row in whole.items()]
    return [whole]


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _invalid(error: Exception, line: int) -> InvalidInput:
    cause = (
        "It is nested too deeply"
        if isinstance(error, RecursionError)
        else getattr(error, "msg", error)
    )
    return InvalidInput(f"Line {line:,} is not valid JSON. {cause}.", field="file", line=line)


def _as_cells(record: tuple[int, Any]) -> Row:
    line, value = record
    return line, list(map(cell_text, value if isinstance(value, list) else [value]))


def _paths(record: Any, parent: _Path = ()) -> Iterator[_Path]:
    if isinstance(record, dict) and len(parent) < _DEEPEST_COLUMN:
        for key, value in record.items():
            yield from _paths(value, (*parent, key))
    elif parent:
        yield parent


def _cell(record: Any, path: _Path) -> str:
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return cell_text(record)
