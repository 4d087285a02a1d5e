"""CSV, TSV and their kin: which delimiter, and whether quotes are quoting or plain text."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec, module_from_spec
from itertools import dropwhile, islice
from typing import Any

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading.formats.grid import grid_table
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.names import LONGEST_NAME, is_known_name, looks_like_label
from sentikappa.reading.tables.table import Row, Table, first_rows
from sentikappa.reading.upload import TextFile, check_row_count, line_ends
from sentikappa.settings import Settings

_CANDIDATES = "\t|;,"
"""Rarest in prose first, which settles a last tie."""
_ALWAYS_QUOTED = ",;"
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?\1*\s*', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")
_ESCAPED = re.compile(r'\\([\\"])')
_LABEL_AT_AN_END = (
    re.compile(r"(?P<mark>[^\w\s-]) ?(?P<label>-?\w{1,20})$"),
    re.compile(r"^(?P<label>-?\w{1,20}) ?(?P<mark>[^\w\s])"),
)
_TOP_LINES = 400
_LONGEST_LINE, _MOST_CUTS = 2**24, 500_000
_MANY_LINES, _JUDGED_CHARACTERS = 20, 100_000


def _own_csv_module() -> Any:
    """The limit on a cell's length belongs to the module, and the user's copy must keep its own."""
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(_LONGEST_LINE)
    return module


_csv = _own_csv_module()


class _BrokenQuotes(InvalidInput):
    code = "broken_quotes"


def _quote_error(line: int, kind: type[InvalidInput] = _BrokenQuotes) -> InvalidInput:
    return kind(
        f"A quote in the row starting on line {line:,} never closes, or closes in the wrong place.",
        'Put the whole text in double quotes, and write each quote inside it as "".',
        field="file",
        line=line,
    )


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quoting: bool = True
    spaced: bool = False
    """A space follows each delimiter, as in `text, label`."""
    backslashes: bool = False
    """A quote inside quotes follows a backslash, as Spark writes it."""

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        reader, separator = self.reader(lines), self.delimiter + " " * self.spaced
        line, row_count, has_paragraphs = 1, 0, False
        lists: list[int] = []
        try:
            for cells in reader:
                if reader.line_num > line:
                    inner = _LINE_END.split(separator.join(cells)[:_JUDGED_CHARACTERS])
                    pieces = [part.split(separator) for part in inner if part]
                    whole = [part for part in pieces if len(part) >= len(cells)]
                    if _are_rows(whole, cells, len(pieces)):
                        raise _quote_error(line)
                    if len(whole) >= max(len(inner) - 1, _MANY_LINES):
                        lists.append(line)
                    else:
                        has_paragraphs = True
                yield line, cells
                line, row_count = reader.line_num + 1, row_count + 1
        except _csv.Error as error:
            raise _quote_error(line) from error
        # With no other column to tell by: many lines in one cell, where texts have one line each.
        if lists and not has_paragraphs and row_count > _MANY_LINES * len(lists):
            raise _quote_error(lists[0], InvalidInput)

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> Any:
        return _csv.reader(
            self._guarded(lines),
            delimiter=self.delimiter,
            quoting=_csv.QUOTE_MINIMAL if self.quoting else _csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )

    def parses(self, lines: Iterable[str]) -> bool:
        try:
            deque(self.rows(lines), maxlen=0)
        except _BrokenQuotes:
            return False
        return True

    def _guarded(self, lines: Iterable[str]) -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            if len(line) > _MOST_CUTS and (
                len(line) > _LONGEST_LINE or line.count(self.delimiter) > _MOST_CUTS
            ):
                raise TooLarge(f"Line {number:,} is over the limit for one row.", field="file")
            if self.backslashes:
                line = _ESCAPED.sub(lambda found: found[1].replace('"', '""'), line)
            yield "" if number == 1 and _SEP_LINE.fullmatch(line) else line


def _are_rows(lines: list[list[str]], cells: Sequence[str], line_count: int) -> bool:
    """Whether a row of several lines is really several rows, between two stray quotes.

    Then nearly every line has a cell in some other column, and many are like the row's own.
    """
    broken = next(at for at, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
    for at, own in enumerate(cells):
        if at != broken and len(lines) > 1:
            # What follows a comma in prose starts with a space.
            place, after = (at, at + 1) if at < broken else (at - len(cells),) * 2
            found = Counter(pieces[place] for pieces in lines if pieces[after][:1] != " ")
            found -= Counter([own])
            blank, count = found.pop("", 0), found.total()
            alike = sum(n for value, n in found.items() if _is_like(value, own, repeats=n > 1))
            if blank + count >= 0.8 * (line_count - 1) and (2 * alike >= count > 0 or blank > 3):
                return True
    return False


def _is_like(value: str, own: str, *, repeats: bool) -> bool:
    if len(value) > LONGEST_NAME or (len(value) == 3 and value.isdigit() and len(own) < 2):
        return False  # A clause, or what follows the comma in `1,000`.
    if looks_like_label(value) and (not own or looks_like_label(own)):
        return True
    return re.sub(r"\d+", "0", value) == re.sub(r"\d+", "0", own) or (repeats and not own.isdigit())


def delimited_table(
    file: TextFile, delimiter: str, options: FileOptions, settings: Settings
) -> Table:
    cut = [line for line in _top_lines(file) if delimiter in line]
    spaced = (
        delimiter != " "
        and any(line.count(delimiter) == line.count(f"{delimiter} ") for line in cut[:1])
        and all(f"{delimiter} " in line or f'{delimiter}"' in line for line in cut)
    )
    usual = _Dialect(delimiter, spaced=spaced)
    dialects = [usual, replace(usual, backslashes=True)] if file.holds(b'\\"') else [usual]
    dialect = last_resort = replace(usual, quoting=delimiter in _ALWAYS_QUOTED)
    if dialects != [last_resort]:
        unquoted = not file.holds(b'"')
        dialect = next((d for d in dialects if unquoted or d.parses(file.open())), last_resort)
    read_as = ReadAs(
        format="tsv" if delimiter == "\t" else "csv",
        encoding=file.encoding,
        delimiter=delimiter,
        quoting=dialect.quoting,
    )
    table = grid_table(lambda: dialect.rows(file.open()), read_as, options, len(file.data))
    if options.takes_every_row() and line_ends(file.data) >= settings.max_rows:
        # Counting is several times quicker than reading, which will name any broken line.
        above = table.read_as.header_row or 0
        filled = filter(str.strip, map("".join, dialect.reader(file.open())))
        with suppress(_csv.Error):
            count = sum(map(bool, islice(filled, above + settings.max_rows + 1)))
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
            "That cannot be a delimiter.",
            "$delimiter must be the word tab, or one character other than a quote.",
            field="delimiter",
        )
    return delimiter


def likeliest_delimiter(file: TextFile, options: FileOptions) -> str | None:
    """The one that cuts the first rows most evenly, and leaves names or labels as cells."""
    top = _top_lines(file)
    scores = {delimiter: _score(top, delimiter, options) for delimiter in _CANDIDATES}
    # Quotes do not close for a character that only stands inside quoted cells.
    best = max(scores, key=lambda mark: (scores[mark], _Dialect(mark).parses(top[:20])))
    return best if scores[best] else None


def only_cuts_prose(file: TextFile, delimiter: str) -> bool:
    """Whether it mostly stands between clauses, as a comma does in one text a line."""
    cut = [line.split(delimiter) for line in _top_lines(file) if delimiter in line]
    clauses = sum(x[-1][:1] == " " and " " in x[-1].strip() and " " in x[0] for x in cut)
    return clauses > len(cut) / 2


def refuse_other_delimiter(file: TextFile, options: FileOptions) -> None:
    """Lines such as `Profit rose@positive` must not pass for texts without labels."""
    lines, labels = [line.strip() for line in _top_lines(file)], options.named_labels()
    for pattern in _LABEL_AT_AN_END:
        found = filter(None, map(pattern.search, lines))
        marks = Counter(x["mark"] for x in found if looks_like_label(x["label"], labels))
        for mark, count in marks.items():
            if count > 0.8 * len(lines):
                cause = f"The lines seem to hold a text and a label, with {mark!r} between them."
                raise InvalidInput(cause, "If so, give that as $delimiter.", field="delimiter")


def _top_lines(file: TextFile) -> list[str]:
    """The first lines with content, past any comments or `sep=` line; of long ones, the ends."""
    ends = (line if len(line) < 20_000 else line[:10_000] + line[-10_000:] for line in file.open())
    lines = [line for _, (line,) in first_rows((0, [line]) for line in ends)[:_TOP_LINES]]
    rest = dropwhile(lambda line: line.startswith("#") or _SEP_LINE.fullmatch(line), lines)
    return list(rest) or lines


def _score(lines: list[str], delimiter: str, options: FileOptions) -> float:
    labels, best = options.named_labels(), 0.0
    for quoting in {True, delimiter in _ALWAYS_QUOTED}:
        rows = list(_Dialect(delimiter, quoting).reader(lines, strict=False))
        cut = [cells for cells in rows if len(cells) > 1]
        if not cut or 3 * len(cut) < len(rows):
            continue
        even = Counter(map(len, cut)).most_common(1)[0][1] / len(rows)
        labelled = sum(any(looks_like_label(cell, labels) for cell in cells[:50]) for cells in cut)
        named = max(sum(map(is_known_name, cells[:50])) for cells in cut[:5])
        if even > 0.5 or labelled > len(rows) / 3 or named > 1:
            best = max(best, even + labelled / len(rows) / 2 + min(named, 2) ** 2 / 8)
    return best
