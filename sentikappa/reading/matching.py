"""Which line of another tool's answers belongs to which row: by id, by text or by position."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.snapshot import Snapshot
from sentikappa.datasets.reading import Origin
from sentikappa.errors import InvalidInput
from sentikappa.reading.tables import names
from sentikappa.reading.tables.columns import Column, Columns

_NONE = -1
"""The place of a row that the file does not answer."""
COMPARED_ROWS = 1_000
_OPENING_LETTERS = 20
_NUMBERED = re.compile(r"\D{0,40}(\d{1,9})(?:\.0)?\D{0,10}")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d")
_NOT_WORDS = re.compile(r"https?://\S*|\W")


def id_columns(fields: Mapping[str, Sequence[str]]) -> list[str]:
    """Those of a dataset's other columns whose first values could each name a row."""
    firsts = {name: cells[:COMPARED_ROWS] for name, cells in fields.items()}
    return [name for name, cells in firsts.items() if len(set(cells)) >= 0.9 * len(cells)]


class _Keys(NamedTuple):
    """What names each of the file's rows, and each of the dataset's."""

    given: Sequence[str]
    known: Sequence[str]


class RowMatcher:
    """A file of answers beside the dataset that it is for."""

    def __init__(
        self,
        snapshot: Snapshot,
        columns: Columns,
        cells: Mapping[int, Sequence[str]],
        lines: Sequence[int],
    ) -> None:
        self.snapshot, self.columns, self.cells, self.lines = snapshot, columns, cells, lines

    def find_ids(self) -> _Keys | None:
        """The file's column and the dataset's that share the most ids."""
        snapshot, named = self.snapshot, self.columns.given("id_column")
        known = {name: snapshot.columns[name][:] for name in id_columns(snapshot.columns)}
        if snapshot.ids:
            known = {"": [id or "" for id in snapshot.ids], **known}
        free = [c for c in self.columns.free() if _may_be_ids(c) and len(self.cells) > 1]
        best, best_share, is_sure = None, 0.5 if named is None else -1.0, True
        for name, ids in known.items():
            distinct = set(ids) - {""}
            if name and len(distinct) < 0.9 * len(ids):
                continue
            for at in [column.position for column in free] if named is None else [named]:
                header, given = self.columns.table.columns[at], _spelt_as(distinct, self.cells[at])
                share = len(distinct.intersection(given)) / min(len(distinct), len(given))
                # Any two columns that number rows share most of their values.
                if at != named and not names.is_id(header) and distinct != set(given) - {""}:
                    share *= not names.count_rows(sorted(filter(None, given), key=_by_size))
                if (share := share + (header == name) * share / 100) > best_share:
                    best, best_share = (at, _Keys(given, ids)), share
                    is_sure = at == named or header == name or names.is_id(header)
        if named is not None and best is None:
            raise InvalidInput(
                "The dataset has no ids.", "Leave out $id_column.", field="id_column"
            )
        if best and not is_sure and names.count_rows(best[1].given):
            theirs, own = best[1]
            if any(a != b for a, b in zip(theirs, own, strict=False)):
                raise InvalidInput(
                    f"The column '{self.columns.table.columns[best[0]][:60]}' may hold the "
                    "dataset's ids, or only count the answers, which would be another order.",
                    "If they are ids, name it in $id_column. Otherwise remove it.",
                    code="other_order",
                    field="id_column",
                )
        if best is not None and named is None:
            self.columns.take(best[0], "id_column")
        return best and best[1]

    def find_texts(self) -> Sequence[str] | None:
        """The column that has the most of the dataset's texts; else one that is named as texts."""
        free = [c for c in self.columns.free() if not (c.holds_labels or c.is_numeric)]
        free = [column for column in free if column.values and len(self.cells) > 1]
        if not free:
            return None
        texts = self.snapshot.inputs.texts
        known = set(map(_opening, texts)) - {""}

        def evidence(column: Column) -> tuple[int, bool]:
            shared = len(known.intersection(map(_opening, column.cells)))
            named = column.is_prose and column.words[-1:] in [[word] for word in names.TEXT]
            return shared * (shared > min(len(known), len(column.values)) / 10), named

        if not any(evidence(best := max(free, key=evidence))):
            return None
        return self.cells[self.columns.take(best.position, "text_column")][:]

    def match(
        self, ids: _Keys | None, texts: Sequence[str] | None, label: int, origin: Origin | None
    ) -> tuple[Rows, Literal["id", "text", "position"]]:
        """For each of the dataset's rows, the place of its answer."""
        answers, own = self.cells[label], self.snapshot.inputs.texts
        by_position, faults = self._by_position(origin), []
        attempts: list[tuple[Literal["id", "text"], Callable[[], _Keys]]] = []
        if ids is not None:
            attempts.append(("id", lambda: ids))
        if texts is not None:
            attempts.append(("text", lambda: _Keys(texts, own)))
            attempts.append(("text", lambda: _Keys([*map(_letters, texts)], [*map(_letters, own)])))
        for kind, keys in attempts:
            try:
                places = self._by_key(kind, keys(), answers, by_position)
                self._check_texts(places, texts)
            except InvalidInput as error:
                faults.append(error)
            else:
                return places, "position" if kind == "text" and places is by_position else kind
        if ids is not None:
            raise faults[0]
        if by_position is None:
            raise faults[0] if faults else self._wrong_length(origin)
        self._check_texts(by_position, texts)
        if texts is None:
            self._check_numbering()
        return by_position, "position"

    def _by_position(self, origin: Origin | None) -> Rows | None:
        """The file may list the dataset's rows, its labelled rows, or those of its own file."""
        count, labelled = len(self.snapshot), self.snapshot.labelled_rows
        layouts = [(count, np.arange(count), np.arange(count))]
        if origin is not None:
            layouts.append((origin.row_count, np.arange(len(origin.rows)), origin.rows))
        layouts.append((len(labelled), labelled, np.arange(len(labelled))))
        filled = self._filled_rows()
        # A blank line is an answer not given; beside other columns it may also be no row at all.
        readings = [filled] * (len(self.cells) > 1) + [np.arange(len(self.lines))]
        for rows in readings:
            for length, own, theirs in layouts:
                if np.searchsorted(rows, filled[-1]) < length <= len(rows):
                    places = np.full(count, _NONE)
                    places[own] = rows[theirs]
                    return places
        return None

    def _filled_rows(self) -> Rows:
        rows = map("".join, zip(*self.cells.values(), strict=True))
        return np.flatnonzero(np.fromiter(map(bool, map(str.strip, rows)), bool))

    def _by_key(
        self, kind: str, keys: _Keys, answers: Sequence[str], by_position: Rows | None
    ) -> Rows:
        given, known = [*keys.given, None], keys.known
        if by_position is not None:  # This holds even where keys repeat or are missing.
            pairs = zip(by_position.tolist(), known, strict=True)
            if all(place == _NONE or given[place] == key for place, key in pairs):
                return by_position
        field = "id_column" if kind == "id" else "file"
        first = {key: place for place, key in reversed([*enumerate(keys.given)]) if key}
        places = np.fromiter((first.get(key, _NONE) for key in known), np.intp, len(known))
        if len(first) < len(keys.given):
            self._share_out_repeats(kind, keys, answers, first, places)
        missing = self.snapshot.labelled_rows[places[self.snapshot.labelled_rows] == _NONE]
        if not len(missing) and (places != _NONE).any():
            return places
        row = missing[0] if len(missing) else 0
        cause = (
            f"The file lacks {max(1, len(missing)):,} of the dataset's rows, first that with the "
            f"{kind} '{known[row][:60]}'."
        )
        if strays := first.keys() - set(known):
            place = min(map(first.__getitem__, strays))
            key, line = keys.given[place][:60], self.lines[place]
            cause += f" Its {kind} '{key}' on line {line:,} is unknown."
        advice = "Give a line for each labelled row, with a blank answer where there is none."
        raise InvalidInput(cause, advice, code="missing_answers", field=field)

    def _share_out_repeats(
        self, kind: str, keys: _Keys, answers: Sequence[str], first: dict[str, int], places: Rows
    ) -> None:
        """Copies of a text take its answers in turn. Any other key must have one answer."""
        theirs, own = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for place, key in enumerate(keys.given):
            if key and place != first[key]:
                theirs[key].append(place)
        for row, key in enumerate(keys.known):
            if key in theirs:
                own[key].append(row)
        inputs = self.snapshot.inputs
        for key, rows in own.items():
            repeats = [first[key], *theirs[key]]
            if len({names.label_of(answers[place]) for place in repeats}) == 1:
                continue
            targets = {inputs.row_targets[row] for row in rows} if inputs.row_targets else {()}
            if len(targets) > 1 or (kind == "id" and len(rows) != len(repeats)):
                line = self.lines[repeats[1]]
                raise InvalidInput(
                    f"The {kind} '{key[:60]}' on line {line:,} is repeated, with another answer.",
                    "Give each row an id of its own, or keep the dataset's order.",
                    field="id_column",
                    line=line,
                )
            places[rows] = np.resize(repeats, len(rows))

    def _check_texts(self, places: Rows, texts: Sequence[str] | None) -> None:
        """A tool may clean or cut a text, but most of what is left must be in the dataset's."""
        if texts is None:
            return
        own, rows = self.snapshot.inputs.texts, np.flatnonzero(places != _NONE)
        rows = rows[:: 1 + len(rows) // COMPARED_ROWS].tolist()
        known = {_letters(own[row]) for row in rows} - {""}
        unlike, moved = [], []
        for row in rows:
            mine, theirs = own[row][:1_000], texts[places[row]][:1_000]
            if _letters(mine) != (letters := _letters(theirs)) and letters:
                words = re.findall(r"\w+", theirs.casefold())
                moved += [row] * (letters in known)
                unlike += [row] * (2 * sum(word in mine.casefold() for word in words) <= len(words))
        # A few may only look moved, where the tool's cleaning made one text into another.
        if len(moved) > len(rows) / 50 or len(unlike) > len(rows) / 5:
            line = self.lines[places[min(moved + unlike)]]
            raise InvalidInput(
                f"The text on line {line:,} is not that of the dataset's row in its place, and "
                "the texts are not enough to find each row.",
                "Put the answers in the dataset's order, or give both files the same ids.",
                code="other_order",
                field="file",
                line=line,
            )

    def _check_numbering(self) -> None:
        """Ids that the dataset lacks may be what the file is sorted by."""
        for column in self.columns.free():
            cells = [cell for cell in map(str.strip, self.cells[column.position]) if cell]
            if column.is_distinct and _shows_another_order(column.header, cells):
                raise InvalidInput(
                    f"The answers seem to be in an order of their own, by '{column.header[:60]}', "
                    "and the dataset has no such ids to show which row each is for.",
                    "Upload the dataset with those ids, or add the texts to the answers. If they "
                    "are surely in the dataset's order, remove that column.",
                    code="other_order",
                    field="file",
                )

    def _wrong_length(self, origin: Origin | None) -> InvalidInput:
        count, labelled = len(self.snapshot), len(self.snapshot.labelled_rows)
        filled = self._filled_rows()
        return InvalidInput(
            f"The file has {len(filled) if len(self.cells) > 1 else filled[-1] + 1:,} answers, but "
            f"the dataset has {count:,} rows{f', {labelled:,} with a label' * (labelled < count)}"
            f"{f', and its file had {origin.row_count:,}' if origin else ''}.",
            "Give one for each row, blank where there is none; or add the rows' ids or texts.",
            code="missing_answers",
            field="file",
        )


def _may_be_ids(column: Column) -> bool:
    by_values = column.is_distinct and not column.is_prose and not column.named_label
    return names.is_id(column.header) or (by_values and not names.PREDICTION & set(column.words))


def _shows_another_order(header: str, cells: list[str]) -> bool:
    """Of a column whose values differ from row to row."""
    numbers = [int(found[1]) for found in map(_NUMBERED.fullmatch, cells) if found]
    if len(numbers) == len(cells):
        if names.count_rows([*map(str, numbers)]):
            return False
        if numbers == sorted(numbers) and names.is_row_number(header):
            return numbers[0] > len(cells)  # Else a frame's index, with gaps for rows left out.
        if max(numbers) - min(numbers) < len(cells) or names.is_row_number(header):
            return True
    is_sorted = cells in (sorted(cells), sorted(cells, key=_by_size), sorted(cells, reverse=True))
    return names.is_id(header) or (is_sorted and len(cells) > 9 and not _DATE.match(cells[0]))


def _by_size(number: str) -> tuple[int, str]:
    return len(number), number


def _letters(text: str) -> str:
    """What a tool's cleaning is likely to leave of a text."""
    return _NOT_WORDS.sub("", text.casefold())


def _opening(text: str) -> str:
    """A tool may have cut the text short."""
    return _letters(text[:200])[:_OPENING_LETTERS]


def _spelt_as(known: set[str], cells: Sequence[str]) -> list[str]:
    """`1.0` is the dataset's `1`, and the reverse, unless the dataset tells such ids apart."""
    given = list(map(str.strip, cells))
    if known.issuperset(given):
        return given
    spellings = {names.plain_id(id): id for id in known}
    if len(spellings) < len(known):
        return given
    return [spellings.get(names.plain_id(id), id) for id in given]
