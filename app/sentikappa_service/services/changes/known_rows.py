"""Which rows of an added file the dataset has already, and when only the user can tell."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.dates import holds_dates, read_dates
from sentikappa.core.snapshot import LabelRecords, Snapshot
from sentikappa.core.values import value_key
from sentikappa.datasets.reading import Reading
from sentikappa.errors import InvalidInput
from sentikappa.reading.matching.keys import text_key
from sentikappa.reading.matching.rows import (
    NO_ROW,
    Matches,
    RowNames,
    check_texts,
    match_by_id,
    match_by_text,
)
from sentikappa.reading.tables import names
from sentikappa_service.services.datasets.stored_rows import StoredRows
from sentikappa_service.services.datasets.versions import Version

KnownRowsChoice: TypeAlias = Literal["skip", "add"]

_FEWEST_FOR_AN_OVERLAP = 5
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")
"""What a spreadsheet makes of a long number. Many rows then share it, so it names none."""
_Labelling: TypeAlias = frozenset[tuple[str, int]]
"""A row's labels, each with its labeller."""


class Overlap(NamedTuple):
    """What a file has in common with a dataset."""

    known: Mask
    """The lines that are not to be added."""
    rows: Rows
    """For each line, the row that is to get its labels, or `NO_ROW`."""
    shared_rows: Rows
    """All of the dataset's rows that the file has."""
    edited_count: int = 0
    repeated_count: int = 0
    conflicting_count: int = 0
    """Labels on lines that repeat a known row, where another line gives it another label."""
    renumbered: bool = False
    """Whether the user has said that its ids, which the dataset has with other texts, are new."""


