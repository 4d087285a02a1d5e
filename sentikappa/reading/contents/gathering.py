"""Gathers a table's rows and labels for a dataset, and accounts for each row left out."""

from array import array
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import compress, count, islice
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.conditions import Condition
from sentikappa.core.dates import DateOrder
from sentikappa.core.labels import label_key
from sentikappa.core.snapshot import FILE_LABELLER
from sentikappa.datasets.read_as import LEFT_OUT, NO_TEXT, Skipped
from sentikappa.errors import InvalidInput
from sentikappa.reading.contents.each_target import NO_TARGET, rows_by_target, target_column
from sentikappa.reading.options import NO_COLUMN, ReadOptions, split_list
from sentikappa.reading.tables.columns import Columns
from sentikappa.reading.tables.names import (
    NO_VALUE,
    has_one_text_each,
    label_of,
    plain_id,
    unique_names,
)
from sentikappa.reading.tables.packed import Packer
from sentikappa.reading.tables.rows import aliases, check_row, row_id
from sentikappa.reading.tables.summaries import body_rows
from sentikappa.reading.tables.table import Row, Table, cell_text
from sentikappa.settings import Settings

_ROWS_AT_ONCE = 250
_MOST_LABELLERS, _LONGEST_LABELLER = 10_000, 200
_COUNTED_PAST_LIMIT = 100_000

_Placed: TypeAlias = tuple[Row, int]
"""A row, and its place among the file's."""
_Merged: TypeAlias = dict[int, dict[str, tuple[str, int]]]
"""For the row that starts at each place: each labeller's cell, and its line."""


class _Given(NamedTuple):
    """A batch's label cells, each with its row in the batch, its labeller and its line."""

    rows: Rows
    labellers: Sequence[str]
    cells: Sequence[str]
    lines: Sequence[int]


