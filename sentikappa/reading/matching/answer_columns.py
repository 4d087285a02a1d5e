"""Which columns of another tool's answers name the rows. Their headers are the tool's own."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sentikappa.core.snapshot import Snapshot
from sentikappa.errors import InvalidInput
from sentikappa.reading.matching.keys import target_key, text_key
from sentikappa.reading.matching.positions import by_size
from sentikappa.reading.tables import names
from sentikappa.reading.tables.columns import Column, Columns
from sentikappa.reading.tables.rows import aliases

COMPARED_ROWS = 1_000
_OPENING_LETTERS = 20


class IdColumns(NamedTuple):
    """The ids of the file's lines, and those of the dataset's rows."""

    given: Sequence[str]
    known: Sequence[str]


def id_columns(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """Those of a dataset's other columns whose first values could each name a row."""
    firsts = {name: cells[:COMPARED_ROWS] for name, cells in columns.items()}
    return [name for name, cells in firsts.items() if len(set(cells)) >= 0.9 * len(cells)]


def find_ids(
    snapshot: Snapshot, columns: Columns, cells: Mapping[int, Sequence[str]]
) -> IdColumns | None:
    """The file's column and the dataset's that share the most ids, if they share over half."""
    named = columns.given("id_column")
    known = {name: snapshot.columns[name][:] for name in id_columns(snapshot.columns)}
    if snapshot.ids:
        known = {"": [id or "" for id in snapshot.ids], **known}
    if named is not None and not known:
        raise InvalidInput("The dataset has no ids.", "Leave out $id_column.", field="id_column")
    free = [c.position for c in columns.free() if _may_be_ids(c) and len(cells) > 1]
    best, best_share, is_sure = None, 0.5 if named is None else -1.0, True
    for name, ids in known.items():
        distinct = set(map(names.plain_id, ids)) - {""}
        if name and len(distinct) < 0.9 * len(ids):
            continue
        for at in free if named is None else [named]:
            header, given = columns.table.columns[at], list(map(str.strip, cells[at]))
            plain = set(map(names.plain_id, given)) - {""}
            share = len(distinct & plain) / min(len(distinct), len(given))
            # Any two columns that number rows share most of their values.
            only_counts = at != named and not names.is_id(header) and distinct != plain
            if only_counts and names.count_rows(sorted(filter(None, given), key=by_size)):
                continue
            if header == name:
                share *= 1.01  # Of two that fit equally, the one with the same name.
            if share > best_share:
                best, best_share = (at, IdColumns(given, ids)), share
                is_sure = at == named or header == name or names.is_id(header)
    if best is None:
        return None
    at, found = best
    if not is_sure and names.count_rows(found.given) and any(map(str.__ne__, *found)):
        raise InvalidInput(
            f"The column '{columns.table.columns[at][:60]}' may hold the dataset's ids, or only "
            "count the answers, which would be another order.",
            "If they are ids, name it in $id_column. Otherwise remove it.",
            code="other_order",
            field="id_column",
        )
    if named is None:
        columns.take(at, "id_column")
    return found


def find_texts(
    texts: Sequence[str], columns: Columns, cells: Mapping[int, Sequence[str]]
) -> Sequence[str] | None:
    """The column that has the most of the dataset's texts; else one that is named as texts."""
    if (given := columns.given("text_column")) is not None:
        return cells[given][:]
    free = [c for c in columns.free() if c.values and not (c.holds_labels or c.is_numeric)]
    if not free or len(cells) < 2:
        return None
    known = set(map(_opening, texts)) - {""}

    def evidence(column: Column) -> tuple[int, bool]:
        shared = len(known.intersection(map(_opening, column.cells)))
        is_chance = shared <= min(len(known), len(column.values)) / 10
        is_named = column.is_prose and not names.TEXT.isdisjoint(column.words[-1:])
        return 0 if is_chance else shared, is_named

    if not any(evidence(best := max(free, key=evidence))):
        return None
    return cells[columns.take(best.position, "text_column")][:]


def find_targets(
    targets: Sequence[str], columns: Columns, cells: Mapping[int, Sequence[str]]
) -> Sequence[str] | None:
    """The keys in the column that mostly holds the dataset's targets, where it has several."""
    if (given := columns.given("target_column")) is not None:
        return [target_key(aliases(cell)) for cell in cells[given]]
    if len(known := set(targets) - {""}) < 2:
        return None
    for column in columns.free():
        if (
            not column.holds_labels
            and column.share(lambda x: target_key(aliases(x)) in known) > 0.5
        ):
            at = columns.take(column.position, "target_column")
            return [target_key(aliases(cell)) for cell in cells[at]]
    return None


def _may_be_ids(column: Column) -> bool:
    by_values = column.is_distinct and not column.is_prose and not column.named_label
    return names.is_id(column.header) or (by_values and not names.PREDICTION & set(column.words))


def _opening(text: str) -> str:
    """A tool may have cut the text short."""
    return text_key(text[:200])[:_OPENING_LETTERS]
