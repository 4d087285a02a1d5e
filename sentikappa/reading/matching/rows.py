"""The rule for "the same row": by id, with the target where ids repeat; else by text and target.

Added rows, returned sheets and another tool's answers all follow it. They differ only in what they
make of a line that has no row, or several.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.corpus import Texts
from sentikappa.reading.matching.keys import (
    is_damaged_copy,
    is_lost,
    share_of_words_kept,
    target_key,
    text_key,
)
from sentikappa.reading.tables.names import plain_id

NO_ROW = -1
_ROWS_AT_ONCE = 10_000

_Namesakes: TypeAlias = dict[tuple[str, str], list[int]]
"""Rows with one id, by target and text. A blank stands for any."""


class RowNames(NamedTuple):
    """What names each of some rows, or each line of a file. A blank names nothing."""

    ids: Sequence[str | None]
    texts: Sequence[str]
    targets: Sequence[str]
    """As `target_key` gives them."""

    @classmethod
    def of(cls, inputs: Texts, ids: Sequence[str | None] | None) -> "RowNames":
        if inputs.row_targets is None:
            targets = [target_key(inputs.target)] * len(inputs)
        else:
            targets = [target_key(aliases or inputs.target) for aliases in inputs.row_targets]
        return cls(ids or [None] * len(inputs), inputs.texts, targets)

    def take(self, places: Rows) -> "RowNames":
        picked: list[int] = places.tolist()
        return RowNames(
            [self.ids[place] for place in picked],
            [self.texts[place] for place in picked],
            [self.targets[place] for place in picked],
        )


class KnownRows(Protocol):
    """The rows that a file is matched to, in memory or in a database."""

    def names(self, rows: Rows) -> RowNames:
        """What names the rows at these rising indices."""

    def rows_with_ids(self, ids: Sequence[str]) -> Rows:
        """The rising indices of the rows that have one of these ids, and perhaps of others."""

    def rows_with_text_keys(self, keys: Collection[str]) -> Rows:
        """The same, for the rows whose text has one of these keys."""


@dataclass(frozen=True)
class RowsInMemory:
    rows: RowNames

    def names(self, rows: Rows) -> RowNames:
        return self.rows if len(rows) == len(self.rows.texts) else self.rows.take(rows)

    def rows_with_ids(self, ids: Sequence[str]) -> Rows:
        return np.arange(len(self.rows.texts))

    def rows_with_text_keys(self, keys: Collection[str]) -> Rows:
        return np.arange(len(self.rows.texts))


@dataclass(eq=False)
class Matches:
    """The rows that each line of a file names."""

    rows: Rows
    """For each line, its row, or the first of several, or `NO_ROW`."""
    several: dict[int, list[int]] = field(default_factory=dict)
    """For the lines that name several rows, all of them. Lines that name the same share a list."""

    @classmethod
    def none(cls, line_count: int) -> "Matches":
        return cls(np.full(line_count, NO_ROW, np.intp))

    @property
    def found(self) -> Mask:
        found: Mask = self.rows != NO_ROW
        return found

    def rows_of(self, line: int) -> list[int]:
        if self.rows[line] == NO_ROW:
            return []
        return self.several.get(line) or [int(self.rows[line])]

    def set(self, line: int, rows: list[int]) -> None:
        self.rows[line] = rows[0] if rows else NO_ROW
        if len(rows) > 1:
            self.several[line] = rows
        else:
            self.several.pop(line, None)


def match_by_id(lines: RowNames, known: KnownRows) -> Matches:
    """The rows with each line's id. Where ids repeat, the target and then the text choose."""
    rows = known.rows_with_ids(list(filter(None, lines.ids)))
    theirs, indices = known.names(rows), np.append(rows, NO_ROW)
    place_of = dict(zip(theirs.ids, range(len(rows)), strict=True))
    place_of.pop(None, None)
    place_of.pop("", None)
    ids = _spelt_as(place_of.keys(), lines.ids)
    places = np.fromiter((place_of.get(id, NO_ROW) for id in ids), np.intp, len(ids))
    matches = Matches(indices[places])
    if len(place_of) < len(rows):
        repeated = {id for place, id in enumerate(theirs.ids) if id and place_of[id] != place}
        namesakes = _namesakes(repeated, theirs, rows)
        for line, id in enumerate(ids):
            if id in namesakes:
                matches.set(line, _narrowed(namesakes[id], lines.targets[line], lines.texts[line]))
    return matches


