"""Where values fall along a chart's axis, in per cent, so that charts fit any width."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_MOST_STEPS = 5
_NARROWEST = 0.05


class Tick(NamedTuple):
    value: float
    at: float
    label: str


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    marked: list[float]
    logarithmic: bool = False

    def at(self, value: float) -> float:
        low, high = self.low, self.high
        if self.logarithmic:
            low, high, value = map(math.log, (low, high, value))
        return round(100 * (value - low) / (high - low), 1)

    @property
    def ticks(self) -> list[Tick]:
        return [Tick(x, self.at(x), f"{x:z,.10g}") for x in self.marked]


def linear_axis(values: Iterable[float | None]) -> Axis:
    """Holds 0 and every value, with ticks at round numbers."""
    known = [0, *(value for value in values if value is not None)]
    low = min(known)
    high = max(*known, low + _NARROWEST)
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_STEPS))
    step = next(x * power for x in (1, 2, 2.5, 5, 10) if (high - low) / (x * power) <= _MOST_STEPS)
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Axis(low, high, [round(count * step, 10) for count in steps])


def size_axis(sizes: list[int]) -> Axis:
    """Logarithmic, with a little room on either side of the sizes."""
    low, high = min(sizes) / 1.15, max(sizes) * 1.15
    for leads in ((1, 2, 5), (1, 3), (1,)):
        rounds = (lead * 10.0**power for power in range(9) for lead in leads)
        marked = [size for size in rounds if low <= size <= high]
        if len(marked) <= _MOST_STEPS + 1:
            break
    return Axis(low, high, marked if len(marked) > 1 else [min(sizes), max(sizes)], True)
