"""JSON Lines, and JSON: an array of rows, alone or inside an object, or an object of columns."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import Any

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading.formats.records import Records, records_table
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.names import TEXT
from sentikappa.reading.tables.packed import Packer
from sentikappa.reading.tables.table import MAX_COLUMNS, Table, cell_text, check_shape
from sentikappa.reading.upload import TextFile, check_row_count
from sentikappa.settings import Settings

_START = re.compile(
    r'\s*(?:\{\s*"[^\n]*?"\s*:|\[\s*(?:\{|\[\s*["\d-]|"[^\n]*?"\s*[,\]]|(?:[\d.-]+|null),|\]\s*$))'
)
# Never inside a string: there the quote would be a closing one, which no letter can follow.
_OBJECT = re.compile(rb'\{\s*"\w')
_TOKEN = re.compile(r"[^\s,:]")
_CUT_SHORT = re.compile(r'"(?:[^"\\]|\\.)*+\\?\Z|.{0,12}\Z', re.DOTALL)
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_CHUNK, _MOST_VALUES_A_ROW = 2**18, 500_000


def looks_like_json(file: TextFile, suffix: str) -> bool:
    start = file.open().read(4096)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return re.search(r"^\s*[\[{]", start, re.MULTILINE) is not None
    return _START.match(start) is not None


def json_table(file: TextFile, options: FileOptions, settings: Settings) -> Table:
    scanner = _Scanner(file)
    opening = scanner.peek()
    keys = islice(scanner.members(), MAX_COLUMNS + 1) if opening in ("[", "{") else ()
    outline = {key: _pass_over(scanner) for key in keys}
    by_line = len(outline) <= MAX_COLUMNS and scanner.peek() != ""
    if by_line and options.takes_every_row():  # Parsing up to the limit would take long.
        check_row_count(file.data.count(b"\n{") + 1, settings)
    # The list that `rows_from` names belongs to a lone record, and is not the file's list of rows.
    is_lone_record = options.rows_from in outline and not all(
        isinstance(start, list | dict) for start in outline.values()
    )
    if by_line or is_lone_record:
        records: Callable[[], Records] = partial(_values, file)
    elif opening == "[":
        records = partial(_array, file)
    else:
        records = _inside_object(file, outline, settings)
    read_as = ReadAs(format="jsonl" if by_line else "json", encoding=file.encoding)
    return records_table(records, read_as, options, settings, len(file.data))


def check_body_rows(body: bytes, settings: Settings) -> None:
    """Refuses too many rows before the slow parsing of a request made of rows and their fields."""
    if body.count(b"{") > settings.max_rows:
        others = 1 + body.count(b'"fields"')
        objects = islice(_OBJECT.finditer(body), settings.max_rows + others + 1)
        check_row_count(sum(map(bool, objects)) - others, settings, "rows")


class _Scanner:
    """Walks through JSON a value at a time. Parsed whole, it can take twenty times its size."""

    def __init__(self, file: TextFile) -> None:
        self._file, self._text, self._at, self.line = file.open(), "", 0, 1

    def peek(self) -> str:
        """The next character that is no space, comma or colon; at the end, none."""
        while not (token := _TOKEN.search(self._text, self._at)):
            self._move(len(self._text))
            if not self._read_more():
                return ""
        self._move(token.start())
        return token[0]

    def value(self) -> Any:
        """The value that `peek` has found."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                if len(self._text) - end > 2 or not self._read_more():  # A number may go on.
                    self._move(end)
                    return value
            except json.JSONDecodeError as error:
                if not (_CUT_SHORT.match(self._text, error.pos) and self._read_more()):
                    line = self.line + self._text.count("\n", self._at, error.pos)
                    raise self.refusal(f"{error.msg}, line {line:,}") from error
            except (ValueError, ArithmeticError, RecursionError) as error:
                raise self.refusal("It is nested too deeply, or a number is too long") from error

    def members(self) -> Iterator[str]:
        """Each key of the next object, or position in the next array. Take each one's value."""
        close, count = "}" if self.peek() == "{" else "]", 0
        self._at += 1
        while self.peek() != close:
            key = cell_text(self.value()) if close == "}" else str(count)
            if not self.peek():
                raise self.refusal("A bracket never closes")
            yield key
            count += 1
        self._at += 1

    def refusal(self, cause: str) -> InvalidInput:
        cause = f"What starts on line {self.line:,} is not valid JSON. {cause}."
        return InvalidInput(cause, field="file", line=self.line)

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        rest = self._text[self._at :]
        if sum(map(rest.count, ",[{")) > _MOST_VALUES_A_ROW:
            raise TooLarge(f"The row on line {self.line:,} has too many values.", field="file")
        if more := self._file.read(max(_CHUNK, len(rest) // 2)):
            self._text, self._at = rest + more, 0
        return bool(more)


def _values(file: TextFile) -> Records:
    scanner = _Scanner(file)
    while scanner.peek():
        yield scanner.line, scanner.value()


def _array(file: TextFile, key: str | None = None) -> Records:
    """The items of the document, or of its member `key`."""
    scanner = _Scanner(file)
    for name in scanner.members() if key is not None else ():
        if name == key:
            break
        _pass_over(scanner)
    first_line = scanner.line
    for place in scanner.members():
        yield scanner.line if scanner.line > first_line else int(place) + 1, scanner.value()
    if key is None and scanner.peek():
        raise scanner.refusal("More follows the array's end")


def _pass_over(scanner: _Scanner) -> Any:
    """Gives the next value, with only its first member."""
    opening = scanner.peek()
    if opening not in ("[", "{"):
        return scanner.value()
    members = ((key, scanner.value()) for key in scanner.members())
    first = dict(islice(members, 1))
    for _ in members:
        pass
    return first if opening == "{" else list(first.values())


def _inside_object(
    file: TextFile, outline: dict[str, Any], settings: Settings
) -> Callable[[], Records]:
    """The rows of a document that is one object: wrapped in it, or in one of pandas's layouts."""
    starts = list(outline.values())

    def whole_members() -> Iterator[tuple[str, Any]]:
        scanner = _Scanner(file)
        return ((key, scanner.value()) for key in scanner.members())

    if isinstance(outline.get("columns"), list) and isinstance(outline.get("data"), list):
        header = [name for _, name in _array(file, "columns")]
        return lambda: enumerate(chain([header], (row for _, row in _array(file, "data"))), 1)
    arrays = [
        key
        for key, start in outline.items()
        if isinstance(start, list) and start and isinstance(start[0], dict | list)
    ]
    by_column = all(isinstance(start, list) for start in starts)
    if len(arrays) > 1:
        cause = f"The JSON holds several lists of rows: {cell_text(arrays[:10])}."
        raise InvalidInput(cause, "Keep one of them.", field="file")
    has_texts = any(key.lower() in TEXT and key not in arrays for key in outline)
    if arrays and not (by_column and has_texts):
        return partial(_array, file, arrays[0])
    if not by_column and not all(isinstance(start, dict) for start in starts):
        return partial(_values, file)
    if by_column or all(key.isdigit() for key in starts[0]):
        check_shape(len(outline))
        return _zipped(file) if by_column else _transposed(file, settings)
    return lambda: enumerate(({"id": key, **_as_row(row)} for key, row in whole_members()), 1)


def _as_row(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"value": value}


def _zipped(file: TextFile) -> Callable[[], Records]:
    scanner, columns = _Scanner(file), {}
    for name in scanner.members():
        packer = Packer([0])
        packer.extend([cell_text(scanner.value())] for _ in scanner.members())
        columns[name] = packer.finish()[0]
    if len(set(map(len, columns.values()))) > 1:
        raise InvalidInput("The JSON's columns are not of one length.", field="file")
    return lambda: enumerate(
        (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)), 1
    )


def _transposed(file: TextFile, settings: Settings) -> Callable[[], Records]:
    """Each row waits as JSON, which is far smaller than its parsed cells."""
    scanner, names = _Scanner(file), list[str]()
    rows = defaultdict[str, bytearray](bytearray)
    for name in scanner.members():
        for key in scanner.members():
            cell = json.dumps(cell_text(scanner.value()), ensure_ascii=False)
            rows[key] += f",[{len(names)},{cell}]".encode()
            check_row_count(len(rows), settings)
        names.append(name)
    return lambda: (
        (number, {names[at]: cell for at, cell in json.loads(b"[" + row[1:] + b"]")})
        for number, row in enumerate(rows.values(), 1)
    )