@dataclass(frozen=True)
class AddedLines:
    """The lines of an added file beside a dataset's newest version."""

    opened: Version
    reading: Reading
    rows: Snapshot
    """The reading's, with the targets that they would be stored with."""

    def overlap(self, choice: KnownRowsChoice | None, *, was_sent_before: bool) -> Overlap:
        """Matches them by id, or else by every cell that they share.

        Args:
            choice: What the user says of rows that look known.
            was_sent_before: Whether one of the dataset's files had just these rows and labels.

        Raises:
            InvalidInput: If `choice` is needed.
        """
        matches, edited = self._by_id()
        if choice == "add":
            none, renumbered = Matches.none(len(self.rows)), _are_most(edited, matches)
            return Overlap(none.found, none.rows, none.rows[:0], renumbered=renumbered)
        if choice is None:
            self._check_ids(matches, edited)
        if any(x.file and x.file.get("renumbered") for x in self.opened.added_files):
            # Where the numbering starts again, an id with another text is another row.
            while edited:
                matches.set(edited.pop(), [])
        by_id = matches.found
        equal, shared_columns = self._by_cells(~by_id)
        repeated_count = int(equal.found.sum())
        if choice is None and repeated_count:
            is_whole = was_sent_before and (by_id | equal.found).all()
            self._check_equal_rows(equal, shared_columns, is_whole=bool(is_whole))
        elif repeated_count:
            matches.rows[equal.found], repeated_count = equal.rows[equal.found], 0
            matches.several |= equal.several
        rows, conflicting_count = self._paired(matches, by_id)
        namesakes = {id(x): x for line, x in matches.several.items() if by_id[line]}.values()
        shared = np.unique(np.concatenate([rows[rows != NO_ROW], *namesakes]))
        known = by_id | (rows != NO_ROW)
        return Overlap(known, rows, shared, len(edited), repeated_count, conflicting_count)

    def all_look_known(self) -> bool:
        by_id = self._by_id()[0].found
        return bool((by_id | self._by_cells(~by_id)[0].found).all())

    @cached_property
    def _id_column(self) -> str | None:
        """One of the dataset's other columns that names its rows, such as a `Ticket number`."""
        named = value_key(self.reading.read_as.id_column or "")
        for name, cells in self.rows.columns.items():
            if name not in self.opened.column_places:
                continue
            if self.rows.ids is not None and value_key(name) == named:
                is_the_id = name == self.opened.dataset.read_as.id_column
                return None if is_the_id else name
            if self.rows.ids is None and names.may_be_row_id(name):
                first = self.opened.all_rows[:1_000]
                stored = self.opened.column(name, first), self.opened.texts(first)[0].texts
                own = cells[:1_000], self.rows.inputs.texts[:1_000]
                if names.identify_texts(*stored) and names.identify_texts(*own):
                    return name
        return None

    @cached_property
    def _stored(self) -> StoredRows:
        return StoredRows(self.opened, self._id_column)

    @cached_property
    def _lines(self) -> RowNames:
        ids = self.rows.ids
        if self._id_column is not None:
            ids = [cell.strip() for cell in self.rows.columns[self._id_column]]
        whole = [None if id and _ROUNDED_ID.fullmatch(id) else id for id in ids or ()]
        return RowNames.of(self.rows.inputs, whole)

    def _by_id(self) -> tuple[Matches, list[int]]:
        """The matches, and the lines whose text is not their row's."""
        lines, edited = self._lines, []
        matches = match_by_id(lines, self._stored)
        found = np.flatnonzero(matches.found)
        rows, places = np.unique(matches.rows[found], return_inverse=True)
        _, texts, targets = self._stored.names(rows).take(places)
        for line, text, target in zip(found.tolist(), texts, targets, strict=True):
            if target and lines.targets[line] not in ("", target):
                matches.set(line, [])  # An opinion on another target, whose id now repeats.
            elif text != lines.texts[line] and text_key(text) != text_key(lines.texts[line]):
                edited.append(line)
        for line in self._under_reused_ids(matches, edited):
            matches.set(line, [])
        return matches, [line for line in edited if matches.rows[line] != NO_ROW]

    def _under_reused_ids(self, matches: Matches, edited: list[int]) -> list[int]:
        """Of the lines whose text is not their row's, those that are other rows.

        A line is, if the file also has its id with the stored text. Several such show that the
        numbering has started again, and then all are.
        """
        if not edited:
            return []
        ids, targets = self._lines.ids, self._lines.targets
        unedited = np.setdiff1d(np.flatnonzero(matches.found), edited).tolist()
        used = {(ids[line], targets[line]) for line in unedited}
        reusing = [line for line in edited if (ids[line], targets[line]) in used]
        return edited if len(reusing) >= _FEWEST_FOR_AN_OVERLAP else reusing

    def _check_ids(self, matches: Matches, edited: list[int]) -> None:
        known_count = int(matches.found.sum())
        if _are_most(edited, matches):
            raise self._unsure(
                f"{len(edited):,} of the {known_count:,} ids that the dataset knows have another "
                f"text in this file, first on line {self.reading.lines[edited[0]]:,}. The "
                "numbering may have started again.",
                "ids_with_other_texts",
                edited[0],
                known_count,
            )
        rows = np.full(len(self.rows), NO_ROW)
        rows[edited] = matches.rows[edited]
        if moved := check_texts(self._lines.texts, rows, self._stored).moved:
            line = min(moved)
            raise self._unsure(
                f"Line {self.reading.lines[line]:,} has the id of the dataset's row with the index "
                f"{rows[line]}, but the text of that with the index {moved[line]}. Perhaps only "
                "some of the file's columns were sorted.",
                "other_texts",
                line,
                known_count,
            )

    def _by_cells(self, wanted: Mask) -> tuple[Matches, set[str]]:
        """Of these lines, those that equal rows in every shared cell; and the columns compared."""
        lines, equal, compared = self._lines, Matches.none(len(self.rows)), set[str]()
        if any(lines.ids) and wanted.any() and self._stored.all_have_ids:
            wanted = wanted & np.array([not id for id in lines.ids], np.bool_)
        by_text = match_by_text(lines, self._stored, wanted)
        groups = list(_groups(by_text))
        candidates = np.unique(np.array([row for _, rows in groups for row in rows], np.intp))
        dates = self._reformatted_dates(candidates)
        columns_of, cells_of = self._shared_cells(candidates, dates)
        for same_text, rows in groups:
            alike = defaultdict[tuple[tuple[str, ...], tuple[str, ...]], list[int]](list)
            for row in rows:
                alike[columns_of[row], cells_of[row]].append(row)
            layouts = list(dict.fromkeys(columns for columns, _ in alike))
            for line in same_text:
                found = []
                for columns in layouts:
                    cells = tuple(_key(self.rows.columns[x][line], dates.get(x)) for x in columns)
                    if (columns, cells) in alike:
                        found.append(alike[columns, cells])
                        compared.update(columns)
                equal.set(line, found[0] if len(found) == 1 else sorted(chain(*found)))
        return equal, compared

    def _reformatted_dates(self, rows: Rows) -> dict[str, dict[str, str]]:
        """The date of each cell, in columns that the file writes in another way than these rows.

        A spreadsheet that opens and saves an export does that.
        """
        found: dict[str, dict[str, str]] = {}
        for name, own in self.rows.columns.items():
            if not len(rows) or name not in self.opened.column_places or not holds_dates(name, own):
                continue
            stored = self.opened.column(name, np.union1d(rows, self.opened.all_rows[:1_000]))
            if not set(filter(None, stored)).isdisjoint(own):
                continue
            cells = [*stored, *own]
            with suppress(InvalidInput):  # Dates that cannot be read are compared as written.
                moments = read_dates(cells, name, self.opened.dataset.read_as.date_order).moments
                has_clock = moments > moments.astype("datetime64[D]")
                both_have = has_clock[: len(stored)].any() and has_clock[len(stored) :].any()
                keys = np.datetime_as_string(moments, "m" if both_have else "D").tolist()
                found[name] = {x: key for x, key in zip(cells, keys, strict=True) if key != "NaT"}
        return found

    def _shared_cells(
        self, rows: Rows, dates: Mapping[str, Mapping[str, str]]
    ) -> tuple[Mapping[int, tuple[str, ...]], Mapping[int, tuple[str, ...]]]:
        """For each of these rows, the columns that its file and this one share, and its cells."""
        columns_of, cells_of = {}, {}
        # An export numbers its lines anew each time.
        own = {name for name in self.rows.columns if not names.is_row_number(name)}
        for file in self.opened.file_rows:
            some = rows[(rows >= file.start) & (rows < file.stop)]
            columns = tuple(x for x in file.columns if x in own and x in self.opened.column_places)
            cells = [
                [_key(cell, dates.get(name)) for cell in self.opened.column(name, some)]
                for name in columns
                if len(some)
            ]
            for row, *values in zip(some.tolist(), *cells, strict=True):
                columns_of[row], cells_of[row] = columns, tuple(values)
        return columns_of, cells_of

    def _check_equal_rows(self, equal: Matches, columns: set[str], *, is_whole: bool) -> None:
        count, first = int(equal.found.sum()), int(equal.found.argmax())
        may_be_chance = not columns and count <= len(self.rows) / 10
        if is_whole or (count >= _FEWEST_FOR_AN_OVERLAP and not may_be_chance):
            raise self._unsure(
                f"{count:,} of the file's {len(self.rows):,} rows equal rows of the dataset in "
                f"{'every cell that they share' if columns else 'their text'}, first on line "
                f"{self.reading.lines[first]:,}. No id tells whether they are the same rows.",
                "rows_look_known",
                first,
                count,
            )

    def _unsure(self, cause: str, code: str, line: int, count: int) -> InvalidInput:
        return InvalidInput(
            cause,
            "Set $known_rows to skip if the dataset has them already, or to add if they are new.",
            code=code,
            field="known_rows",
            line=int(self.reading.lines[line]),
            known_rows=count,
        )

    def _paired(self, matches: Matches, by_id: Mask) -> tuple[Rows, int]:
        """Gives each row to one line, whatever their order: first to a line with the same labels.

        Returns:
            Each line's row; and how many labels are on lines that have a known id, got no row, and
            differ from those that did.
        """
        paired, conflicting_count = matches.rows.copy(), 0
        groups = [(x, rows) for x, rows in _groups(matches) if len(x) > 1 or len(rows) > 1]
        if not groups:
            return paired, 0
        lines = np.array([line for same, _ in groups for line in same])
        rows = np.unique([row for _, copies in groups for row in copies])
        labellers = {value_key(name) for name in self.rows.records.labellers}
        sent = _labellings(self.rows.records, lines, labellers)
        stored = _labellings(self.opened.labels_given(rows), rows, labellers)
        paired[lines] = NO_ROW
        taken = set(paired.tolist())
        for same, copies in groups:
            free = defaultdict[_Labelling, list[int]](list)
            for row in reversed(copies):
                if row not in taken:
                    free[stored[row]].append(row)
            rest = []
            for line in sorted(same, key=lambda x: (not sent[x], sorted(sent[x]))):
                if sent[line] and free[sent[line]]:
                    paired[line] = free[sent[line]].pop()
                else:
                    rest.append(line)
            left = sorted((bool(labels), row) for labels, some in free.items() for row in some)
            paired[rest[: len(left)]] = [row for _, row in left[: len(rest)]]
            taken.update(paired[same].tolist())
            saved = {sent[line] for line in same if paired[line] != NO_ROW}
            unsaved = [x for x in rest[len(left) :] if by_id[x] and sent[x] not in saved]
            conflicting_count += sum(len(sent[line]) for line in unsaved)
        return paired, conflicting_count


