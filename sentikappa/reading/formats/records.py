"""Typed rows as a table: JSON's, a list of dicts, and a pandas or Polars frame."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeAlias

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.grid import grid_table
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.names import unique_names
from sentikappa.reading.tables.table import Row, Table, cell_text, check_shape
from sentikappa.reading.upload import check_row_count
from sentikappa.settings import Settings

Records: TypeAlias = Iterator[tuple[int, Any]]
"""Each after its line: a dict, a list of cells, or a lone value."""

DEEPEST_COLUMN, _DEEPEST_NAMED_COLUMN = 3, 10
_LONGEST_KEY = 200
_ROWS_AT_ONCE = 5_000
_KINDS_OF_DATES = ("datetime64", "datetime", "date", "period")


def records_table(
    records: Callable[[], Records],
    read_as: ReadAs,
    options: FileOptions,
    settings: Settings,
    byte_count: int,
) -> Table:
    """A key of any record is a column, and a nested one is named like `user.name`."""
    first = [isinstance(record, Mapping) for _, record in islice(records(), 20)]
    if not first:
        raise InvalidInput("There are no rows.", field="file")
    if not any(first):
        return grid_table(lambda: map(_as_cells, records()), read_as, options, byte_count)
    depth = max([DEEPEST_COLUMN, *(name.count(".") + 1 for name in options.columns_in_use())])
    depth = min(depth, _DEEPEST_NAMED_COLUMN)
    keys: dict[Any, object] = {}
    for count, (_, record) in enumerate(records(), 1):
        keys.update(flat_record(record, depth))
        check_shape(len(keys), count, byte_count)
        check_row_count(count if options.takes_every_row() else 0, settings)

    def rows() -> Iterator[Row]:
        for line, record in records():
            yield line, list(map(cell_text, map(flat_record(record, depth).get, keys)))

    return Table(read_as, [cell_text(key).strip() for key in keys], rows)


def frame_table(native: object, *, with_dated_index: bool = False) -> Table:
    """`with_dated_index` keeps pandas's index of dates even if it has no name."""
    import narwhals

    if with_dated_index:
        native = _with_unnamed_dates(native)
    in_index = getattr(getattr(native, "index", None), "names", ())  # pandas may keep ids there.
    try:
        if levels := [x for x in in_index if x and x not in getattr(native, "columns", ())]:
            native = native.reset_index(levels)  # type: ignore[attr-defined]
        found: Any = narwhals.from_native(native, allow_series=True)
    except (TypeError, ValueError) as error:
        raise InvalidInput(
            f"A {type(native).__name__} cannot be read as a table. {str(error)[:200]}",
            "Use a path, a pandas or Polars frame, or a list of dicts.",
            field="file",
        ) from error
    frame = found.to_frame() if isinstance(found, narwhals.Series) else found.lazy().collect()
    check_shape(len(frame.columns))

    def rows() -> Iterator[Sequence[str]]:
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            columns = frame[start : start + _ROWS_AT_ONCE].iter_columns()
            yield from zip(*(map(cell_text, column.to_list()) for column in columns), strict=True)

    names = [cell_text(name).strip() or str(at) for at, name in enumerate(frame.columns, 1)]
    columns = zip(names, frame.iter_columns(), strict=True)
    orders = {name: ordered_categories(column.to_native()) for name, column in columns}
    kinds = enumerate(frame.schema.dtypes())
    return Table(
        ReadAs(format="frame"),
        names,
        lambda: enumerate(rows(), 1),
        categories=orders,
        text_columns={at for at, kind in kinds if kind == narwhals.String},
    )


def _with_unnamed_dates(frame: Any) -> Any:
    """They become the last column, `index`, so that the others keep their positions."""
    index = getattr(frame, "index", None)
    for level, name in enumerate(getattr(index, "names", ())):
        values = frame.index.get_level_values(level)
        if not name and values.inferred_type in _KINDS_OF_DATES:
            frame = frame if hasattr(frame, "columns") else frame.to_frame()
            frame = frame.assign(**{unique_names([*frame.columns, "index"])[-1]: values})
    return frame


def ordered_categories(column: object) -> list[str]:
    """The values that an ordered Categorical or a Polars Enum lists; for anything else, none."""
    kind: Any = getattr(column, "dtype", None)
    is_ordered = getattr(kind, "ordered", type(kind).__name__ == "Enum")
    return [*map(cell_text, kind.categories.to_list())] if is_ordered else []


def _is_reply(value: Mapping[Any, object]) -> bool:
    return isinstance(value.get("sentiment"), dict) and ("usage" in value or "language" in value)


def _as_cells(record: tuple[int, Any]) -> Row:
    line, value = record
    return line, list(map(cell_text, value if isinstance(value, list | tuple) else [value]))


def flat_record(record: Any, depth: int, *, in_reply: bool = False) -> Mapping[Any, object]:
    """The record with nested keys joined by full stops, up to `depth` keys in one name.

    Keys such as `response.result` above a reply of Watson's do not count.
    """
    if not isinstance(record, dict | Mapping):
        return {} if record is None else {"value": record}
    if not in_reply and "sentiment" in record and _is_reply(record):
        depth, in_reply = max(depth, DEEPEST_COLUMN), True
    if depth == 1 or dict not in map(type, record.values()):
        return record
    flat: dict[Any, object] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            start = str(key)[:_LONGEST_KEY]  # Each key inside repeats it.
            inside = flat_record(value, depth - 1, in_reply=in_reply)
            flat |= {f"{start}.{inner}": cell for inner, cell in inside.items()}
        else:
            flat[key] = value
    return flat
