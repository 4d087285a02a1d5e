"""Parquet, through the optional pyarrow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.tables.table import Table, cell_text, check_shape
from sentikappa.reading.upload import check_size
from sentikappa.settings import Settings

_DECODED_CELLS, _CONVERTED_ROWS = 2_000_000, 500


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1"))


def parquet_table(data: bytes, settings: Settings) -> Table:
    try:
        import pyarrow.parquet
    except ImportError as error:
        advice = "Install sentikappa with its extra: sentikappa[parquet]."
        raise InvalidInput("Reading Parquet needs pyarrow.", advice, field="file") from error

    @contextmanager
    def refusing_damage() -> Iterator[None]:
        try:
            yield
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            raise InvalidInput("The Parquet file is damaged or cut short.", field="file") from error

    with refusing_damage():
        schema = pyarrow.parquet.read_schema(pyarrow.BufferReader(data))
        leaves = pyarrow.parquet.read_metadata(pyarrow.BufferReader(data)).schema
        # The file may store once a long text that every row repeats, and so must we.
        strings = [leaf.path for leaf in leaves if leaf.logical_type.type == "STRING"]
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data), read_dictionary=strings)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        columns: list[str] = schema.names
        check_shape(len(columns))
        check_size(size, settings)
        ordered = [column.name for column in schema if getattr(column.type, "ordered", False)]
        first = next(file.iter_batches(1, columns=ordered), None) if ordered else None
        categories = {name: _cells(first[name].dictionary) for name in ordered if first}

    def batches() -> Iterator[Any]:
        # Each row group has its own dictionaries, which pyarrow cannot join inside a list.
        for group in range(file.num_row_groups):
            yield from file.iter_batches(_DECODED_CELLS // max(1, len(columns)), [group])

    def rows() -> Iterator[Sequence[str]]:
        size = 0  # As CSV.
        with refusing_damage():
            for batch in batches():
                for start in range(0, len(batch), _CONVERTED_ROWS):
                    cells = list(map(_cells, batch.slice(start, _CONVERTED_ROWS).columns))
                    size += sum(len(column) + sum(map(len, column)) for column in cells)
                    check_size(size, settings)
                    yield from zip(*cells, strict=True)

    return Table(
        ReadAs(format="parquet"),
        columns,
        lambda: enumerate(rows(), 1),
        metadata=schema.metadata or {},
        categories=categories,
    )


def _cells(column: Any) -> list[str]:
    if hasattr(column, "dictionary"):
        used = column.indices.unique()
        values = dict(zip(used.to_pylist(), _cells(column.dictionary.take(used)), strict=True))
        return [values[index] for index in column.indices.to_pylist()]
    try:
        values = column.cast(_in_microseconds(column.type), safe=False).to_pylist()
    except OverflowError:  # A date past the year 9999.
        values = column.cast("string").to_pylist()
    return list(map(cell_text, values))


def _in_microseconds(kind: Any) -> Any:
    """Python's times have no nanoseconds."""
    import pyarrow

    if "[ns" not in str(kind):
        return kind
    if pyarrow.types.is_timestamp(kind):
        return pyarrow.timestamp("us", kind.tz)
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([part.with_type(_in_microseconds(part.type)) for part in kind])
    if pyarrow.types.is_map(kind):
        return pyarrow.map_(_in_microseconds(kind.key_type), _in_microseconds(kind.item_type))
    if hasattr(kind, "value_type"):
        return pyarrow.large_list(_in_microseconds(kind.value_type))
    return pyarrow.type_for_alias(str(kind).replace("[ns", "[us"))