def _are_most(lines: list[int], matches: Matches) -> bool:
    return len(lines) > int(matches.found.sum()) / 2


def _key(cell: str, dates: Mapping[str, str] | None) -> str:
    return dates[cell] if dates and cell in dates else value_key(cell)


def _groups(matches: Matches) -> Iterator[tuple[list[int], Sequence[int]]]:
    """The lines that name the same rows, with those rows."""
    lines = defaultdict[tuple[int, int], list[int]](list)
    for line in np.flatnonzero(matches.found).tolist():
        rows = matches.rows_of(line)
        lines[rows[0], len(rows)].append(line)
    return ((same, matches.rows_of(same[0])) for same in lines.values())


def _labellings(given: LabelRecords, rows: Rows, labellers: set[str]) -> dict[int, _Labelling]:
    """What these labellers said of each of these rows."""
    found: dict[int, set[tuple[str, int]]] = {row: set() for row in rows.tolist()}
    given, folded = given.take(np.isin(given.rows, rows)), [value_key(x) for x in given.labellers]
    records = zip(given.rows.tolist(), given.given_by.tolist(), given.labels.tolist(), strict=True)
    for row, labeller, label in records:
        if folded[labeller] in labellers:
            found[row].add((folded[labeller], label))
    return {row: frozenset(labels) for row, labels in found.items()}
