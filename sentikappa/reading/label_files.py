"""A file of labels for rows that a dataset already has, such as a batch's spreadsheet."""

from typing import NamedTuple

from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.opening import Source, open_table
from sentikappa.reading.formats.tools import plain_labels
from sentikappa.reading.options import LabelFileOptions
from sentikappa.reading.tables.columns import Columns
from sentikappa.reading.tables.names import NO_VALUE, label_of, plain_id
from sentikappa.reading.tables.rows import row_id
from sentikappa.reading.upload import check_row_count
from sentikappa.settings import Settings


class LabelLine(NamedTuple):
    """What the file does not have is None."""

    line: int
    index: int | None  # type: ignore[assignment]
    id: str | None
    text: str | None
    labeller: str | None
    label: str
    """Empty where it was left blank."""
    came_filled: bool
    """Whether the file is a download of a dataset's rows, which holds their labels already."""


def read_label_file(
    source: Source, options: LabelFileOptions, settings: Settings
) -> list[LabelLine]:
    """The file's lines in order, without wholly blank ones."""
    table = plain_labels(open_table(source, options, settings, min_columns=2), options)
    columns, renames = Columns(table, options), options.renames()

    def named(*words: str) -> int | None:
        return next((c.position for c in columns.free() if c.words[-1:] == [*words]), None)

    index, text = named("index"), named("text")
    labeller = named("labeller") if (given := columns.given("labeller_column")) is None else given
    if (label := columns.label()) is None:
        raise columns.refusal("No column looks like the label", "label_column")
    if (ids := columns.id()) is None and index is None:
        ids = named("id")
    came_filled = table.columns[:5] == ["index", "id", "text", "label", "target"]
    lines: list[LabelLine] = []
    for line, cells in table.rows():
        if not "".join(cells).strip() or table.repeats_header(cells):
            continue
        check_row_count(len(lines) + 1, settings)
        number = "" if index is None else plain_id(cells[index].strip())
        if number and not (number.isdecimal() and len(number) < 19):
            cause = f"Line {line:,} has the index '{number[:40]}', which is no row's."
            raise InvalidInput(cause, field="file", line=line)
        key = label_of(cells[label])
        lines.append(
            LabelLine(
                line,
                int(number) if number else None,
                None if ids is None else row_id(cells[ids], line),
                None if text is None else cells[text],
                None if labeller is None else cells[labeller].strip() or None,
                renames.get(key, "" if key in NO_VALUE else key),
                came_filled,
            )
        )
    return lines