def match_by_text(lines: RowNames, known: KnownRows, wanted: Mask | None = None) -> Matches:
    """The rows with each line's text and target, for all lines or the `wanted` ones.

    A line that has an id is never the same row as one that has another.
    """
    matches = Matches.none(len(lines.texts))
    places: list[int] = np.flatnonzero(~matches.found if wanted is None else wanted).tolist()
    keys = [text_key(lines.texts[line]) for line in places]
    found = list(_rows_with_texts(set(keys), known))
    first = {key: row for row, key, _, _ in reversed(found)}
    matches.rows[places] = [first.get(key, NO_ROW) for key in keys]
    # Most texts have one row, and most files neither ids nor targets to choose by.
    if len(first) < len(found) or any(lines.ids) or any(lines.targets):
        needs_a_choice = {
            key for row, key, id, target in found if first[key] != row or id or target
        }
        choices = defaultdict[tuple[str, str | None, bool], list[int]](list)
        for row, key, id, target in found:
            for line_target in (target, None) if key in needs_a_choice else ():
                choices[key, line_target, False].append(row)
                if not id:
                    choices[key, line_target, True].append(row)
        for line, key in zip(places, keys, strict=True):
            if key in needs_a_choice:
                target, has_id = lines.targets[line], bool(lines.ids[line])
                rows = choices.get((key, target or None, has_id)) or choices.get((key, "", has_id))
                matches.set(line, rows or [])
    return matches


class TextCheck(NamedTuple):
    """How the texts on a file's lines compare with those of their rows."""

    compared_count: int
    different: list[int]
    """The lines whose text is not their row's."""
    moved: dict[int, int]
    """Those of them that have another row's text, and that row."""
    unlike: list[int]
    """Those of the rest that no damage explains."""

    @property
    def has_too_many_unlike(self) -> bool:
        return len(self.unlike) > self.compared_count / 10


def check_texts(
    texts: Sequence[str], rows: Rows, known: KnownRows, *, cleaned: bool = False
) -> TextCheck:
    """Compares each line's text with that of its row.

    Args:
        texts: Each line's.
        rows: Each line's row, or `NO_ROW`.
        known: The dataset's rows.
        cleaned: Whether a tool wrote the texts, which may have taken words out or put some in.
    """
    lines = np.flatnonzero(rows != NO_ROW)
    rising, places = np.unique(rows[lines], return_inverse=True)
    row_texts, own, compared_count = known.names(rising).texts, {}, 0
    for line, place in zip(lines.tolist(), places.tolist(), strict=True):
        text, row_text = texts[line], row_texts[place]
        compared_count += bool(text)
        if text != row_text and not is_lost(text) and text_key(text) != text_key(row_text):
            own[line] = row_text
    kept = {line: share_of_words_kept(texts[line], own[line]) if cleaned else 0 for line in own}
    # Cleaning can make one text into another: "@acme thanks" into "thanks".
    keys = {line: text_key(texts[line]) for line in own if kept[line] < 1}
    owners = {key: row for row, key, _, _ in _rows_with_texts(set(keys.values()), known)}
    moved = {
        line: owners[key]
        for line, key in keys.items()
        # A wrong encoding turns whole texts into question marks, which may be another row's text.
        if key in owners and (key.strip("?") or not is_damaged_copy(texts[line], own[line]))
    }
    unlike = [
        line
        for line in own
        if line not in moved and kept[line] <= 0.5 and not is_damaged_copy(texts[line], own[line])
    ]
    return TextCheck(compared_count, list(own), moved, unlike)


def _rows_with_texts(
    keys: set[str], known: KnownRows
) -> Iterator[tuple[int, str, str | None, str]]:
    """Each row whose text has one of these keys, with that key, its id and its target."""
    if not (keys := keys - {""}):
        return
    rows = known.rows_with_text_keys(keys)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        ids, texts, targets = known.names(some)
        own_keys = list(map(text_key, texts))
        for place in compress(range(len(some)), map(keys.__contains__, own_keys)):
            yield int(some[place]), own_keys[place], ids[place], targets[place]


def _spelt_as(known: Collection[str | None], ids: Sequence[str | None]) -> Sequence[str | None]:
    """`1.0` is the dataset's `1`, and the reverse, unless the dataset tells such ids apart."""
    if all(id in known for id in ids if id):
        return ids
    spellings = {plain_id(id): id for id in known if id}
    if len(spellings) < len(known):
        return ids
    return [id and spellings.get(plain_id(id), id) for id in ids]


def _namesakes(ids: set[str], theirs: RowNames, rows: Rows) -> dict[str | None, _Namesakes]:
    found: dict[str | None, _Namesakes] = {id: defaultdict(list) for id in ids}
    for row, id, text, target in zip(rows.tolist(), *theirs, strict=True):
        if id in found:
            key = text_key(text)
            for name in {(target, key), (target, ""), ("", key), ("", "")}:
                found[id][name].append(row)
    return found


def _narrowed(namesakes: _Namesakes, target: str, text: str) -> list[int]:
    """Those with this target, if any have it, and of them those with this text, if any have it."""
    target = target if (target, "") in namesakes else ""
    return namesakes.get((target, text_key(text))) or namesakes[target, ""]
