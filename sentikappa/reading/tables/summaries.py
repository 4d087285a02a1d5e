"""A spreadsheet may close with its sum, its mean and so on, which can pass for rows."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from sentikappa.core.labels import is_number, label_key
from sentikappa.datasets.read_as import Skipped
from sentikappa.reading.tables import names
from sentikappa.reading.tables.table import Row, Table

_MOST_SUMMARIES = 10
_DATE_OR_CODE = re.compile(r"\d+(?:-\d+){2,}|\d+\.\d\d?\.\d+|\d{3,}-\d{3,}")
"""One day, and no month or range, which a summary may name."""
_WHOLE = re.compile(r"(\d{1,30})(?:\.0+)?")
_MADE_BY_PROGRAMS = ("rows", "frame", "parquet", "json", "jsonl")
"""In these formats every record is a row, even a last one that is blank or reads `Average`."""


def body_rows(table: Table, text: int, label: int | None, skipped: Skipped) -> Iterator[Row]:
    """The table's rows up to its closing summaries. A blank row comes as line 0.

    Blank lines at the end of a sheet or a text file are no rows.
    """
    for reason, line in table.skipped:
        skipped.add(reason, line)
    blank_row, blanks = (0, [""] * len(table.columns)), 0
    held = deque[tuple[int, Row]]()  # The last rows, each after its number of blank ones.
    for row in table.rows():
        if not row[1][text].strip() and not "".join(row[1]).strip():
            blanks += 1
            continue
        held.append((blanks, row))
        blanks = 0
        if len(held) > _MOST_SUMMARIES:
            before, row = held.popleft()
            if before:
                yield from repeat(blank_row, before)
            yield row
    last = [row for _, row in held]
    is_typed = table.read_as.format in _MADE_BY_PROGRAMS
    end = len(last) if is_typed else _end_of_rows(table, last, text, label)
    for before, row in list(held)[:end]:
        yield from repeat(blank_row, before)
        yield row
    for line, _ in last[end:]:
        skipped.add("summary row", line)
    if is_typed:
        yield from repeat(blank_row, blanks)


def _end_of_rows(table: Table, last: list[Row], text: int, label: int | None) -> int:
    """The place from which all of the last rows sum up the others."""
    first = len(last)
    while first and _title(last[first - 1][1]):
        first -= 1
    if first == len(last):
        return first
    above = Counter(names.label_of(row[label]) for _, row in table.rows() if label is not None)
    for start in range(first, len(last)):
        closing = [(x, "" if label is None else names.label_of(x[label])) for _, x in last[start:]]
        others = above - Counter(own for _, own in closing)
        if all(
            _sums_up(cells, cells[text], own, others)
            and not (
                (label is None or own in others)
                and _has_own_details(cells, text, table, last[start][0])
            )
            for cells, own in closing
        ):
            return start
    return len(last)


def _title(cells: Sequence[str]) -> set[str]:
    """The words of a row's first cell, if one is like `Total` and only numbers follow."""
    first, *rest = (cell.strip() for cell in cells if cell.strip())
    words = set(re.split(r"[\s.:]+", first[: names.LONGEST_NAME + 1].lower())) - {""}
    numbers = rest and not any(cell.strip("0123456789+-.,%$€£ ") for cell in rest)
    named = len(first) <= names.LONGEST_NAME and not names.SUMMARIES.isdisjoint(words)
    return words if named and numbers else set()


def _has_own_details(cells: Sequence[str], text: int, table: Table, end: int) -> bool:
    """Whether a text has a date or a number that the lines before `end` do not add up to."""
    words = _title(cells)
    if not _is_worded(cells[text]) or not names.EXTREMES.isdisjoint(words):
        return False
    if any(_DATE_OR_CODE.fullmatch(cell.strip()) for at, cell in enumerate(cells) if at != text):
        return True
    # Only `Average` is a likely text. A sum may be of the rows that a filter showed.
    return not names.AVERAGES.isdisjoint(words) and any(
        not _is_mean_sum_or_count(
            float(whole[1]), (x[at] for line, x in table.rows() if line < end)
        )
        for at, cell in enumerate(cells)
        if (whole := _WHOLE.fullmatch(cell.strip())) and not names.looks_like_label(cell)
    )


def _is_mean_sum_or_count(value: float, column: Iterable[str]) -> bool:
    count, numbers, total = 0, 0, 0.0
    for cell in filter(str.strip, column):
        count += 1
        if is_number(key := label_key(cell.strip("%$€£ "))):
            numbers, total = numbers + 1, total + float(key)
    return not numbers or any(abs(x - value) < 1 for x in (total / numbers, total, count))


def _is_worded(text: str) -> bool:
    return bool(text.strip(" 0123456789.,"))


def _sums_up(cells: Sequence[str], text: str, label: str, above: Counter[str]) -> bool:
    words = _title(cells)
    if not _is_worded(text):
        return True
    value = float(label) if is_number(label) else float("nan")
    numbers = [(float(key), count) for key, count in above.items() if is_number(key)]
    rows, total = sum(count for _, count in numbers), sum(key * count for key, count in numbers)
    off_the_mean = abs(total / rows - value) if rows else float("inf")
    like_a_review = all(names.looks_like_label(x) for x in cells if x.strip() and x != text)
    if words <= names.SUMMARIES | names.BESIDE_A_SUMMARY:
        # `Average` is also a review, unless its number is the rounded mean of those above.
        return names.AVERAGES.isdisjoint(words) or not like_a_review or off_the_mean <= 0.5
    # `Total waste` is a review too. Only its number can show that `Total positive` is not.
    is_the_mean = off_the_mean <= 0.05 and not like_a_review
    return label not in above and rows > _MOST_SUMMARIES and (value in (rows, total) or is_the_mean)
