"""Matching another tool's answers by position, for which only their number vouches."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.reading import Origin
from sentikappa.errors import InvalidInput
from sentikappa.reading.matching.rows import NO_ROW
from sentikappa.reading.tables import names
from sentikappa.reading.tables.columns import Columns

_NUMBERED = re.compile(r"\D{0,40}(\d{1,9})(?:\.0)?\D{0,10}")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d")


def lines_by_position(
    snapshot: Snapshot, cells: Mapping[int, Sequence[str]], origin: Origin | None
) -> Rows | None:
    """For each row, the place of its line, or `NO_ROW`. None if the file has another length.

    The file may list the dataset's rows, its labelled rows, or the rows of its own file.
    """
    count, labelled = len(snapshot), snapshot.labelled_rows
    layouts = [(count, np.arange(count), np.arange(count))]
    if origin is not None:
        layouts.append((origin.row_count, np.arange(len(origin.rows)), origin.rows))
    layouts.append((len(labelled), labelled, np.arange(len(labelled))))
    filled, every_line = _filled_lines(cells), np.arange(len(cells[0]))
    # A blank line is an answer not given; beside other columns it may also be no row at all.
    for lines in [filled, every_line] if len(cells) > 1 else [every_line]:
        for length, own, theirs in layouts:
            if np.searchsorted(lines, filled[-1]) < length <= len(lines):
                places = np.full(count, NO_ROW)
                places[own] = lines[theirs]
                return places
    return None


def check_numbering(columns: Columns, cells: Mapping[int, Sequence[str]]) -> None:
    """Refuses a file that seems to be sorted by ids which the dataset lacks."""
    for column in columns.free():
        filled = [cell for cell in map(str.strip, cells[column.position]) if cell]
        if column.is_distinct and _shows_another_order(column.header, filled):
            raise InvalidInput(
                f"The answers seem to be in an order of their own, by '{column.header[:60]}', "
                "and the dataset has no such ids to show which row each is for.",
                "Upload the dataset with those ids, or add the texts to the answers. If they "
                "are surely in the dataset's order, remove that column.",
                code="other_order",
                field="file",
            )


def wrong_length(
    snapshot: Snapshot, cells: Mapping[int, Sequence[str]], origin: Origin | None
) -> InvalidInput:
    count, labelled, filled = len(snapshot), len(snapshot.labelled_rows), _filled_lines(cells)
    cause = f"The file has {len(filled) if len(cells) > 1 else filled[-1] + 1:,} answers, but "
    cause += f"the dataset has {count:,} rows"
    if labelled < count:
        cause += f", {labelled:,} with a label"
    if origin is not None:
        cause += f", and its file had {origin.row_count:,}"
    return InvalidInput(
        f"{cause}.",
        "Give one for each row, blank where there is none; or add the rows' ids or texts.",
        code="missing_answers",
        field="file",
    )


def by_size(number: str) -> tuple[int, str]:
    """Sorts whole numbers that are written as text."""
    return len(number), number


def _filled_lines(cells: Mapping[int, Sequence[str]]) -> Rows:
    lines = map("".join, zip(*cells.values(), strict=True))
    return np.flatnonzero(np.fromiter(map(bool, map(str.strip, lines)), bool))


def _shows_another_order(header: str, cells: list[str]) -> bool:
    """Whether a column whose values differ from row to row shows an order of its own."""
    numbers = [int(found[1]) for found in map(_NUMBERED.fullmatch, cells) if found]
    if len(numbers) == len(cells):
        if names.count_rows([*map(str, numbers)]):
            return False
        if numbers == sorted(numbers) and names.is_row_number(header):
            return numbers[0] > len(cells)  # Else a frame's index, with gaps for rows left out.
        if max(numbers) - min(numbers) < len(cells) or names.is_row_number(header):
            return True
    is_sorted = cells in (sorted(cells), sorted(cells, key=by_size), sorted(cells, reverse=True))
    return names.is_id(header) or (is_sorted and len(cells) > 9 and not _DATE.match(cells[0]))
