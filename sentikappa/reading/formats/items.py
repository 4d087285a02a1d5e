"""`rows_from`: a row for each object in a column that holds lists of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.records import DEEPEST_COLUMN, flat_record
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.names import LONGEST_NAME
from sentikappa.reading.tables.table import Row, Table, cell_text, check_shape, parse_cell
from sentikappa.reading.upload import check_row_count, check_size
from sentikappa.settings import Settings

_SHOWN_COLUMNS = 10


def item_rows(table: Table, name: str, options: FileOptions, settings: Settings) -> Table:
    """Each object's keys become columns such as `name.label`, after its parent's other columns.

    An object's row has its parent's line. A parent with no objects keeps one row, in which those
    columns are blank.
    """
    at = _position(table, name)
    name = table.columns[at]

    def items(line: int, cells: Sequence[str]) -> list[Mapping[Any, object]]:
        if (listed := _objects(cells[at])) is None:
            cause = f"On line {line:,}, '{name[:LONGEST_NAME]}' is not a list of objects."
            raise _refusal(cause, table, line=line)
        return [flat_record(item, DEEPEST_COLUMN) for item in listed]

    keys: dict[Any, object] = {}
    row_count = size = 0
    for line, cells in table.rows():
        listed = items(line, cells)
        for item in listed:
            keys.update(item)
        # Each object's row repeats its parent, so a small file can stand for a huge table.
        row_count += len(listed)
        size += len(cells[at]) + len(listed) * (sum(map(len, cells)) - len(cells[at]))
        check_shape(len(cells) + len(keys), row_count, size)
        check_size(size, settings)
        check_row_count(row_count if options.takes_every_row() else 0, settings)
    if not keys:
        raise _refusal(f"The column '{name[:LONGEST_NAME]}' holds no objects.", table)

    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            parent = [*cells[:at], *cells[at + 1 :]]
            for item in items(line, cells) or [{}]:
                yield line, [*parent, *map(cell_text, map(item.get, keys))]

    parents = [*table.columns[:at], *table.columns[at + 1 :]]
    return replace(
        table,
        read_as=table.read_as.model_copy(update={"rows_from": name}),
        columns=[*parents, *(f"{name}.{cell_text(key).strip()}" for key in keys)],
        rows=rows,
        text_columns=None,
        first_item_column=len(parents),
    )


def list_columns(table: Table) -> list[str]:
    """The columns in whose first rows are lists of objects."""
    return [
        name
        for at, name in enumerate(table.columns)
        if any(cells[at].startswith("[{") and _objects(cells[at]) for cells in table.sample)
    ]


def _objects(cell: str) -> list[dict[Any, object]] | None:
    listed = parse_cell(cell.strip()) or []
    is_list = isinstance(listed, list) and all(isinstance(item, dict) for item in listed)
    return listed if is_list else None


def _position(table: Table, name: str) -> int:
    keys = [*map(value_key, table.columns)]
    if value_key(name) not in keys:
        raise _refusal(f"There is no column '{name[:LONGEST_NAME]}'.", table, "no_such_column")
    return table.columns.index(name) if name in table.columns else keys.index(value_key(name))


def _refusal(cause: str, table: Table, code: str | None = None, **facts: Any) -> InvalidInput:
    lists = list_columns(table)
    listed = ", ".join(f"'{name[:LONGEST_NAME]}'" for name in lists[:_SHOWN_COLUMNS])
    return InvalidInput(
        f"{cause} Columns with lists of objects: {listed or 'none'}.",
        "Correct $rows_from, or leave it out.",
        code=code,
        field="rows_from",
        candidates=lists,
        **facts,
    )
