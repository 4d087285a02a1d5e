"""Watson's replies that were stored whole in a table's cells, as JSON or as Python prints them."""

import re
from ast import literal_eval
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa.reading.formats.records import DEEPEST_COLUMN, flat_record
from sentikappa.reading.options import FileOptions, PredictionOptions, ReadOptions
from sentikappa.reading.tables.names import LONGEST_NAME, header_at, words_for_labels
from sentikappa.reading.tables.table import Row, Table, cell_text, check_shape, parse_cell

_SENTIMENT = re.compile(r"""["']sentiment["']\s*:\s*\{\s*["'](?:document|targets)["']""")
_LONGEST_PRINTED = 200_000
"""Python's parser needs far more memory than JSON's."""


def with_reply_columns(table: Table, options: FileOptions) -> Table:
    """Each key of the replies becomes a column such as `reply.sentiment.document.label`."""
    at = _wanted_column(table, options)
    if at is None:
        return table
    name, keys, size = table.columns[at], dict[Any, object](), 0
    for count, (line, cells) in enumerate(table.rows(), 1):
        keys.update(_flat_reply(cells[at], name, line))
        size += sum(map(len, cells))
        check_shape(len(cells) + len(keys), count, size)

    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            reply = _flat_reply(cells[at], name, line)
            yield line, [*cells[:at], *cells[at + 1 :], *map(cell_text, map(reply.get, keys))]

    others = [*table.columns[:at], *table.columns[at + 1 :]]
    return replace(
        table,
        columns=[*others, *(f"{name}.{cell_text(key).strip()}" for key in keys)],
        rows=rows,
        text_columns=None,
        file_columns=table.file_columns or table.columns,
    )


def holds_reply(cell: str) -> bool:
    return cell.startswith("{") and _SENTIMENT.search(cell) is not None


def _wanted_column(table: Table, options: FileOptions) -> int | None:
    """The column of replies, unless it is named whole, or the file is read for other labels."""
    if not isinstance(options, PredictionOptions | ReadOptions):
        return None
    places = range(len(table.columns))
    found = [at for at in places if any(holds_reply(cells[at]) for cells in table.sample)]
    named = {value_key(header_at(x, table.columns)) for x in options.columns_in_use()}
    for at in found:
        if any(x.startswith(f"{value_key(table.columns[at])}.") for x in named):
            return at
    if len(found) != 1 or options.label_column or value_key(table.columns[found[0]]) in named:
        return None
    others = [name for at, name in enumerate(table.columns) if at not in found]
    if isinstance(options, ReadOptions) and (
        options.label_columns or any(map(words_for_labels, others))
    ):
        return None
    return found[0]


def _flat_reply(cell: str, column: str, line: int) -> Mapping[Any, object]:
    """Nothing for a cell that holds no reply, such as the message of a call that failed."""
    if not holds_reply(cell):
        return {}
    reply = parse_cell(cell)
    if isinstance(reply, str) and len(cell) <= _LONGEST_PRINTED:
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            reply = literal_eval(cell)
    if not isinstance(reply, dict):
        cause = f"On line {line:,}, the reply in '{column[:LONGEST_NAME]}' is damaged or cut short."
        raise InvalidInput(cause, "Mend that cell, or empty it.", field="file", line=line)
    return flat_record(reply, DEEPEST_COLUMN)