class Gathered:
    """The rows of one or more tables. Labels are still words, with one entry for each given."""

    def __init__(self, options: ReadOptions, settings: Settings) -> None:
        self._options, self._settings, self._seen = options, settings, 0
        self.renames = options.renames()
        self.dropped = set(map(label_key, split_list(options.drop_labels)))
        self._no_value = NO_VALUE - options.named_labels()
        self._key_of = lru_cache(maxsize=1024)(label_of)
        self.skipped = Skipped(count=0, reasons=[])
        self.texts: list[str] = []
        self.targets: list[tuple[str, ...]] = []
        self.ids: list[str | None] = []
        self.columns: dict[str, Sequence[str]] = {}
        self.lines = array("q")
        """Each kept row's line, which the rows of one text's targets share."""
        self.places, self._place = array("q"), count()
        self.labellers: dict[str, int] = {}
        self.labels: list[str] = []
        self.label_rows, self.given_by, self.label_lines = array("q"), array("q"), array("q")
        self.found = Counter[str]()
        """The labels as the file has them, before any is renamed or left out."""
        self.passed_over: list[str] = []
        """Where no column was taken for the labels: those whose values could be labels."""
        self.unmatched_count = 0
        """The rows that `where` left out."""
        self.file_row_count: int | None = None
        """Unknown if `limit` left a rest that is long or broken."""

    def add(self, table: Table) -> Columns:
        """Gives the columns as they were used."""
        options, names = self._options, unique_names(table.columns)
        columns = Columns(table, options)
        text, labeller = columns.text(), columns.given("labeller_column")
        labels = {names[at]: at for at, field in columns.taken.items() if field == "label_columns"}
        label = None if labels else columns.label_if_any(scale_is_known=options.labels is not None)
        labels |= {} if label is None else {FILE_LABELLER: label}
        target = target_column(columns, has_word_list=options.each_target is not None)
        ids, doubtful_id = columns.id(), None
        if ids is None:  # Only the first rows vouch for this one, so it is kept as a column too.
            ids = doubtful_id = columns.other_id(text, target, repeats=labeller is not None)
        is_settled = bool(labels) or options.label_column == NO_COLUMN
        self.passed_over = [] if is_settled else columns.categories()
        others = {columns.find(name, "keep_columns") for name in split_list(options.keep_columns)}
        if options.keep_columns is None:
            others = {
                at for at in range(len(names)) if at not in columns.taken or at == doubtful_id
            }
            others |= {at for at, name in enumerate(names) if name in table.kept}

        filled = filter(itemgetter(0), body_rows(table, text, label, self.skipped))
        whole: Iterator[_Placed] = zip(filled, self._place, strict=False)
        rows = whole
        if options.where is not None:
            condition = Condition.parse(options.where, "where", table.columns)
            tested = columns.find(condition.column, "where")
            condition = replace(condition, column=names[tested])
            rows = self._matching(whole, table, condition, tested, options.date_order)
        merged: _Merged | None = None
        if labeller is not None and label is not None:
            rows, merged = self._merge(rows, text, label, labeller, target, ids)
        is_split = options.each_target is not None and target is None
        if options.each_target and is_split:
            rows, target = self._by_target(rows, text, options.each_target), len(names)
        packer = Packer(sorted(others))
        while len(self.texts) != options.limit and (batch := [*islice(rows, _ROWS_AT_ONCE)]):
            placed, places = zip(*batch, strict=True)
            lines, cells = zip(*placed, strict=True)
            given = (
                _in_columns(lines, cells, labels) if merged is None else _by_line(places, merged)
            )
            keep = self._keep(table, text, lines, cells, given)
            if is_split and self._has_labels(given):
                raise _label_for_whole_text(names[min(labels.values())])
            kept = [*compress(cells, keep)]
            self.texts += map(itemgetter(text), kept)
            self.places.extend(compress(places, keep))
            self.lines.extend(compress(lines, keep))
            if target is not None:
                self.targets += map(aliases, map(itemgetter(target), kept))
            if ids is not None:
                self.ids += map(row_id, map(itemgetter(ids), kept), compress(lines, keep))
            packer.extend(kept)
        self._count_the_rest(whole)

        packed = packer.finish()
        if doubtful_id is not None and not has_one_text_each(self.ids, self.texts):
            del self.ids[:], columns.taken[doubtful_id]
        elif doubtful_id is not None and options.keep_columns is None:
            del packed[doubtful_id]
        # A sheet's empty margin is no column.
        self.columns = {
            names[at]: x for at, x in packed.items() if names[at] != str(at + 1) or any(x)
        }
        return columns

    def _matching(
        self,
        rows: Iterator[_Placed],
        table: Table,
        condition: Condition,
        at: int,
        order: DateOrder | None,
    ) -> Iterator[_Placed]:
        """The rows whose cell in the column `at` meets the condition. Refuses it if none does."""

        def read_column() -> list[str]:
            return [cells[at] for _, cells in table.rows() if not table.repeats_header(cells)]

        meets, matched = condition.test(read_column, order), False
        for row in rows:
            (_, cells), _ = row
            if meets(cells[at]):
                matched = True
                yield row
            else:
                self.unmatched_count += 1
        if not matched:
            raise condition.nothing_matches([cell for cell in read_column() if cell], order)

    def _by_target(
        self, rows: Iterator[_Placed], text: int, word_list: Mapping[str, Sequence[str]]
    ) -> Iterator[_Placed]:
        """With the target in a further cell, which is blank where the text mentions none."""
        split = rows_by_target(rows, lambda row: row[0][1][text], word_list, self._settings)
        cell_of = {None: ""} | {name: cell_text([name]) for name in word_list}
        for ((line, cells), place), name in split:
            yield (line, [*cells, cell_of[name]]), place

    def _has_labels(self, given: _Given) -> bool:
        return not self._no_value.issuperset(map(self._key_of, given.cells))

    def _keep(
        self,
        table: Table,
        text: int,
        lines: Sequence[int],
        rows: Sequence[Sequence[str]],
        given: _Given,
    ) -> list[bool]:
        """Which of a batch's rows to keep. Takes their labels, and notes why the others go."""
        texts, header = [*map(itemgetter(text), rows)], table.columns[text]
        width = len(table.columns)
        faults = _lacking_targets(table, rows) | {
            row: "repeated header" if content.strip() else NO_TEXT
            for row, content in enumerate(texts)
            if not content.strip()
            or (header in content and table.repeats_header(rows[row][:width]))
        }
        keep: Mask = np.ones(len(rows), bool)
        keep[[*faults]] = False
        keys = [*map(self._key_of, given.cells)]
        found = ~_among(keys, self._no_value) & keep[given.rows]
        dropped = found & _among(keys, self.dropped)
        # A row goes if half or more of its labels do.
        balance = np.bincount(given.rows, found - 2.0 * dropped, len(rows))
        for at in np.flatnonzero(dropped & (balance[given.rows] <= 0)).tolist():
            faults[given.rows[at]] = f"label '{keys[at]}{LEFT_OUT}"
        keep[[*faults]] = False

        places = len(self.texts) + np.cumsum(keep) - 1
        end = int(np.searchsorted(places, (self._options.limit or np.inf) - 1)) + 1
        keep[end:] = False
        self._seen += len(texts[:end])
        longest = max(texts[:end], key=len)
        check_row(self._seen, lines[texts.index(longest)], longest, self._settings)
        for row in sorted(row for row in faults if row < end):
            self.skipped.add(faults[row], lines[row], table.file_name)
        self.found.update(compress(keys, (found & (given.rows < end)).tolist()))

        taken = (found & ~dropped & keep[given.rows]).tolist()
        keys, labellers = [*compress(keys, taken)], [*compress(given.labellers, taken)]
        for name in dict.fromkeys(labellers):
            self._add_labeller(name)
        self.labels += map(self.renames.get, keys, keys)
        self.given_by.extend(map(self.labellers.__getitem__, labellers))
        self.label_rows.extend(places[given.rows[taken]].tolist())
        self.label_lines.extend(compress(given.lines, taken))
        return list(keep.tolist())

    def _merge(
        self,
        lines: Iterator[_Placed],
        text: int,
        label: int,
        labeller: int,
        target: int | None,
        ids: int | None,
    ) -> tuple[Iterator[_Placed], _Merged]:
        """Lines with the same id, or else the same text, and the same target, are one row."""
        rows: dict[object, _Placed] = {}
        merged: _Merged = {}
        for number, ((line, cells), place) in enumerate(lines, 1):
            check_row(number, line, cells[text], self._settings)
            id, words = "" if ids is None else plain_id(cells[ids].strip()), cells[text].strip()
            key = (
                (id, "" if id else words, target is not None and cells[target]) if words else place
            )
            (_, first), first_place = rows.setdefault(key, ((line, cells), place))
            if first[text].strip() != words:
                cause = f"Line {line:,} has the id of an earlier line, but another text."
                raise InvalidInput(cause, "Check $id_column.", field="id_column", line=line)
            labels = merged.setdefault(first_place, {})
            if self._key_of(cells[label]) not in self._no_value:
                who = cells[labeller].strip() or FILE_LABELLER
                if who in labels:
                    self.skipped.add("the labeller labelled this row again", labels[who][1])
                labels[who] = cells[label], line
        return iter(rows.values()), merged

    def _add_labeller(self, name: str) -> None:
        self.labellers.setdefault(name, len(self.labellers))
        if len(self.labellers) > _MOST_LABELLERS or len(name) > _LONGEST_LABELLER:
            raise InvalidInput(
                f"The labeller '{name[:40]}' is past the limits: {_MOST_LABELLERS:,} labellers, "
                f"with names of {_LONGEST_LABELLER} characters.",
                "Check $labeller_column.",
                field="labeller_column",
            )

    def _count_the_rest(self, rows: Iterator[_Placed]) -> None:
        self.skipped, self.file_row_count = self.skipped.model_copy(deep=True), None
        with suppress(InvalidInput):
            deque(islice(rows, _COUNTED_PAST_LIMIT), maxlen=0)
            if next(rows, None) is None:
                self.file_row_count = next(self._place)
                self._place = count(self.file_row_count)


