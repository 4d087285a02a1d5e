"""What every file and frame is read into: named columns, and rows of text cells on demand."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput, TooLarge

MAX_COLUMNS = 2_000
TEXT_AND_LABEL = {"text_column": ["text"], "label_column": ["label"]}
"""The `roles` of a table that a format makes up."""
_SAMPLE_ROWS, _FEWEST_SAMPLE_ROWS = 1_000, 20
_SAMPLE_CELLS, _SAMPLE_CHARACTERS = 100_000, 2_000_000
_FREE_CELLS, _CELLS_PER_BYTE = 1_000_000, 10
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")

Row = tuple[int, Sequence[str]]
"""A row's line in the file (where there are no lines, its number from 1), and its cells."""


@dataclass(frozen=True)
class Table:
    read_as: ReadAs
    columns: list[str]
    """Headers; a column that has none is named by its position."""
    rows: Callable[[], Iterator[Row]]
    """Starts a pass over all rows, blank ones included. Each is as wide as `columns`."""
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Where the format tells: the columns that may fill a field such as `text_column`."""
    reply_columns: frozenset[str] = frozenset()
    """Those of a stored reply whose label is the truth only if no other column has labels."""
    reserved: frozenset[str] = frozenset()
    """Columns that had a role in an earlier file. They get no other unless they are named."""
    kept: frozenset[str] = frozenset()
    """Columns that an earlier file kept among the other columns. They stay so, with any role."""
    skipped: Sequence[tuple[str, int]] = ()
    """Lines around the header that look like rows and are none, each after the reason."""
    metadata: Mapping[bytes, bytes] = field(default_factory=dict)
    """What the writer of a Parquet file said about it."""
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each column whose type lists its values in order, those values."""
    text_columns: Collection[int] | None = None
    """Where the format has types: the columns in which what looks like a number or date is text."""
    other_names: Mapping[str, str] = field(default_factory=dict)
    """Further names that the file has for its columns, each with the header in `columns`."""
    file_columns: Sequence[str] = ()
    """Where `columns` are rearranged: the file's own headers, which a position refers to."""
    first_item_column: int | None = None
    """With `rows_from`, where the columns that come from the listed objects begin."""
    file_name: str | None = None
    """Set where several files make one dataset."""
    sheets: Sequence[str] = ()
    """Those that a workbook offers."""

    @cached_property
    def sample(self) -> list[Sequence[str]]:
        rows = first_rows(self.rows())
        return [cells for _, cells in rows if not self.repeats_header(cells)]

    def repeats_header(self, cells: Sequence[str]) -> bool:
        """As it does in files that were joined, with or without a byte order mark."""
        if len(cells) < 2 or not self.read_as.header_row:
            return False
        names = [cell.strip(" \ufeff") or str(at) for at, cell in enumerate(cells, 1)]
        return names == self.columns and not "".join(names).isdigit()


def first_rows(rows: Iterable[Row]) -> list[Row]:
    """A thousand rows with content, or fewer if they are wide or long."""
    taken: list[Row] = []
    cell_count = characters = 0
    for line, cells in rows:
        if content := "".join(cells).strip():
            check_shape(len(cells))
            taken.append((line, cells))
            cell_count, characters = cell_count + len(cells), characters + len(content)
            is_large = cell_count > _SAMPLE_CELLS or characters > _SAMPLE_CHARACTERS
            if len(taken) >= (_FEWEST_SAMPLE_ROWS if is_large else _SAMPLE_ROWS):
                break
    return taken


def check_shape(width: int, row_count: int = 0, byte_count: int = 0) -> None:
    """A file need not spell out its empty cells, so a small one can stand for a huge table."""
    if width > MAX_COLUMNS:
        raise InvalidInput(f"The file has over {MAX_COLUMNS:,} columns.", field="file")
    if width * row_count > _FREE_CELLS + _CELLS_PER_BYTE * byte_count:
        raise TooLarge(
            f"The file's {width:,} columns are almost all empty.",
            "Remove those that you do not need.",
            field="file",
        )


def cell_text(value: object) -> str:
    """A typed value as a cell.

    A whole float loses its `.0`, since one missing value turns a frame's integers into floats.
    Half a surrogate pair, left by cutting an emoji, becomes U+FFFD.
    """
    if isinstance(value, str):
        return value if value.isascii() else _HALF_A_PAIR.sub("\ufffd", value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        return str(int(value))
    if isinstance(value, list | tuple | dict):
        return cell_text(json.dumps(value, ensure_ascii=False, default=_as_json, skipkeys=True))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        return cell_text(value.tolist())
    written = str(value)
    return "" if written in ("nan", "NaN", "NaT", "<NA>") else written


def _as_json(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    return float(value) if isinstance(value, Decimal) else str(value)


def parse_cell(cell: str) -> Any:
    """The list or object that a cell holds, as JSON or as pandas writes it; else the cell."""
    if cell.startswith(("[", "{")):
        for written in (cell, cell.replace("'", '"')):
            try:
                return json.loads(written)
            except (ValueError, RecursionError):
                continue
    return cell
