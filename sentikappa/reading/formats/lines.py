"""Plain text with one value a line: alone, or beside a file of labels."""

from collections.abc import Collection, Iterator
from itertools import islice

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.grid import grid_table
from sentikappa.reading.options import FileOptions, ReadOptions
from sentikappa.reading.tables.names import is_plain_name
from sentikappa.reading.tables.table import TEXT_AND_LABEL, Row, Table
from sentikappa.reading.upload import TextFile, Upload, as_text, unpack
from sentikappa.settings import Settings

_TABLE_FIELDS = ("delimiter", "sheet", "header_row", "where", "rows_from")


def lines_table(file: TextFile, options: FileOptions) -> Table:
    def rows() -> Iterator[Row]:
        return ((line, [value]) for line, value in enumerate(file.lines(), 1))

    return grid_table(rows, ReadAs(format="lines", encoding=file.encoding), options, len(file.data))


def paired_table(texts: Upload, labels: Upload, options: ReadOptions, settings: Settings) -> Table:
    """A dataset from a file of one text a line, and another of one label a line."""
    refuse_table_fields(options)
    first = as_text(unpack(texts, settings), options.encoding, settings)
    second = as_text(unpack(labels, settings, taken=len(first.data)), options.encoding, settings)
    return _paired_table(first, second)


def refuse_table_fields(options: ReadOptions, allowed: Collection[str] = ()) -> None:
    for field, value in options:
        if (
            value is not None
            and field not in allowed
            and (field in _TABLE_FIELDS or "_column" in field)
        ):
            advice = f"Leave out ${field}, which is for a single table."
            raise InvalidInput("Only the texts of these files are read.", advice, field=field)


def _paired_table(texts: TextFile, labels: TextFile) -> Table:
    label_header = int(is_plain_name(next(labels.lines(), "")))
    text_header = int(label_header and is_plain_name(next(texts.lines(), "")))
    sides = (texts, text_header), (labels, label_header)
    # A blank last line is a missing value only if the other file has something on that line.
    counts = [_last_filled_line(file) - header for file, header in sides]
    if any(sum(1 for _ in file.lines()) - header < max(counts) for file, header in sides):
        raise InvalidInput(
            f"There are {counts[0]:,} texts but {counts[1]:,} labels.",
            "$file and $labels_file each need one a line, in the same order.",
            code="unequal_files",
            field="labels_file",
        )

    def rows() -> Iterator[Row]:
        values = (islice(file.lines(), header, None) for file, header in sides)
        return enumerate(zip(*values, strict=False), 1 + text_header)

    return Table(
        ReadAs(format="lines", encoding=texts.encoding), ["text", "label"], rows, TEXT_AND_LABEL
    )


def _last_filled_line(file: TextFile) -> int:
    return max((line for line, value in enumerate(file.lines(), 1) if value.strip()), default=0)
