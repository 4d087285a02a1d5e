"""A dataset from several files, each of which holds the texts of one label."""

import re
from collections.abc import Iterator, Sequence

from sentikappa.datasets.read_as import ReadAs
from sentikappa.reading.formats.json_records import looks_like_json
from sentikappa.reading.formats.lines import refuse_table_fields
from sentikappa.reading.formats.opening import open_table
from sentikappa.reading.formats.parquet import is_parquet
from sentikappa.reading.options import ReadOptions, split_list
from sentikappa.reading.tables.columns import Columns
from sentikappa.reading.tables.names import is_plain_name
from sentikappa.reading.tables.table import TEXT_AND_LABEL, Row, Table
from sentikappa.reading.upload import TextFile, Upload, as_text, unpack
from sentikappa.settings import Settings

_DELIMITER = re.compile(r"[,;\t|](?! )")
_HEADER_CHARACTERS = 100_000


def one_label_tables(
    files: Sequence[Upload], options: ReadOptions, settings: Settings
) -> list[Table]:
    """A file has one text a line, or is a table of which only the texts are read."""
    tables, taken = [], 0
    for upload, label in zip(files, split_list(options.file_labels), strict=True):
        file = unpack(upload, settings, taken=taken)
        taken += len(file.data)
        is_binary = file.workbook or is_parquet(file.data)
        text = None if is_binary else as_text(file, options.encoding, settings)
        if text is None or looks_like_json(text, file.suffix) or _has_header(text, options):
            refuse_table_fields(options, allowed=("text_column",))
            table = open_table(upload, options, settings, min_columns=1)
            tables.append(_texts_of_table(table, options, upload.name, label))
        else:
            refuse_table_fields(options)
            tables.append(_texts_of_lines(text, upload.name, label))
    return tables


def _has_header(text: TextFile, options: ReadOptions) -> bool:
    first = next(filter(str.strip, text.lines()), "")[:_HEADER_CHARACTERS]
    names = [name.strip().strip('"') for name in _DELIMITER.split(first)]
    return options.text_column in names or any(map(is_plain_name, names))


def _texts_of_table(table: Table, options: ReadOptions, name: str, label: str) -> Table:
    column = Columns(table, options).text()

    def rows() -> Iterator[Row]:
        return ((line, _labelled(cells[column], label)) for line, cells in table.rows())

    return Table(
        table.read_as,
        ["text", "label"],
        rows,
        TEXT_AND_LABEL,
        skipped=table.skipped,
        other_names={table.columns[column]: "text"},
        file_columns=table.columns,
        file_name=name,
    )


def _texts_of_lines(text: TextFile, name: str, label: str) -> Table:
    def rows() -> Iterator[Row]:
        return enumerate((_labelled(line, label) for line in text.lines()), 1)

    read_as = ReadAs(format="lines", encoding=text.encoding)
    return Table(read_as, ["text", "label"], rows, TEXT_AND_LABEL, file_name=name)


def _labelled(text: str, label: str) -> list[str]:
    """A blank line stays blank, and so is no row."""
    return [text, label if text.strip() else ""]
