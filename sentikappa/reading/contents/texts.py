"""A file of texts to score, read a row at a time."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from sentikappa.core.labels import is_number
from sentikappa.datasets.read_as import ReadAs, Skipped
from sentikappa.errors import InvalidInput
from sentikappa.reading.contents.each_target import rows_by_target, target_column
from sentikappa.reading.formats.grid import ABOVE_HEADER, unsure_header
from sentikappa.reading.formats.opening import Source, open_table
from sentikappa.reading.options import TextOptions
from sentikappa.reading.tables.columns import Columns
from sentikappa.reading.tables.names import is_known_name, is_plain_name, looks_like_label
from sentikappa.reading.tables.rows import aliases, check_row, row_id
from sentikappa.reading.tables.summaries import body_rows
from sentikappa.reading.tables.table import Table
from sentikappa.reading.tables.typed_cells import typed_columns
from sentikappa.reading.upload import check_row_count
from sentikappa.settings import Settings

_HEADER_WITHIN = 4
_MOST_WORDS_A_NAME = 4
_LONGEST_PROMPT = 500
_PROMPT = re.compile(
    r"[?:]$|\(optional\)|^(please )?(tell us|let us know|describe|explain|share your)\b", re.I
)


class TextRow(NamedTuple):
    id: str | None
    text: str
    aliases: tuple[str, ...]
    cells: Sequence[str]
    """The whole row, as it was written."""


class TextsToScore(NamedTuple):
    read_as: ReadAs
    columns: list[str]
    rows: Iterator[TextRow]
    skipped: Skipped
    """Further header rows and closing summaries. Complete once `rows` has ended."""
    typed_columns: list[int]
    """Those whose numbers and dates are not meant as text."""


def open_texts(source: Source, options: TextOptions, settings: Settings) -> TextsToScore:
    """Rows in file order, blank ones included, so that answers line up with them.

    Raises:
        InvalidInput: If the format or the columns are unclear. A fault further down the file is
            raised when its row is reached.
    """
    table = open_table(source, options, settings, min_columns=1)
    if above := [line for reason, line in table.skipped if reason == ABOVE_HEADER]:
        cause = f"Line {above[0]:,} looks like a row, but stands above the header."
        raise InvalidInput(cause, "Give $header_row.", field="header_row", line=above[0])
    columns, skipped = Columns(table, options), Skipped(count=0, reasons=[])
    text = columns.text()
    target = target_column(columns, has_word_list=options.each_target is not None)
    if options.header_row is None:
        _refuse_possible_header(table, text)
    ids = columns.other_id(text) if (ids := columns.id()) is None else ids

    def rows() -> Iterator[TextRow]:
        header = table.columns[text]
        for number, (line, cells) in enumerate(body_rows(table, text, None, skipped), 1):
            check_row(number, line, content := cells[text], settings)
            yield TextRow(
                None if ids is None else row_id(cells[ids], line),
                "" if header in content and table.repeats_header(cells) else content,
                () if target is None else aliases(cells[target]),
                cells,
            )

    read_as = columns.read_as().model_copy(update={"each_target": options.each_target})
    found = rows()
    if options.each_target and target is None:
        found = _for_each_target(found, options.each_target, settings)
    return TextsToScore(read_as, table.columns, found, skipped, typed_columns(table, text))


def _for_each_target(
    rows: Iterator[TextRow], word_list: Mapping[str, Sequence[str]], settings: Settings
) -> Iterator[TextRow]:
    """A text that mentions none of the names keeps one row, with no target."""
    split = rows_by_target(rows, attrgetter("text"), word_list, settings)
    for number, (row, name) in enumerate(split, 1):
        check_row_count(number, settings)
        yield row if name is None else row._replace(aliases=(name,))


def _refuse_possible_header(table: Table, column: int) -> None:
    """For a table that was read without one. It may stand on top, or below a title."""
    if table.read_as.header_row != 0 or table.read_as.format in ("lines", "json", "jsonl", "frame"):
        return
    filled = ((line, cells[column]) for line, cells in table.rows() if "".join(cells).strip())
    top = [*islice(filled, _HEADER_WITHIN)]
    if named := [(line, cell) for line, cell in top if is_plain_name(cell)]:
        raise unsure_header(*named[0])
    if _may_start_with_a_header(table, column):
        raise unsure_header(*top[0])


def _may_start_with_a_header(table: Table, column: int) -> bool:
    """With no labels to tell by, a header shows as a name or a prompt unlike the texts below."""
    if any(looks_like_label(cell) or is_number(cell) for cell in table.sample[0]):
        return False
    first, *rest = (cells[column].strip() for cells in table.sample)
    if _PROMPT.search(first[:_LONGEST_PROMPT]):
        alike = sum(bool(_PROMPT.search(text[:_LONGEST_PROMPT])) for text in rest)
    elif 0 < len(first.split()) <= _MOST_WORDS_A_NAME and not first.endswith((".", "!")):
        size = len(first.split()), len(first)
        alike = 0 if is_known_name(first) else sum((len(x.split()), len(x)) <= size for x in rest)
    else:
        return False
    return alike < len(rest) / 4
