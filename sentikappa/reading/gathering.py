"""Gathers a table's rows and labels for a dataset, and accounts for each row left out."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

from sentikappa.core.labels import folded, label_key
from sentikappa.core.snapshot import FILE_LABELLER
from sentikappa.errors import InvalidInput
from sentikappa.reading.columns import Columns
from sentikappa.reading.names import NO_VALUE, label_of, plain_id, unique_names
from sentikappa.reading.options import ReadOptions, split_list
from sentikappa.reading.packed import Packer
from sentikappa.reading.rows import NO_TEXT, Skipped, aliases, check_row, row_id
from sentikappa.reading.summaries import body_rows
from sentikappa.reading.table import Row, Table
from sentikappa.settings import Settings

_MOST_VALUES = 10_000
_MOST_LABELLERS, _LONGEST_LABELLER = 10_000, 200
_COUNTED_PAST_LIMIT = 100_000

_Label: TypeAlias = tuple[str, str, int]
"""Who gave it, its cell, and its line."""
_Entry: TypeAlias = tuple[int, int, Sequence[str], Iterable[_Label]]
"""A row's place in the file, its line, its cells and its labels."""


class Gathered:
    """The rows of one or more tables. Labels are still words, with one entry for each given."""

    def __init__(self, options: ReadOptions, settings: Settings) -> None:
        self._options, self._settings = options, settings
        self.renames = options.renames()
        self.dropped = set(map(label_key, split_list(options.drop_labels)))
        self._no_value = NO_VALUE - options.named_labels()
        self.skipped = Skipped(count=0, reasons=[])
        self.texts: list[str] = []
        self.targets: list[tuple[str, ...]] = []
        self.ids: list[str | None] = []
        self.fields: dict[str, Sequence[str]] = {}
        self.places = array("q")
        """Of each row among the file's."""
        self.file_row_count: int | None = 0
        self.labellers: dict[str, int] = {}
        self.labels: list[str] = []
        self.label_rows, self.given_by, self.label_lines = array("q"), array("q"), array("q")
        self.found = Counter[str]()
        """The labels as the file has them, before any is renamed or left out."""

    def add(self, table: Table) -> Columns:
        """Gives the columns as they were used."""
        options, columns = self._options, Columns(table, self._options)
        text, labeller = columns.text(), columns.given("labeller_column")
        several = [at for at, field in columns.taken.items() if field == "label_columns"]
        label = None if several else columns.label(scale_is_known=options.labels is not None)
        target, ids = columns.given("target_column"), columns.id()
        if doubtful_id := ids is None:
            ids = columns.other_id(text, repeats=labeller is not None)
        kept = self._other_columns(columns, ids if doubtful_id else None)
        names = unique_names(table.columns)

        rows = body_rows(table, text, label, self.skipped)
        chosen = self._chosen(rows, columns, text)
        if labeller is not None and label is not None:
            entries = self._merged(chosen, text, label, labeller, target, ids)
        elif label is not None:
            entries = ((at, line, x, [(FILE_LABELLER, x[label], line)]) for at, line, x in chosen)
        else:
            entries = (
                (at, line, cells, [(names[given], cells[given], line) for given in several])
                for at, line, cells in chosen
            )
        for given in several:
            self._labeller(names[given], 1)
        packer = Packer(kept)
        for line, cells in self._keep(entries, text, table.file_name):
            packer.add(cells)
            if target is not None:
                self.targets.append(aliases(cells[target]))
            if ids is not None:
                self.ids.append(row_id(cells[ids], line))
        self._count_the_rest(rows)

        packed = packer.finish()
        if doubtful_id and ids is not None:
            if len(set(self.ids)) < len(self.ids) and labeller is None:
                self.ids.clear()
                del columns.taken[ids]
            elif options.keep_columns is None:
                del packed[ids]
        self.fields = {
            names[at]: cells
            for at, cells in packed.items()
            if names[at] != str(at + 1) or any(cells)  # A sheet's empty margin is no column.
        }
        return columns

    def _other_columns(self, columns: Columns, doubtful_id: int | None) -> list[int]:
        """An id that only the first rows vouch for is among them, in case it repeats later."""
        if self._options.keep_columns is None:
            free = [column.position for column in columns.free()]
            return sorted(free if doubtful_id is None else [*free, doubtful_id])
        listed = split_list(self._options.keep_columns)
        return sorted({columns.find(name, "keep_columns") for name in listed})

    def _chosen(
        self, rows: Iterator[Row], columns: Columns, text: int
    ) -> Iterator[tuple[int, int, Sequence[str]]]:
        """The rows that have a text and match `where`, each after its place and line."""
        table, where = columns.table, self._options.where
        name, equals, value = (where or "").partition("=")
        if where is not None and not equals:
            advice = "$where must read column=value."
            raise InvalidInput("The condition has no equals sign.", advice, field="where")
        tested, wanted = columns.find(name, "where") if where else None, _compared(value)
        others: dict[str, str] = {}
        header, matched = table.columns[text], 0
        for line, cells in rows:
            if not line:
                continue
            place = self.file_row_count or 0
            self.file_row_count = place + 1
            if tested is not None and (key := _compared(cells[tested])) != wanted:
                if not matched and len(others) < _MOST_VALUES:
                    others.setdefault(key[:40], cells[tested][:40])
                continue
            matched += 1
            check_row(max(matched, len(self.texts) + 1), line, cells[text], self._settings)
            if not (content := cells[text].strip()):
                self.skipped.add(NO_TEXT, line, table.file_name)
            elif header in content and table.repeats_header(cells):
                self.skipped.add("repeated header", line, table.file_name)
            else:
                yield place, line, cells
        if tested is not None and not matched:
            raise _no_match(wanted, others)

    def _merged(
        self,
        lines: Iterable[tuple[int, int, Sequence[str]]],
        text: int,
        label: int,
        labeller: int,
        target: int | None,
        ids: int | None,
    ) -> Iterator[_Entry]:
        """Lines with the same id, or else the same text, and the same target, are one row."""
        rows: dict[tuple[str, ...], tuple[int, int, Sequence[str], dict[str, _Label]]] = {}
        for place, line, cells in lines:
            id, words = "" if ids is None else plain_id(cells[ids].strip()), cells[text].strip()
            key = id, "" if id else words, "" if target is None else cells[target]
            _, first_line, first, labels = rows.setdefault(key, (place, line, cells, {}))
            if first[text].strip() != words:
                cause = f"Lines {first_line:,} and {line:,} have the same id but different texts."
                raise InvalidInput(cause, "Check $id_column.", field="id_column", line=line)
            if label_of(cells[label]) not in self._no_value:
                who = cells[labeller].strip() or FILE_LABELLER
                if who in labels:
                    self.skipped.add("the labeller labelled this row again", labels[who][2])
                labels[who] = who, cells[label], line
        for place, line, cells, labels in rows.values():
            yield place, line, cells, labels.values()

    def _keep(self, entries: Iterable[_Entry], text: int, file: str | None) -> Iterator[Row]:
        """Keeps each row's text and labels, unless half or more of its labels are left out."""
        key_of, found, dropped = lru_cache(maxsize=1024)(label_of), self.found, self.dropped
        if len(self.texts) == self._options.limit:
            return
        for place, line, cells, labels in entries:
            kept: list[_Label] = []
            left_out: list[_Label] = []
            for who, cell, label_line in labels:
                if (key := key_of(cell)) not in self._no_value:
                    found[key] += 1
                    (left_out if key in dropped else kept).append((who, key, label_line))
            if left_out and len(left_out) >= len(kept):
                self.skipped.add(f"label '{left_out[0][1]}' was left out", line, file)
                continue
            for who, key, label_line in kept:
                self.labels.append(self.renames.get(key, key))
                self.label_rows.append(len(self.texts))
                self.given_by.append(self._labeller(who, label_line))
                self.label_lines.append(label_line)
            self.texts.append(cells[text])
            self.places.append(place)
            yield line, cells
            if len(self.texts) == self._options.limit:
                return

    def _labeller(self, name: str, line: int) -> int:
        if name not in self.labellers:
            if len(self.labellers) == _MOST_LABELLERS or len(name) > _LONGEST_LABELLER:
                raise InvalidInput(
                    f"The labeller on line {line:,} is past the limits: {_MOST_LABELLERS:,} "
                    f"labellers, with names of {_LONGEST_LABELLER} characters.",
                    "Check $labeller_column.",
                    field="labeller_column",
                    line=line,
                )
            self.labellers[name] = len(self.labellers)
        return self.labellers[name]

    def _count_the_rest(self, rows: Iterator[Row]) -> None:
        """After `limit`. The count stays unknown if that would take long, or the rest is broken."""
        count, self.file_row_count, before = self.file_row_count, None, self.skipped
        self.skipped = before.model_copy(deep=True)
        with suppress(InvalidInput):
            rest = sum(bool(line) for line, _ in islice(rows, _COUNTED_PAST_LIMIT))
            if count is not None and next(rows, None) is None:
                self.file_row_count = count + rest


def _compared(value: str) -> str:
    """Case and spacing do not count, and `5.0` is `5`. But the version 1.10 is not 1.1."""
    return plain_id(folded(value))


def _no_match(wanted: str, values: dict[str, str]) -> InvalidInput:
    """`values` are the column's, as written, under the keys that they are compared by."""
    keys = dict.fromkeys([*get_close_matches(wanted[:40], values), *values])
    shown = [values[key] for key in islice(keys, 20)]
    return InvalidInput(
        f"No row has that value. The column has: {', '.join(shown)}"
        f"{', …' if len(values) > len(shown) else '.'}",
        "Correct $where.",
        field="where",
        candidates=shown,
    )
