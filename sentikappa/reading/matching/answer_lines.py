"""Which line of another tool's answers belongs to which row: by id, by text or by position."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.reading import Origin
from sentikappa.errors import InvalidInput
from sentikappa.reading.matching import positions
from sentikappa.reading.matching.answer_columns import find_ids, find_targets, find_texts
from sentikappa.reading.matching.rows import (
    NO_ROW,
    Matches,
    RowNames,
    RowsInMemory,
    check_texts,
    match_by_id,
    match_by_text,
)
from sentikappa.reading.tables import names
from sentikappa.reading.tables.columns import Columns

MatchedBy: TypeAlias = Literal["id", "text", "position"]


class AnswerLines:
    """A file of answers beside the dataset that it is for. It takes the columns that name rows."""

    def __init__(
        self,
        snapshot: Snapshot,
        columns: Columns,
        cells: Mapping[int, Sequence[str]],
        line_numbers: Sequence[int],
        origin: Origin | None,
    ) -> None:
        self._snapshot, self._columns, self._cells = snapshot, columns, cells
        self._line_numbers, self._origin = line_numbers, origin
        ids = find_ids(snapshot, columns, cells)
        own = RowNames.of(snapshot.inputs, ids.known if ids else None)
        texts = find_texts(own.texts, columns, cells)
        targets = find_targets(own.targets, columns, cells)
        blank = [""] * len(line_numbers)
        self._lines = RowNames(ids.given if ids else blank, texts or blank, targets or blank)
        self._known = RowsInMemory(own)
        self._has_ids, self._has_texts = ids is not None, texts is not None
        self._by_position = positions.lines_by_position(snapshot, cells, origin)

    def match(self, answers: Sequence[str]) -> tuple[Rows, MatchedBy]:
        """For each of the dataset's rows, the place of its line, or `NO_ROW`."""
        if self._has_ids:
            matches = match_by_id(self._lines, self._known)
            if not self._ids_only_count_lines(matches):
                places = self._lines_of_rows(matches, answers, "id")
                self._check_texts(matches.rows)
                return places, "id"
        if self._has_texts:
            without_ids = self._lines._replace(ids=[None] * len(answers))
            try:
                matches = match_by_text(without_ids, self._known)
                return self._lines_of_rows(matches, answers, "text"), "text"
            except InvalidInput:
                if self._by_position is None:  # Else the tool may have cleaned or cut the texts.
                    raise
        if self._by_position is None:
            raise positions.wrong_length(self._snapshot, self._cells, self._origin)
        if self._has_texts:
            rows = np.full(len(answers) + 1, NO_ROW)
            rows[self._by_position] = np.arange(len(self._known.rows.texts))
            self._check_texts(rows[:-1])
        else:
            positions.check_numbering(self._columns, self._cells)
        return self._by_position, "position"

    @cached_property
    def _by_position_with_same_ids(self) -> Rows | None:
        """Where the ids show the dataset's order, that settles ids that repeat or are missing."""
        if self._by_position is None:
            return None
        pairs = zip(self._by_position.tolist(), self._known.rows.ids, strict=True)
        agree = all(line == NO_ROW or self._lines.ids[line] == id for line, id in pairs)
        return self._by_position if agree else None

    def _ids_only_count_lines(self, matches: Matches) -> bool:
        """A tool may number its answers anew. Most of its texts are then those of other rows."""
        if not self._has_texts or not names.count_rows([id or "" for id in self._lines.ids]):
            return False
        check = check_texts(self._lines.texts, matches.rows, self._known, cleaned=True)
        return len(check.moved) > check.compared_count / 2

    def _lines_of_rows(self, matches: Matches, answers: Sequence[str], kind: MatchedBy) -> Rows:
        places, lines = np.full(len(self._snapshot), NO_ROW), np.flatnonzero(matches.found)
        places[matches.rows[lines]] = lines
        line_counts = np.bincount(matches.rows[lines], minlength=len(places))
        repeated = lines[line_counts[matches.rows[lines]] > 1].tolist()
        sharing = defaultdict[tuple[int, int], list[int]](list)
        for line in sorted({*repeated, *matches.several}):
            rows = matches.rows_of(line)
            sharing[rows[0], len(rows)].append(line)
        # Lines that name fewer rows come last, so that their rows end up with them.
        for _, same in sorted(sharing.items(), key=lambda item: -item[0][1]):
            rows = matches.rows_of(same[0])
            places[rows] = self._dealt_out(same, rows, answers, kind)
        if kind == "id" and (in_order := self._by_position_with_same_ids) is not None:
            places = np.where(places == NO_ROW, in_order, places)
        self._check_complete(places, matches, kind)
        return places

    def _dealt_out(
        self, lines: list[int], rows: list[int], answers: Sequence[str], kind: MatchedBy
    ) -> Rows:
        """Copies of a text take its answers in turn. Any other rows must have one answer."""
        in_order = self._by_position if kind == "text" else self._by_position_with_same_ids
        if in_order is not None and set(in_order[rows].tolist()) <= set(lines):
            return in_order[rows]
        targets = {self._known.rows.targets[row] for row in rows}
        if len(targets) == 1:  # A call that failed leaves a blank, before or after its retry.
            lines = [x for x in lines if names.label_of(answers[x]) not in names.NO_VALUE] or lines
        first = names.label_of(answers[lines[0]])
        other = next((line for line in lines if names.label_of(answers[line]) != first), None)
        if other is not None and (len(targets) > 1 or (kind == "id" and len(rows) != len(lines))):
            number, name = self._line_numbers[other], self._name(self._lines, other, kind)
            raise InvalidInput(
                f"The {kind} '{name}' on line {number:,} is repeated, with another answer.",
                "Give each row an id of its own, add the targets, or keep the dataset's order.",
                field="id_column",
                line=number,
            )
        return np.resize(lines, len(rows))

    def _check_complete(self, places: Rows, matches: Matches, kind: MatchedBy) -> None:
        labelled = self._snapshot.labelled_rows
        missing = labelled[places[labelled] == NO_ROW]
        if not len(missing) and matches.found.any():
            return
        name = self._name(self._known.rows, int(missing[0]) if len(missing) else 0, kind)
        cause = (
            f"The file lacks {max(1, len(missing)):,} of the dataset's rows, first that with the "
            f"{kind} '{name}'."
        )
        for line in np.flatnonzero(~matches.found).tolist():
            if name := self._name(self._lines, line, kind):
                cause += f" Its {kind} '{name}' on line {self._line_numbers[line]:,} is unknown."
                break
        advice = "Give a line for each labelled row, with a blank answer where there is none."
        field = "id_column" if kind == "id" else "file"
        raise InvalidInput(cause, advice, code="missing_answers", field=field)

    def _check_texts(self, rows: Rows) -> None:
        if not self._has_texts:
            return
        check = check_texts(self._lines.texts, rows, self._known, cleaned=True)
        if check.moved or check.has_too_many_unlike:
            number = self._line_numbers[min(check.moved or check.unlike)]
            raise InvalidInput(
                f"The text on line {number:,} is not that of the row that its id or its place "
                "gives.",
                "Put the answers in the dataset's order, or give both files the same ids.",
                code="other_order",
                field="file",
                line=number,
            )

    @staticmethod
    def _name(rows: RowNames, place: int, kind: MatchedBy) -> str:
        return ((rows.ids if kind == "id" else rows.texts)[place] or "")[:60]
