"""Plain text with one value a line: alone, beside a file of labels, or one file per label."""

from collections.abc import Iterator, Sequence
from itertools import islice

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.grid import grid_table
from sentikappa.reading.options import FileOptions, ReadOptions, split_list
from sentikappa.reading.tables.names import is_plain_name
from sentikappa.reading.tables.table import TEXT_AND_LABEL, Row, Table
from sentikappa.reading.upload import TextFile, Upload, as_text, unpack
from sentikappa.settings import Settings

_TABLE_FIELDS = ("delimiter", "sheet", "header_row", "where", "rows_from")


def lines_table(file: TextFile, options: FileOptions) -> Table:
    def rows() -> Iterator[Row]:
        return ((line, [value]) for line, value in enumerate(file.lines(), 1))

    return grid_table(rows, ReadAs(format="lines", encoding=file.encoding), options, len(file.data))


def line_tables(
    files: Sequence[Upload], labels_file: Upload | None, options: ReadOptions, settings: Settings
) -> list[Table]:
    """A dataset from files of one text a line, whose labels come apart from them."""
    file_labels = split_list(options.file_labels)
    if len(files) != (len(file_labels) or 1) or bool(file_labels) == (labels_file is not None):
        raise InvalidInput(
            f"There are {len(files)} files of texts, and {len(file_labels)} labels for them.",
            "Give $file_labels one label for each file, in order; or one file and a $labels_file. "
            "Tables are read one at a time.",
            code="file_labels",
            field="file_labels" if labels_file is None else "labels_file",
            files=[file.name for file in files],
        )
    for field, value in options:
        if value is not None and (field in _TABLE_FIELDS or "_column" in field):
            advice = f"Leave out ${field}, which is for tables."
            raise InvalidInput("Each line of these files is one text.", advice, field=field)
    texts: list[TextFile] = []
    for upload in [*files, *filter(None, [labels_file])]:
        file = unpack(upload, settings, taken=sum(len(text.data) for text in texts))
        texts.append(as_text(file, options.encoding, settings))
    if labels_file is not None:
        return [_paired_table(*texts)]
    return list(map(_one_label_table, texts, [file.name for file in files], file_labels))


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


def _one_label_table(texts: TextFile, name: str, label: str) -> Table:
    def rows() -> Iterator[Row]:
        return enumerate(([text, label if text.strip() else ""] for text in texts.lines()), 1)

    return Table(
        ReadAs(format="lines", encoding=texts.encoding),
        ["text", "label"],
        rows,
        TEXT_AND_LABEL,
        file_name=name,
    )


def _last_filled_line(file: TextFile) -> int:
    return max((line for line, value in enumerate(file.lines(), 1) if value.strip()), default=0)
