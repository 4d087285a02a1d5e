"""A file of texts to score, read a row at a time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sentikappa.core.labels import is_number
from sentikappa.errors import InvalidInput
from sentikappa.reading.columns import Columns
from sentikappa.reading.formats import open_table
from sentikappa.reading.names import LONGEST_NAME, is_known_name, looks_like_label
from sentikappa.reading.options import TextOptions
from sentikappa.reading.rows import aliases, check_row, row_id
from sentikappa.reading.table import ReadAs, Table
from sentikappa.reading.upload import Upload
from sentikappa.settings import Settings

_MOST_WORDS_A_NAME = 4
_LONGEST_PROMPT = 500
_PROMPT = re.compile(
    r"[?:]$|\(optional\)|^(please )?(tell us|let us know|describe|explain|share your)\b", re.I
)


class TextRow(NamedTuple):
    id: str | None
    text: str
    aliases: tuple[str, ...]


def read_texts(
    file: Upload, options: TextOptions, settings: Settings
) -> tuple[ReadAs, Iterator[TextRow]]:
    """Rows in file order, those with a blank text included, so that answers line up with them.

    The format and the columns are settled, or refused, by this call. A fault further down the file
    is raised when its row is reached.
    """
    table = open_table(file, options, settings, min_columns=1)
    if not table.sample:
        raise InvalidInput("The file has a header but no rows.", field="file")
    if table.above_header:
        raise InvalidInput(
            f"Line {table.above_header[0]:,} looks like a row, but stands above the header. Send "
            "`header_row`.",
            field="header_row",
        )
    columns = Columns(table)
    text = columns.claim(options.text_column, "text_column")
    target = columns.claim(options.target_column, "target_column")
    ids = columns.claim(options.id_column, "id_column")
    if text is None:
        text = 0 if len(table.columns) == 1 else columns.infer_text()
    if options.header_row is None and _may_start_with_a_header(table, text):
        line = next(line for line, cells in table.read([text]) if cells[0].strip())
        raise InvalidInput(
            f"Line {line:,}, '{table.sample[0][text][:LONGEST_NAME]}', may be a header or a text. "
            f"Send `header_row={line}`, or `header_row=0` if the file has no header.",
            field="header_row",
            line=line,
        )
    ids = columns.infer_id() if ids is None and len(table.columns) > 1 else ids
    picks = [text if pick is None else pick for pick in (text, target, ids)]

    def rows() -> Iterator[TextRow]:
        blanks: list[TextRow] = []
        for number, (line, cells) in enumerate(table.read(picks), 1):
            check_row(number, line, cells[0], settings)
            about = () if target is None else aliases(cells[1])
            row = TextRow(None if ids is None else row_id(cells[2], line), cells[0], about)
            # Blank lines at the very end are not rows.
            if len(table.columns) == 1 and not row.text.strip():
                blanks.append(row)
                continue
            yield from blanks
            blanks.clear()
            yield row

    return table.read_with(text_column=text, target_column=target, id_column=ids), rows()


def _may_start_with_a_header(table: Table, column: int) -> bool:
    """With no labels to tell by, a header shows as a name or a prompt unlike the texts below."""
    if table.read_as.header_row != 0 or table.read_as.format in ("lines", "json", "jsonl"):
        return False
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