def _lacking_targets(table: Table, rows: Sequence[Sequence[str]]) -> dict[int, str]:
    """Why these rows go: `each_target` gave their further cell no name, or their list is empty."""
    faults: dict[int, str] = {}
    if len(rows[0]) > len(table.columns):
        faults |= {row: NO_TARGET for row, cells in enumerate(rows) if not cells[-1]}
    if table.first_item_column is not None:
        items = slice(table.first_item_column, len(table.columns))
        reason = f"nothing in '{table.read_as.rows_from}'"
        faults |= {row: reason for row, cells in enumerate(rows) if not any(cells[items])}
    return faults


def _label_for_whole_text(column: str) -> InvalidInput:
    return InvalidInput(
        f"The labels in '{column[:60]}' are about whole texts, not about any one target.",
        "To label each target here, set $label_column to none and give the scale in $labels. To "
        "use the file's labels, leave out $each_target.",
        code="label_for_whole_text",
        field="each_target",
    )


def _in_columns(
    lines: Sequence[int], rows: Sequence[Sequence[str]], columns: Mapping[str, int]
) -> _Given:
    return _Given(
        np.tile(np.arange(len(rows)), len(columns)),
        [name for name in columns for _ in rows],
        [cells[at] for at in columns.values() for cells in rows],
        [*lines] * len(columns),
    )


def _by_line(places: Sequence[int], merged: _Merged) -> _Given:
    found: list[Any] = [
        (row, who, *x) for row, at in enumerate(places) for who, x in merged[at].items()
    ]
    owners, *rest = ([entry[part] for entry in found] for part in range(4))
    return _Given(np.array(owners, np.intp), *rest)


def _among(keys: Sequence[str], labels: frozenset[str] | set[str]) -> Mask:
    return np.fromiter(map(labels.__contains__, keys), bool, len(keys))
