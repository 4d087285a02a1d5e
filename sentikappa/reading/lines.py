"""Plain text with one value a line: alone, beside a file of labels, or one file per label."""

from collections.abc import Iterator, Sequence
from itertools import islice

from sentikappa.errors import InvalidInput
from sentikappa.reading.grid import grid_table
from sentikappa.reading.names import is_plain_name
from sentikappa.reading.options import FileOptions
from sentikappa.reading.table import SAMPLE_ROWS, ReadAs, Row, Table
from sentikappa.reading.upload import TextFile


def lines_table(file: TextFile, options: FileOptions) -> Table:
    def rows() -> Iterator[Row]:
        return ((line, [value]) for line, value in enumerate(_values(file), 1))

    return grid_table(rows, ReadAs(format="lines", encoding=file.encoding), options)


def paired_table(texts: TextFile, labels: TextFile) -> Table:
    text_count, label_count = _length(texts), _length(labels)
    label_header = int(is_plain_name(next(_values(labels), "")))
    text_header = int(label_header and is_plain_name(next(_values(texts), "")))
    count = text_count - text_header
    # A blank last line is a missing value only if the other file has something on that line.
    longest = max(count, label_count - label_header)
    if any(
        sum(1 for _ in file.open()) - header < longest
        for file, header in ((texts, text_header), (labels, label_header))
    ):
        raise InvalidInput(
            f"`file` has {count:,} texts but `labels_file` has {label_count - label_header:,} "
            "labels. Each needs one a line, in the same order.",
            field="labels_file",
        )

    def read(picks: Sequence[int]) -> Iterator[Row]:
        pairs = zip(
            islice(_values(texts), text_header, None),
            islice(_values(labels), label_header, None),
            strict=False,
        )
        for line, pair in enumerate(pairs, 1 + text_header):
            if pair[0].strip() or pair[1].strip():
                yield line, [pair[pick] for pick in picks]

    sample = [cells for _, cells in islice(read((0, 1)), SAMPLE_ROWS)]
    return Table(ReadAs(format="lines", encoding=texts.encoding), ["text", "label"], sample, read)


def one_label_table(texts: TextFile, name: str, label: str) -> Table:
    def read(picks: Sequence[int]) -> Iterator[Row]:
        for line, text in enumerate(_values(texts), 1):
            if text.strip():
                yield line, [(text, label)[pick] for pick in picks]

    sample = [cells for _, cells in islice(read((0, 1)), SAMPLE_ROWS)]
    read_as = ReadAs(format="lines", encoding=texts.encoding)
    return Table(read_as, ["text", "label"], sample, read, file_name=name)


def _values(file: TextFile) -> Iterator[str]:
    return (line.rstrip("\r\n") for line in file.open())


def _length(file: TextFile) -> int:
    """The number of the last line with content."""
    return max((line for line, value in enumerate(file.open(), 1) if value.strip()), default=0)
