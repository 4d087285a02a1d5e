"""A file of texts to score, read a row at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from app.errors import InvalidInput
from app.reading.columns import Columns
from app.reading.formats import open_table
from app.reading.options import TextOptions
from app.reading.rows import aliases, check_row, row_id
from app.reading.upload import Upload
from app.settings import Settings


class TextRow(NamedTuple):
    id: str | None
    text: str
    aliases: tuple[str, ...]


def read_texts(file: Upload, options: TextOptions, settings: Settings) -> Iterator[TextRow]:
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

    return rows()
