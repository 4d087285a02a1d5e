"""Which row each line of a sheet is for, and everything that is wrong with its lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.labels import is_number
from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput
from sentikappa.reading.contents.sheets import Sheet, SheetLine
from sentikappa.reading.matching.keys import is_lost, text_key
from sentikappa.reading.matching.rows import (
    NO_ROW,
    Matches,
    RowNames,
    check_texts,
    match_by_id,
    match_by_text,
)
from sentikappa.reading.tables.names import is_id, plain_id
from sentikappa_service.services.datasets.stored_rows import StoredRows
from sentikappa_service.services.datasets.versions import Version

_FAULTS_IN_THE_MESSAGE, _FAULTS_LISTED = 10, 1_000
_CELLS_TRIED = 100
_FIELDS = {"unknown_label": "label_map", "no_labeller": "labeller"}
_ADVICE = {
    "unknown_label": "Correct those labels, or rename them with $label_map.",
    "no_labeller": "Give a name as $labeller.",
    "unknown_row": "Keep the column 'index' of the sheet that you downloaded.",
    "other_texts": "The sheet may be another dataset's, or only some of its columns were sorted.",
    "taken_back_row": "Empty the labels of rows that were taken back.",
    "two_labels": "Keep one line for each row and labeller.",
    "edited_labeller_column": "Type labels in the column 'label', and delete the labellers' own "
    "columns.",
}


@dataclass
class Faults:
    """What is wrong with a sheet's lines. All are listed at once, so one round mends them."""

    lines: Sequence[SheetLine]
    _found: list[tuple[int, str, str]] = field(default_factory=list)

    def add(self, place: int, code: str, message: str) -> None:
        self._found.append((place, code, message))

    def refuse_if_any(self) -> None:
        if not self._found:
            return
        errors = [
            {
                "row": self.lines[place].row_number,
                "line": self.lines[place].line_number,
                "code": code,
                "field": _FIELDS.get(code, "file"),
                "message": message,
            }
            for place, code, message in sorted(self._found)[:_FAULTS_LISTED]
        ]
        shown = [f"Row {x['row']:,}: {x['message']}." for x in errors[:_FAULTS_IN_THE_MESSAGE]]
        if more := len(self._found) - len(shown):
            shown.append(f"There are {more:,} more.")
        codes = list(dict.fromkeys(code for _, code, _ in sorted(self._found)))
        raise InvalidInput(
            " ".join([*shown, "Nothing was saved."]),
            " ".join(_ADVICE[code] for code in codes),
            code=codes[0],
            field=_FIELDS.get(codes[0], "file"),
            line=errors[0]["line"],
            error_count=len(self._found),
            errors=errors,
        )


def find_rows(opened: Version, sheet: Sheet, faults: Faults) -> Matches:
    """Each line's row: by its index, else its id, else its text. All that it has must agree.

    Without an index, a line is for all the copies of its row. A line with no label needs no row.
    """
    lines, names = sheet.lines, sheet.names
    id_key = value_key(sheet.read_as.id_column or "")
    kept = [x for x in opened.dataset.columns if value_key(x) == id_key and id_key != "id"]
    stored = StoredRows(opened, next(iter(kept), None))
    by_id, indices = match_by_id(names, stored), _indices(lines)
    by_index = np.where(opened.has_rows(indices), indices, NO_ROW)
    taken_back = (by_index != indices) & (indices < opened.dataset.next_index)
    indexed = np.array([bool(line.row_index) for line in lines], np.bool_) & ~taken_back
    matches = Matches(np.where(indexed, by_index, by_id.rows))
    matches.several = {line: rows for line, rows in by_id.several.items() if not indexed[line]}
    rest = ~indexed & ~by_id.found & np.array([not is_lost(x) for x in names.texts], np.bool_)
    by_text = match_by_text(names, stored, rest)
    matches.rows[rest] = by_text.rows[rest]
    matches.several |= by_text.several
    # A file that was taken back may have been added again while the sheet was out.
    for place in np.flatnonzero(taken_back).tolist():
        matches.set(place, [row for row in matches.rows_of(place) if row > indices[place]])

    for place in np.flatnonzero(~matches.found).tolist():
        if lines[place].label and taken_back[place]:
            faults.add(place, "taken_back_row", f"the index {indices[place]} was taken back")
        elif lines[place].label:
            faults.add(place, "unknown_row", _no_row(lines[place]))
    _check_copies(stored, matches, lines, faults)
    contradicted = _check_ids(stored, np.where(indexed, matches.rows, NO_ROW), by_id, names, faults)
    rows = matches.rows
    rows[contradicted] = NO_ROW
    check = check_texts(names.texts, rows, stored)
    for place, row in check.moved.items():
        message = f"it is for the index {rows[place]}, but has the text of the index {row}"
        faults.add(place, "other_texts", message)
    for place in check.unlike if check.has_too_many_unlike else ():
        faults.add(place, "other_texts", f"its text is not that of the index {rows[place]}")
    return matches


