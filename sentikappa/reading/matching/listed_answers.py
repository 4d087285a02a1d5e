"""Answers in which each reply lists its text's targets, as Watson's do.

A reply is matched to rows like any line of answers, but without a target. Each row then takes the
answer for its own target, and has none if the reply left that out.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.labels import is_number
from sentikappa.core.snapshot import Snapshot
from sentikappa.core.values import value_key
from sentikappa.core.word_lists import bare_word, mention_spans
from sentikappa.datasets.reading import Origin
from sentikappa.errors import InvalidInput
from sentikappa.reading.matching.answer_lines import AnswerLines, MatchedBy
from sentikappa.reading.matching.keys import text_key
from sentikappa.reading.matching.rows import NO_ROW
from sentikappa.reading.tables.columns import Columns

_SHOWN_TARGETS = 5


def listed_target_column(snapshot: Snapshot, columns: Columns) -> int | None:
    """The column of the listed objects that names their targets, if one does."""
    first = columns.table.first_item_column
    if first is None:
        return None
    known = {_key(alias) for _, aliases in snapshot.inputs.questions() for alias in aliases}
    if (given := columns.given("target_column")) is not None:
        if not known:
            raise InvalidInput(
                "These answers are about targets, and the dataset's rows have none.",
                "For answers about whole texts, leave out $rows_from.",
                field="rows_from",
            )
        return given if given >= first else None
    for column in columns.free():
        is_candidate = column.position >= first and not column.holds_labels
        if is_candidate and column.share(lambda value: _key(value) in known) > 0.5:
            return columns.take(column.position, "target_column")
    return None


def match_listed(
    snapshot: Snapshot,
    columns: Columns,
    cells: Mapping[int, Sequence[str]],
    line_numbers: Sequence[int],
    origin: Origin | None,
    target: int,
) -> tuple[Rows, MatchedBy]:
    """For each of the dataset's rows, the place of its answer among the file's, or `NO_ROW`."""
    table = columns.table
    starts = np.flatnonzero(np.diff(line_numbers, prepend=-1)).tolist()
    for at, name in enumerate(table.columns):
        if at >= (table.first_item_column or 0) or "usage." in name:
            columns.taken[at] = "rows_from"  # None of these can name a reply's rows.
    replies = {at: [column[start] for start in starts] for at, column in cells.items()}
    lines = AnswerLines(snapshot, columns, replies, [line_numbers[x] for x in starts], origin)
    reply_of_row, matched_by = lines.match([""] * len(starts))

    # A program may have asked about one text several times, with another target each time.
    keys: Sequence[Hashable] = range(len(starts))
    if (naming := columns.given(f"{matched_by}_column")) is not None:
        keys = replies[naming] if matched_by == "id" else [*map(text_key, replies[naming])]
    answers = defaultdict[Hashable, list[int]](list)
    for key, start, end in zip(keys, starts, [*starts[1:], len(line_numbers)], strict=True):
        answers[key] += range(start, end)

    score = f"{table.read_as.rows_from}.score"
    scores = cells[table.columns.index(score)] if score in table.columns else None

    def strength(place: int) -> float:
        return abs(float(scores[place])) if scores and is_number(scores[place]) else 0

    places = np.full(len(snapshot), NO_ROW)
    for row, (_, aliases) in enumerate(snapshot.inputs.questions()):
        if reply_of_row[row] != NO_ROW:
            own = [x for x in answers[keys[reply_of_row[row]]] if _names(cells[target][x], aliases)]
            places[row] = max(own, key=strength, default=NO_ROW)
    if (places == NO_ROW).all():
        raise _other_targets(cells[target])
    return places, matched_by


def _other_targets(names: Sequence[str]) -> InvalidInput:
    commonest = Counter(filter(None, names)).most_common(_SHOWN_TARGETS)
    listed = ", ".join(f"'{name[:60]}'" for name, _ in commonest)
    return InvalidInput(
        f"No answer is about its row's target. They are about {listed}.",
        "Give the dataset's targets those names as aliases. For answers about whole texts, name "
        "their $label_column, and leave out $rows_from.",
        code="other_targets",
        field="rows_from",
    )


def _key(name: str) -> str:
    return value_key(bare_word(name))


@lru_cache(maxsize=4096)
def _names(cell: str, aliases: tuple[str, ...]) -> bool:
    """Whether the cell is one of the aliases, or a word that one like `bag*` stands for."""
    name = bare_word(cell)
    return _key(name) in map(_key, aliases) or mention_spans(name, aliases) == [(0, len(name))]
