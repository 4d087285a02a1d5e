"""Conditions on a column, such as `airline=Delta` or `created>=2024-05-01`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from itertools import compress, islice
from operator import ge, gt, le, lt
from typing import Self, TypeAlias

import numpy as np

from sentikappa.core.arrays import Mask
from sentikappa.core.dates import (
    MOST_UNREAD,
    DateOrder,
    Dates,
    holds_dates,
    period_ends,
    period_starts,
    read_dates,
)
from sentikappa.core.labels import is_number, label_key
from sentikappa.core.phrasing import shortened
from sentikappa.core.values import group_values, value_key
from sentikappa.errors import InvalidInput

CellTest: TypeAlias = Callable[[str], bool]

OPERATOR_WORDS = {
    "=": "is",
    ">=": "is at least",
    ">": "is above",
    "<=": "is at most",
    "<": "is below",
}

_OPERATOR = re.compile(r"[<>]=?|=")
_COMPARISONS = {">=": ge, ">": gt, "<=": le, "<": lt}
_CLOCK = re.compile(r"\d:\d\d")
_DECIMAL_COMMA = re.compile(r"\d,(?:\d\d?|\d{4,})\D*$")
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
_COMMA_IN_THOUSANDS = re.compile(r"(?<=\d)[,\s](?=\d{3}(?!\d))")
_DOT_IN_THOUSANDS = re.compile(r"(?<=\d)[.\s](?=\d{3}(?!\d))")
_UNITS_OF_NUMBERS = " $€£¥%"
_NO_NUMBER = frozenset({"", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"})
_SHOWN_VALUES, _SEARCHED_VALUES, _SHOWN_CHARACTERS = 20, 10_000, 40


@dataclass(frozen=True)
class Condition:
    """`=` holds for the same value. `>=`, `>`, `<=` and `<` compare numbers or dates.

    A date without a time stands for its whole day, as `2024-05` does for its month. A blank cell
    is in no range.
    """

    column: str
    operator: str
    value: str
    field: str = "where"
    """The request's field that gave it, for errors."""

    @classmethod
    def parse(cls, text: str, field: str, columns: Iterable[str] = ()) -> Self:
        """Splits at the first operator, or at a later one if that leaves the name of a column."""
        operators = list(_OPERATOR.finditer(text))
        if not operators:
            raise InvalidInput(
                "The condition has no equals sign, and no > or <.",
                f"${field} must read column=value, or have >=, >, <= or < for a range.",
                field=field,
            )
        names = set(map(value_key, columns))
        after_name = (x for x in operators[:10] if value_key(text[: x.start()]) in names)
        found = next(after_name, operators[0])
        return cls(text[: found.start()].strip(), found[0], text[found.end() :].strip(), field)

    def __str__(self) -> str:
        return f"{self.column}{self.operator}{self.value}"

    def in_words(self) -> str:
        """Such as `“created” is at least “2024-05-01”`."""
        return f"“{self.column}” {OPERATOR_WORDS[self.operator]} “{self.value}”"

    def matches(self, cells: Sequence[str], order: DateOrder | None = None) -> Mask:
        """Which of a column's cells meet it."""
        return np.fromiter(map(self.test(lambda: cells, order), cells), np.bool_, len(cells))

    def test(
        self, read_column: Callable[[], Sequence[str]], order: DateOrder | None = None
    ) -> CellTest:
        """A function that says whether one of the column's cells meets it.

        Args:
            read_column: Gives all of the column's cells. It is called only for numbers in a range
                and for dates, since a cell such as `03/04/2024` cannot be read alone.
            order: How to read such dates, if the other cells leave it open.

        Raises:
            InvalidInput: If a range's value or its column is neither numbers nor dates.
        """
        wanted, is_date = value_key(self.value), holds_dates("date", [self.value])
        if self.operator == "=":
            if is_date and holds_dates(self.column, cells := read_column()):
                return self._test_of_dates(cells, order)
            return lru_cache(maxsize=4096)(lambda cell: value_key(cell) == wanted)
        if _number(self.value) is None and not is_date:
            raise InvalidInput(
                f"'{shortened(self.value, _SHOWN_CHARACTERS)}' is neither a number nor a date.",
                f"Give ${self.field} a number such as 4.5, or a date such as 2024-05-31.",
                field=self.field,
            )
        cells = read_column()
        if (bound := _number(self.value)) is None:
            return self._test_of_dates(cells, order)
        numbers = _numbers(cells)
        if not (unread := _unread(cells, numbers)):
            compare = _COMPARISONS[self.operator]
            return {cell for cell, number in numbers.items() if compare(number, bound)}.__contains__
        if is_date:  # A year, such as 2024.
            return self._test_of_dates(cells, order)
        raise InvalidInput(
            f"The column '{self.column}' has cells that are not numbers, such as "
            f"'{shortened(unread[0], _SHOWN_CHARACTERS)}'.",
            f"Give ${self.field} a column of numbers, or a date for a column of dates.",
            code="not_numbers",
            field=self.field,
        )

    def nothing_matches(
        self, cells: Sequence[str], order: DateOrder | None = None, rows: str = "row"
    ) -> InvalidInput:
        """The error for a column of which no cell meets it. It says what the column has."""
        shown: list[str] = []
        if holds_dates(self.column, cells) and holds_dates("date", [self.value]):
            dates = read_dates(cells, self.column, order, self.field)
            has = f"Its dates run from {dates.first} to {dates.last}."
        elif self.operator != "=" and (numbers := _numbers(cells).values()):
            has = f"Its numbers run from {min(numbers)} to {max(numbers)}."
        else:
            values = [x[:_SHOWN_CHARACTERS] for x in group_values(cells).names[:_SEARCHED_VALUES]]
            by_key = {value_key(value): value for value in values}
            closest = get_close_matches(value_key(self.value)[:_SHOWN_CHARACTERS], by_key)
            shown = [by_key[x] for x in islice(dict.fromkeys([*closest, *by_key]), _SHOWN_VALUES)]
            has = f"The column has: {', '.join(shown)}{', …' if len(by_key) > len(shown) else '.'}"
        what = "that value" if self.operator == "=" else "a value in that range"
        return InvalidInput(
            f"No {rows} has {what}. {has}",
            f"Correct ${self.field}.",
            field=self.field,
            candidates=shown,
        )

    def _test_of_dates(self, cells: Sequence[str], order: DateOrder | None) -> CellTest:
        dates = read_dates(cells, self.column, order, self.field)
        start, end = self._span(dates)
        low, high = {
            "=": (start, end),
            ">=": (start, None),
            ">": (end, None),
            "<=": (None, end),
            "<": (None, start),
        }[self.operator]
        inside = ~np.isnat(dates.moments)
        for bound, compare in ((low, ge), (high, lt)):
            if bound is not None:
                self._refuse_bound_inside_period(bound, dates)
                inside &= compare(dates.moments, bound)
        return set(compress(cells, inside.tolist())).__contains__

    def _span(self, column: Dates) -> tuple[np.datetime64, np.datetime64]:
        """The first moment that the value stands for, and the first after those."""
        try:
            value = read_dates([self.value], self.column, column.order, self.field)
        except InvalidInput as error:
            advice = f"In ${self.field}, write the date as 2024-05-31."
            raise InvalidInput(error.cause, advice, field=self.field) from None
        start = value.moments[0]
        if _CLOCK.search(self.value) or start != start.astype("datetime64[D]"):
            return start, start + np.timedelta64(1, "s")
        return start, period_ends(value.moments, value.precision)[0]

    def _refuse_bound_inside_period(self, bound: np.datetime64, dates: Dates) -> None:
        unit = dates.precision
        if unit != "day" and period_starts(np.array([bound]), unit)[0] != bound:
            raise InvalidInput(
                f"The dates in '{self.column}' name only the {unit}, and '{self.value}' is within "
                "one.",
                f"Give ${self.field} a whole {unit}.",
                code="dates_too_coarse",
                field=self.field,
            )


