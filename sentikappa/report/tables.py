"""A table of figures, and how each kind of figure is written. Every view rounds here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from sentikappa.core.findings import Effect
from sentikappa.core.phrasing import percent
from sentikappa.core.results import Estimate
from sentikappa.evaluation.titles import title_of

MISSING = "–"


class Shown(NamedTuple):
    value: str
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


class Column(NamedTuple):
    title: str
    kind: Literal["text", "system", "number", "share", "p", "estimate", "effect"] = "text"
    digits: int = 3

    @property
    def numeric(self) -> bool:
        return self.kind not in ("text", "system")

    def show(self, cell: Any) -> Shown:
        if cell is None:
            return Shown(MISSING)
        match self.kind:
            case "text":
                return Shown(cell)
            case "system":
                return Shown(title_of(cell))
            case "number":
                return Shown(number(cell, self.digits))
            case "share":
                return Shown(percent(cell))
            case "p":
                return Shown("<0.001" if cell < 0.001 else number(cell))
            case "estimate" | "effect":
                return ranged(cell, self.digits)


SYSTEM = Column("System", "system")


@dataclass(frozen=True)
class ReportTable:
    """A table of the report, which can also be saved as CSV, Markdown or LaTeX."""

    macro: ClassVar = "table"
    name: str
    """In its download's address and file name."""
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    folded: bool = False
    """Whether it starts closed, because a chart gives its gist."""

    def __bool__(self) -> bool:
        return bool(self.rows)

    def shown(self) -> list[list[Shown]]:
        return [[column.show(cell) for column, cell in self._pairs(row)] for row in self.rows]

    def footnotes(self) -> list[str]:
        """What a star means, and why a figure or its interval is missing."""
        estimates = [cell for row in self.rows for cell in row if isinstance(cell, Estimate)]
        notes = [estimate.reason for estimate in estimates if estimate.reason]
        if any(map(beyond_chance, estimates)):
            notes.insert(0, "* More than chance explains (p < 0.05, Holm-adjusted).")
        return list(dict.fromkeys(notes))

    def unrounded(self) -> Iterator[list[object]]:
        """The header and the rows, with one plain value in each cell."""
        yield [
            column.title if part in (None, "value") else f"{column.title} {part}"
            for column in self.columns
            for part in _PARTS.get(column.kind, [None])
        ]
        for row in self.rows:
            yield [
                cell if part is None else getattr(cell, part)
                for column, cell in self._pairs(row)
                for part in _PARTS.get(column.kind, [None])
            ]

    def _pairs(self, row: Sequence[Any]) -> Iterator[tuple[Column, Any]]:
        return zip(self.columns, row, strict=True)


_PARTS: dict[str, list[str | None]] = {
    "estimate": ["value", "low", "high"],
    "effect": ["value", "low", "high", "p_value"],
}


def number(value: float | None, digits: int = 3) -> str:
    return MISSING if value is None else f"{value:z,.{digits}f}"


def ranged(estimate: Estimate, digits: int = 3) -> Shown:
    value = number(estimate.value, digits) + "*" * beyond_chance(estimate)
    low, high = number(estimate.low, digits), number(estimate.high, digits)
    if estimate.low is None:
        return Shown(value, "" if estimate.high is None else f"at most {high}")
    return Shown(value, f"at least {low}" if estimate.high is None else f"{low} to {high}")


def beyond_chance(estimate: Estimate) -> bool:
    return isinstance(estimate, Effect) and estimate.sign != 0
