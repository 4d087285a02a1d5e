"""Which format a file is in. Its content decides; its name only settles doubts."""

from sentikappa.errors import InvalidInput
from sentikappa.reading.delimited import delimited_table, likeliest_delimiter, stated_delimiter
from sentikappa.reading.json_records import json_table, looks_like_json
from sentikappa.reading.lines import lines_table
from sentikappa.reading.names import is_plain_name
from sentikappa.reading.options import FileOptions
from sentikappa.reading.parquet import is_parquet, parquet_table
from sentikappa.reading.table import Table
from sentikappa.reading.upload import TextFile, Upload, as_text, unpack
from sentikappa.reading.workbook import workbook_table
from sentikappa.settings import Settings


def open_table(
    upload: Upload, options: FileOptions, settings: Settings, *, min_columns: int
) -> Table:
    """With `min_columns=1`, a text file may also be one value a line."""
    file = unpack(upload, settings)
    if file.workbook:
        return workbook_table(file.data, file.workbook, options, settings, min_columns=min_columns)
    if options.sheet is not None:
        raise InvalidInput("`sheet` was sent, but the file is not a workbook.", field="sheet")
    if is_parquet(file.data):
        return parquet_table(file.data, settings)
    text = as_text(file, options.encoding, settings)
    if delimiter := stated_delimiter(text, options):
        return delimited_table(text, delimiter, options, settings)
    if looks_like_json(text, file.suffix):
        return json_table(text, options, settings)
    delimiter = likeliest_delimiter(text, options)
    if min_columns == 1:
        return _table_or_lines(text, delimiter, file.suffix, options, settings)
    if delimiter is None:
        if not any(map(str.strip, text.open())):
            raise InvalidInput("The file is empty.", field="file")
        raise InvalidInput(
            "No comma, semicolon, tab or | divides the file into a text and a label. Send its "
            "`delimiter`; or, for one text a line, `labels_file` or `file_labels`.",
            field="delimiter",
        )
    return delimited_table(text, delimiter, options, settings)


def _table_or_lines(
    text: TextFile, delimiter: str | None, suffix: str, options: FileOptions, settings: Settings
) -> Table:
    """Prose is full of commas, so they make a table only on further evidence."""
    named_as_table = suffix in (".csv", ".tsv")
    first = next(filter(str.strip, text.open()), "")
    if delimiter is not None and not is_plain_name(first.strip().strip('"')):
        has_header = any(is_plain_name(cell.strip().strip('"')) for cell in first.split(delimiter))
        stated = options.header_row or options.named_columns()
        if named_as_table or has_header or stated or delimiter == "\t":
            return delimited_table(text, delimiter, options, settings)
    if named_as_table:
        # One column, whose quotes are honoured.
        return delimited_table(text, "\t", options, settings)
    return lines_table(text, options)
