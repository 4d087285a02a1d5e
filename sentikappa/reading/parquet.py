"""Parquet, through the optional pyarrow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, islice

from sentikappa.errors import InvalidInput
from sentikappa.reading.table import ReadAs, Row, Table, cell_text, check_width
from sentikappa.reading.upload import check_size
from sentikappa.settings import Settings

# Small, since a batch may repeat one long text that the file stores once.
_BATCH_ROWS = 256


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1"))


def parquet_table(data: bytes, settings: Settings) -> Table:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise InvalidInput(
            "Reading Parquet needs the extra `parquet`: pip install '.[parquet]'.",
            field="file",
        ) from error

    @contextmanager
    def refusing_damage() -> Iterator[None]:
        try:
            yield
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            raise InvalidInput("The Parquet file is damaged or cut short.", field="file") from error

    with refusing_damage():
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        columns: list[str] = file.schema_arrow.names
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
    check_width(len(columns))
    check_size(size, settings)

    def read(picks: Sequence[int]) -> Iterator[Row]:
        names = [columns[pick] for pick in picks]
        numbers = count(1)
        with refusing_damage():
            for batch in file.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(names))):
                cells = [map(cell_text, batch.column(name).to_pylist()) for name in names]
                for row in zip(*cells, strict=True):
                    yield next(numbers), row

    sample = [cells for _, cells in islice(read(range(len(columns))), _BATCH_ROWS)]
    return Table(ReadAs(format="parquet"), columns, sample, read)
