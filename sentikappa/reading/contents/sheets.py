"""A sheet: a file of labels for rows that a dataset already has, such as a batch's spreadsheet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sentikappa.core.labels import commonest
from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.contents.earlier_files import DROPPED, KEPT, EarlierFiles
from sentikappa.reading.contents.own_downloads import LABELLER_PREFIX
from sentikappa.reading.formats.opening import Source, open_table
from sentikappa.reading.formats.tools import is_own_export, plain_labels
from sentikappa.reading.matching.keys import target_key
from sentikappa.reading.matching.rows import RowNames
from sentikappa.reading.options import SheetOptions
from sentikappa.reading.tables.columns import Column, Columns
from sentikappa.reading.tables.names import NO_VALUE, label_of
from sentikappa.reading.tables.rows import aliases, row_id
from sentikappa.reading.tables.table import Table
from sentikappa.reading.upload import check_row_count
from sentikappa.settings import Settings

_OF_BATCH = ["index", "id", "text", "target", "label"]
_OF_DATASET = ["index", "id", "text", "label", "target"]


class SheetLine(NamedTuple):
    """One line's cells. What the sheet does not have is blank."""

    row_number: int
    """As a spreadsheet shows it. A text with line breaks takes several lines, but one row."""
    line_number: int
    row_index: str
    id: str | None
    text: str
    target: str
    """As `target_key` gives it."""
    labeller: str
    label: str
    by_labeller: Sequence[str] = ()
    """Its cells in the columns of the sheet's `shown_labellers`."""


@dataclass(frozen=True)
class Sheet:
    read_as: ReadAs
    columns: list[str]
    sheets: Sequence[str]
    """Those that a workbook offers."""
    lines: list[SheetLine] = field(repr=False)
    """Without wholly blank ones."""
    found_labels: dict[str, int]
    """The commonest labels as the file has them, before any is renamed or left out."""
    shown_labellers: Sequence[str] = ()
    """Those who have a column of their own, as in a download of the dataset's rows."""
    unread_columns: Sequence[Column] = field(default=(), repr=False)
    """Those that have no role here, and had none in the dataset's files."""

    @property
    def names(self) -> RowNames:
        lines = self.lines
        return RowNames([x.id for x in lines], [x.text for x in lines], [x.target for x in lines])

    @property
    def has_layout_of_batch(self) -> bool:
        """Whether it began as a batch's sheet, which ends with its empty labels."""
        return self.columns[:5] == _OF_BATCH and not self.has_layout_of_download

    @property
    def has_layout_of_download(self) -> bool:
        """Whether it began as a download of the rows of a dataset or of shares, with its labels."""
        columns = self.columns
        is_of_shares = columns[:6] == [*_OF_BATCH, "copy_group"]
        return bool(self.shown_labellers) or columns[:5] == _OF_DATASET or is_of_shares

    @property
    def has_layout_of_predictions(self) -> bool:
        """Whether it may have begun as an experiment's, in which the systems follow the labels."""
        return self.columns[:4] == _OF_DATASET[:4] and len(self.columns) > 4


def read_sheet(
    source: Source, options: SheetOptions, earlier: EarlierFiles, settings: Settings
) -> Sheet:
    """Reads a sheet. A column that the dataset's files had keeps its role.

    Raises:
        InvalidInput: If the format is unclear, or which column has the labels or names the rows.
    """
    table = plain_labels(open_table(source, options, settings, min_columns=2), options)
    try:
        return _read(table, options, earlier, settings)
    except InvalidInput as error:
        error.facts |= {"columns": table.columns, "sheets": table.sheets}
        raise


def _read(table: Table, options: SheetOptions, earlier: EarlierFiles, settings: Settings) -> Sheet:
    passed_over = [x for role in (KEPT, DROPPED) for x in earlier.columns_for(role, table.columns)]
    columns = Columns(replace(table, reserved=frozenset(passed_over)), options)

    def take(role: str, word: str) -> int | None:
        """The column that was named; or the sheets' own; or the one that had this role before."""
        if (given := columns.given(role)) is not None:
            return given
        free = columns.free()
        before = [] if is_own_export(table) else earlier.columns_for(role, table.columns)
        found = [c for c in free if c.header in before] or [c for c in free if c.words == [word]]
        return columns.take(found[0].position, role) if found else None

    index, text = take("index_column", "index"), take("text_column", "text")
    ids, target = take("id_column", "id"), take("target_column", "target")
    labeller = take("labeller_column", "labeller")
    own_label = [c for c in columns.free() if c.header == "label"]
    if own_label and options.label_column is None:
        label: int | None = columns.take(own_label[0].position, "label_column")
    elif (label := take("label_column", "label")) is None:
        label = columns.label()
    if label is None:
        raise columns.refusal("No column looks like the label", "label_column")
    if ids is None and index is None:
        ids = columns.id()
        ids = _kept_id_column(columns, earlier) if ids is None else ids
        if ids is None and text is None:
            raise columns.refusal("No column says which row each line is for", "id_column")

    own_renames = None if options.label_map is None else options.renames()
    renames, _ = earlier.label_rules(own_renames, None)
    # A sheet from this service holds the scale's own labels, whatever the first file held.
    settled = set(earlier.scale.labels) - set(own_renames or ())
    renames = {old: new for old, new in renames.items() if old not in settled}
    blanks = (NO_VALUE - {*renames, *earlier.scale.labels}) | options.dropped_labels()
    lines, found = list[SheetLine](), Counter[str]()
    places = [
        len(table.columns) if at is None else at for at in (index, ids, text, target, labeller)
    ]
    shown = [at for at, x in enumerate(table.columns) if x.startswith(LABELLER_PREFIX)]
    for row_number, line, cells in _numbered_rows(table):
        check_row_count(len(lines) + 1, settings)
        index_cell, id_cell, text_cell, target_cell, who = map([*cells, ""].__getitem__, places)
        key = label_of(cells[label])
        found[key] += 1
        lines.append(
            SheetLine(
                row_number,
                line,
                index_cell.strip(),
                row_id(id_cell, line),
                text_cell,
                target_key(aliases(target_cell)),
                who.strip(),
                "" if key in blanks else renames.get(key, key),
                tuple(cells[at] for at in shown),
            )
        )
    read_as = columns.read_as().model_copy(
        update={"label_map": renames, "drop_labels": sorted(options.dropped_labels())}
    )
    found = Counter({key: count for key, count in found.items() if key not in NO_VALUE})
    labellers = [table.columns[at].removeprefix(LABELLER_PREFIX) for at in shown]
    unread = [c for c in columns.free() if c.header not in passed_over]
    return Sheet(read_as, table.columns, table.sheets, lines, commonest(found), labellers, unread)


def _kept_id_column(columns: Columns, earlier: EarlierFiles) -> int | None:
    """One such as `Ticket number`, which the dataset has among its other columns."""
    kept = earlier.columns_for(KEPT, columns.table.columns)
    found = [c for c in columns.free() if c.header in kept and c.may_be_row_id]
    return columns.take(found[0].position, "id_column") if found else None


def _numbered_rows(table: Table) -> Iterator[tuple[int, int, Sequence[str]]]:
    """Each row with content: its number in a spreadsheet, its line, and its cells."""
    first_line = None
    for place, (line, cells) in enumerate(table.rows()):
        first_line = line if first_line is None else first_line
        if "".join(cells).strip() and not table.repeats_header(cells):
            yield first_line + place if table.read_as.delimiter else line, line, cells