def renamed_columns(opened: Version, sheet: Sheet) -> dict[str, str]:
    """The fields that name its columns of the dataset's ids or texts, under unknown headers.

    Left unread, they could not show that a line's index is wrong.
    """
    stored, found = StoredRows(opened), dict[str, str]()
    for column in sheet.unread_columns:
        cells = [cell.strip() for cell in column.cells[:_CELLS_TRIED]]
        blank, place = [""] * len(cells), str(column.position + 1)
        if sheet.read_as.id_column is None and is_id(column.header) and column.is_distinct:
            field, matches = "id_column", match_by_id(RowNames(cells, blank, blank), stored)
        elif sheet.read_as.text_column is None and column.is_distinct and not column.is_numeric:
            field, matches = "text_column", match_by_text(RowNames(blank, cells, blank), stored)
        else:
            continue
        if matches.found.mean() > 0.5:
            found.setdefault(field, place)
    return found


def _indices(lines: Sequence[SheetLine]) -> Rows:
    """Each line's index, or `NO_ROW` if its cell holds none."""
    cells = (plain_id(line.row_index) for line in lines)
    return np.array([int(x) if x.isdecimal() and len(x) < 10 else NO_ROW for x in cells], np.intp)


def _no_row(line: SheetLine) -> str:
    if line.row_index:
        return f"no row has the index {line.row_index[:40]}"
    if line.id:
        return f"no row has the id '{line.id[:60]}'"
    return "it names no row" if is_lost(line.text) else f"no row has the text '{line.text[:60]}'"


def _check_copies(
    stored: StoredRows, matches: Matches, lines: Sequence[SheetLine], faults: Faults
) -> None:
    """A line may name several rows only if they have one text and one target."""
    groups = {id(rows): rows for rows in matches.several.values()}
    rising = np.unique(np.array([row for rows in groups.values() for row in rows], np.intp))
    _, texts, targets = stored.names(rising)
    kinds = dict(zip(rising.tolist(), zip(map(text_key, texts), targets, strict=True), strict=True))
    mixed = {key for key, rows in groups.items() if len({kinds[row] for row in rows}) > 1}
    for place, rows in list(matches.several.items()):
        if id(rows) in mixed:
            matches.set(place, [])
            if (line := lines[place]).label:
                name = f"the id '{line.id[:60]}'" if line.id else "this text"
                faults.add(place, "unknown_row", f"several rows have {name}")


def _check_ids(
    stored: StoredRows, rows: Rows, by_id: Matches, names: RowNames, faults: Faults
) -> list[int]:
    """Notes the lines whose id is not that of the row at their index, and gives their places."""
    places = np.flatnonzero((rows != NO_ROW) & (rows != by_id.rows))
    places = places[np.array([bool(names.ids[place]) for place in places.tolist()], np.bool_)]
    rising, order = np.unique(rows[places], return_inverse=True)
    own_ids, own_texts, _ = stored.names(rising).take(order)
    contradicted = []
    for place, own_id, own_text in zip(places.tolist(), own_ids, own_texts, strict=True):
        id, text, other = names.ids[place] or "", names.texts[place], by_id.rows[place]
        if plain_id(id) == plain_id(own_id or ""):
            continue
        if other != NO_ROW:
            message = f"it has the index {rows[place]}, but the id of the index {other}"
        elif not own_id or _is_rounded(id, own_id) or text_key(text) == text_key(own_text):
            continue  # A spreadsheet rounds long ids, and makes dates of some.
        else:
            message = f"the index {rows[place]} has the id '{own_id[:60]}', not '{id[:60]}'"
        faults.add(place, "other_texts", message)
        contradicted.append(place)
    return contradicted


def _is_rounded(written: str, id: str) -> bool:
    """Such as `5.70306E+17` for a long number, or `7` for `007`."""
    written = written.lower().replace(",", ".")
    if not (id.isdecimal() and len(id) < 100 and is_number(written.partition("e")[0])):
        return False
    try:
        error = abs(float(written) - float(id))
    except ValueError:
        return False
    return error <= float(id) * (1e-2 if "e" in written else 1e-14)
