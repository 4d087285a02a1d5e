"""The lines that a program stored for calls that failed, among those for calls that did not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sentikappa.core.values import value_key
from sentikappa.reading.options import FileOptions
from sentikappa.reading.tables.names import header_at, may_be_row_id
from sentikappa.reading.tables.table import Row, Table

RETRIED = "a failed call that another line answers"


def with_texts_in_one_column(table: Table, own: str, returned: str) -> Table:
    """A program may write the text itself only where no reply has returned it."""
    at, other = table.columns.index(own), table.columns.index(returned)

    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            yield line, cells if cells[at] else [*cells[:at], cells[other], *cells[at + 1 :]]

    return replace(table, rows=rows)


def without_retried_calls(table: Table, text: str, label: str, options: FileOptions) -> Table:
    """Skips a line with no `label` if one that has it is about the same row."""
    named = {value_key(header_at(x, table.columns)) for x in options.named_columns()}
    naming = [
        at
        for at, name in enumerate(table.columns)
        if name not in table.reply_columns
        and (name == text or value_key(name) in named or may_be_row_id(name))
    ]
    answer, content = table.columns.index(label), table.columns.index(text)

    def key(cells: Sequence[str]) -> tuple[str, ...]:
        return tuple(cells[at] for at in naming)

    failed = {key(cells) for _, cells in table.rows() if cells[content] and not cells[answer]}
    if not failed:
        return table
    retried = failed.intersection(key(cells) for _, cells in table.rows() if cells[answer])

    def is_retried(cells: Sequence[str]) -> bool:
        return not cells[answer] and key(cells) in retried

    return replace(
        table,
        rows=lambda: (row for row in table.rows() if not is_retried(row[1])),
        skipped=[*table.skipped, *((RETRIED, at) for at, row in table.rows() if is_retried(row))],
    )
