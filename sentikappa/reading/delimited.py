"""CSV, TSV and their kin: which delimiter, and whether quotes are quoting or plain text."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from typing import TYPE_CHECKING

from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading.grid import grid_table
from sentikappa.reading.names import is_known_name, looks_like_label
from sentikappa.reading.options import FileOptions
from sentikappa.reading.rows import check_row_count
from sentikappa.reading.table import ReadAs, Row, Table
from sentikappa.reading.upload import TextFile, line_ends
from sentikappa.settings import Settings

if TYPE_CHECKING:
    from _csv import Reader

csv.field_size_limit(2**31 - 1)

_CANDIDATES = "\t|;,"
"""Rarest in prose first, which settles a last tie."""
_ALWAYS_QUOTED = ",;"
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?\1*\s*', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")
_TOP_LINES = 400
_MOST_DELIMITERS_A_LINE = 1_000_000


class _BrokenQuotes(InvalidInput):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"A quote in the row starting on line {line:,} never closes, or closes in the middle "
            'of a cell. Put the whole text in double quotes, and write each quote inside it as "".',
            field="file",
            line=line,
        )


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quoting: bool = True
    spaced: bool = False
    """A space follows each delimiter, as in `text, label`."""

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        reader = self._reader(lines)
        line = 1
        try:
            for cells in reader:
                if reader.line_num > line and _swallowed_rows(cells, self.delimiter):
                    raise _BrokenQuotes(line)
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise _BrokenQuotes(line) from error

    def count_filled(self, lines: Iterable[str], most: int) -> int:
        """How many rows have content, up to `most`. Several times quicker than `rows`."""
        filled = filter(str.strip, map("".join, self._reader(lines)))
        try:
            return sum(map(bool, islice(filled, most)))
        except csv.Error:
            return 0  # `rows` will name the line.

    def _reader(self, lines: Iterable[str]) -> "Reader":
        return csv.reader(
            self._guarded(lines),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=True,
        )

    def _guarded(self, lines: Iterable[str]) -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            most = _MOST_DELIMITERS_A_LINE
            if len(line) > most and line.count(self.delimiter) > most:
                raise TooLarge(f"Line {number:,} has over {most:,} cells.", field="file")
            yield "" if number == 1 and _SEP_LINE.fullmatch(line) else line


def delimited_table(
    file: TextFile, delimiter: str, options: FileOptions, settings: Settings
) -> Table:
    top = _top_lines(file)
    cut = [line for line in top if delimiter in line]
    spaced = (
        delimiter != " "
        and any(line.count(delimiter) == line.count(f"{delimiter} ") for line in cut[:1])
        and all(f"{delimiter} " in line or f'{delimiter}"' in line for line in cut)
    )
    dialect = _Dialect(delimiter, spaced=spaced)
    if delimiter not in _ALWAYS_QUOTED and b'"' in file.data:
        try:
            deque(dialect.rows(file.open()), maxlen=0)
        except _BrokenQuotes:
            dialect = replace(dialect, quoting=False)
    read_as = ReadAs(
        format="tsv" if delimiter == "\t" else "csv",
        encoding=file.encoding,
        delimiter=delimiter,
        quoting=dialect.quoting,
    )
    table = grid_table(lambda: dialect.rows(file.open()), read_as, options)
    if options.takes_every_row() and line_ends(file.data) >= settings.max_rows:
        above = table.read_as.header_row or 0
        count = dialect.count_filled(file.open(), above + settings.max_rows + 1)
        check_row_count(count - above, settings)
    return table


def stated_delimiter(file: TextFile, options: FileOptions) -> str | None:
    """From the request, or from the `sep=` line that Excel understands."""
    if options.delimiter is None:
        sep_line = _SEP_LINE.fullmatch(file.open().readline(100))
        return sep_line[1] if sep_line else None
    delimiter = _SPELT_OUT.get(options.delimiter.lower(), options.delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InvalidInput(
            "`delimiter` must be `tab` or one character, other than a quote.", field="delimiter"
        )
    return delimiter


def likeliest_delimiter(file: TextFile, options: FileOptions) -> str | None:
    """The one that cuts the first rows most evenly, and leaves names or labels as cells."""
    top = _top_lines(file)
    scores = {delimiter: _score(top, delimiter, options) for delimiter in _CANDIDATES}
    best = max(scores, key=lambda mark: (scores[mark], _quotes_close(top, mark)))
    return best if scores[best] else None


def _quotes_close(lines: list[str], delimiter: str) -> bool:
    """They do not for a character that only stands inside quoted cells."""
    try:
        list(islice(csv.reader(lines, delimiter=delimiter, strict=True), 20))
    except csv.Error:
        return False
    return True


def _top_lines(file: TextFile) -> list[str]:
    """The first lines with content, past any comments or `sep=` line."""
    lines = list(islice(filter(str.strip, file.open()), _TOP_LINES))
    rest = dropwhile(lambda line: line.startswith("#") or _SEP_LINE.fullmatch(line), lines)
    return list(rest) or lines


def _score(lines: list[str], delimiter: str, options: FileOptions) -> float:
    quotings = (
        [csv.QUOTE_MINIMAL] if delimiter in _ALWAYS_QUOTED else [csv.QUOTE_MINIMAL, csv.QUOTE_NONE]
    )
    labels = options.named_labels()
    starts = [line if len(line) < 100_000 else line[:50_000] + line[-50_000:] for line in lines]
    best = 0.0
    for quoting in quotings:
        rows = list(csv.reader(starts, delimiter=delimiter, quoting=quoting))  # type: ignore[arg-type]
        cut = [cells for cells in rows if len(cells) > 1]
        if not cut or 3 * len(cut) < len(rows):
            continue
        even = Counter(map(len, cut)).most_common(1)[0][1] / len(rows)
        labelled = sum(any(looks_like_label(cell, labels) for cell in cells[:50]) for cells in cut)
        named = max(sum(map(is_known_name, cells[:50])) for cells in cut[:5])
        if even > 0.5 or labelled > len(rows) / 3 or named > 1:
            best = max(best, even + labelled / len(rows) / 2 + min(named, 2) ** 2 / 8)
    return best


def _swallowed_rows(cells: Sequence[str], delimiter: str) -> bool:
    """Whether a cell of several lines is really several rows, between two stray quotes.

    Then each of its lines has a label, just where the row as a whole has one.
    """
    broken = next(at for at, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
    lines = [line.split(delimiter) for line in _LINE_END.split(delimiter.join(cells)) if line]
    if len(lines) < 2 or any(len(pieces) < len(cells) for pieces in lines):
        return False
    places = (at if at < broken else at - len(cells) for at in range(len(cells)) if at != broken)
    return any(all(looks_like_label(pieces[at]) for pieces in lines) for at in places)
