"""From any source to a table. A file's content decides its format; its name only settles doubts."""

from os import PathLike
from typing import Any, TypeAlias

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.delimited import (
    delimited_table,
    likeliest_delimiter,
    only_cuts_prose,
    refuse_other_delimiter,
    stated_delimiter,
)
from sentikappa.reading.formats.items import item_rows, list_columns
from sentikappa.reading.formats.json_records import json_table, looks_like_json
from sentikappa.reading.formats.lines import lines_table
from sentikappa.reading.formats.parquet import is_parquet, parquet_table
from sentikappa.reading.formats.records import frame_table, records_table
from sentikappa.reading.formats.reply_cells import with_reply_columns
from sentikappa.reading.formats.tools import fasttext_table, without_apostrophes
from sentikappa.reading.formats.watson import targets_column, wants_a_label, with_watson_roles
from sentikappa.reading.formats.workbook import workbook_table
from sentikappa.reading.options import FileOptions, ReadOptions
from sentikappa.reading.tables.names import is_plain_name
from sentikappa.reading.tables.table import Table
from sentikappa.reading.upload import TextFile, Unpacked, Upload, as_text, as_upload, unpack
from sentikappa.settings import Settings

Source: TypeAlias = Any
"""A path, an upload, a list of dicts or of texts, or a pandas or Polars frame."""

_TABLE_SUFFIXES = (".csv", ".tsv")


def is_file(source: Source) -> bool:
    return isinstance(source, str | PathLike | Upload)


def open_table(
    source: Source,
    options: FileOptions,
    settings: Settings,
    *,
    min_columns: int,
    about_targets: bool = False,
) -> Table:
    """With `min_columns=1`, a text file may also be one value a line.

    With `about_targets`, Watson's replies give a row for each target without being told to.
    """
    if is_file(source):
        table = without_apostrophes(_file_table(source, options, settings, min_columns))
    elif isinstance(source, list | tuple):
        read_as, size = ReadAs(format="frame"), settings.max_request_bytes
        if source and hasattr(source[0], "columns"):
            advice = "Join them first, as `concat` does."
            raise InvalidInput("A list of frames is not one table.", advice, field="file")
        if source and isinstance(source[0], str):  # A list of texts has no header.
            options = options.model_copy(update={"header_row": 0})
        table = records_table(lambda: enumerate(source, 1), read_as, options, settings, size)
    else:
        table = frame_table(source, with_dated_index=isinstance(options, ReadOptions))
    if not table.sample:
        raise InvalidInput("There is a header but no rows.", field="file", columns=table.columns)
    table, rows_from = with_reply_columns(table, options), options.rows_from
    if rows_from is None and about_targets and wants_a_label(options):
        listed = targets_column(table)
        rows_from = listed if listed and listed in list_columns(table) else None
    if rows_from is not None:
        table = item_rows(table, rows_from, options, settings)
    return with_watson_roles(table, options)


def _file_table(
    source: Source, options: FileOptions, settings: Settings, min_columns: int
) -> Table:
    file = unpack(as_upload(source, settings), settings)
    if file.workbook:
        return workbook_table(file, options, settings, min_columns=min_columns)
    if options.sheet is not None:
        raise InvalidInput("The file is not a workbook.", "Leave out $sheet.", field="sheet")
    if is_parquet(file.data):
        return parquet_table(file.data, settings)
    text = as_text(file, options.encoding, settings)
    if delimiter := stated_delimiter(text, options):
        return delimited_table(text, delimiter, options, settings)
    if looks_like_json(text, file.suffix):
        return json_table(text, options, settings)
    if table := fasttext_table(text):
        return table
    delimiter = likeliest_delimiter(text, options)
    if delimiter is not None and (
        _is_table(text, delimiter, file, options)
        or (min_columns > 1 and not only_cuts_prose(text, delimiter))
    ):
        return delimited_table(text, delimiter, options, settings)
    if min_columns > 1:
        refuse_other_delimiter(text, options)
    if file.suffix in _TABLE_SUFFIXES:  # One column, whose quotes are honoured.
        return delimited_table(text, "|" if b"\t" in text.data else "\t", options, settings)
    return lines_table(text, options)


def _is_table(text: TextFile, delimiter: str, file: Unpacked, options: FileOptions) -> bool:
    """Prose is full of commas, so they make a table only on further evidence."""
    first = next(filter(str.strip, text.open()), "")[:100_000]
    if is_plain_name(first.strip().strip('"')):
        return False
    return bool(
        file.suffix in _TABLE_SUFFIXES
        or delimiter == "\t"
        or options.header_row
        or options.named_columns()
        or any(is_plain_name(cell.strip().strip('"')) for cell in first.split(delimiter))
    )