def _number(cell: str, has_decimal_comma: bool = False) -> Decimal | None:
    """Such as `-1.5`, `1,5`, `$1,200` or `4 stars`."""
    text = cell[:100].strip(_UNITS_OF_NUMBERS)
    if _PLAIN_NUMBER.fullmatch(text) and not has_decimal_comma:
        return Decimal(text)
    text = (_DOT_IN_THOUSANDS if has_decimal_comma else _COMMA_IN_THOUSANDS).sub("", text)
    key = label_key(text.replace(",", ".") if has_decimal_comma else text)
    return Decimal(key) if is_number(key) else None


def _numbers(cells: Sequence[str]) -> dict[str, Decimal]:
    """The number in each different cell that has one."""
    different = dict.fromkeys(cells)
    has_decimal_comma = any(_DECIMAL_COMMA.search(cell[:100]) for cell in different)
    found = ((cell, _number(cell, has_decimal_comma)) for cell in different)
    return {cell: number for cell, number in found if number is not None}


def _unread(cells: Sequence[str], numbers: dict[str, Decimal]) -> list[str]:
    """The filled cells that are not numbers, if they are too many to be slips."""
    counts = Counter(cells)
    unread = [x for x in counts if x not in numbers and value_key(x) not in _NO_NUMBER]
    unread_count = sum(counts[cell] for cell in unread)
    filled_count = unread_count + sum(counts[cell] for cell in numbers)
    return unread if unread_count > MOST_UNREAD * filled_count else []
