"""Learning curves: one chart for each trained system, all on the same axes.

Positions are per cent of the plot, from its left and from its top.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import ClassVar, NamedTuple

from sentikappa.core.results import Estimate
from sentikappa.evaluation.titles import title_of
from sentikappa.report.axes import Axis, linear_axis, size_axis

_LABEL_HEIGHT = 6.5
_LONGEST_LABEL = 11

Point = tuple[float, float]


class Rival(NamedTuple):
    label: str
    y: float
    label_y: float
    crossing: float | None
    range: tuple[float, float] | None
    """Where the break-even may lie. An open end runs to the edge of the plot."""


class Panel(NamedTuple):
    system: str
    line: list[Point]
    band: list[Point]
    rivals: list[Rival]


@dataclass(frozen=True)
class CurveCharts:
    macro: ClassVar = "curves"
    caption: str
    sizes: Axis
    scores: Axis
    panels: list[Panel]
    key: dict[str, str]
    """Where a name is too long to stand beside its line, letters do, and this gives the names."""


def curve_charts(
    curves: Mapping[str, Sequence[tuple[int, Estimate]]],
    levels: Mapping[str, float],
    break_even: Mapping[tuple[str, str], Estimate],
    caption: str,
) -> CurveCharts | None:
    """`curves` are the trained systems' scores by size, and `levels` the pretrained ones'."""
    curves = {name: x for name, x in curves.items() if any(y.value is not None for _, y in x)}
    if not curves:
        return None
    points = [point for curve in curves.values() for point in curve]
    sizes = size_axis([size for size, _ in points])
    tested = [y for _, score in points for y in (score.value, score.low, score.high)]
    scores = linear_axis([*tested, *levels.values()])
    highest_first = sorted(levels, key=lambda name: -levels[name])
    labels = {name: title_of(name) for name in highest_first}
    key = {}
    if any(len(label) > _LONGEST_LABEL for label in labels.values()):
        key = dict(zip(ascii_uppercase, labels.values(), strict=False))
        labels = dict(zip(highest_first, key, strict=True))

    def placed(pairs: Iterable[tuple[int, float | None]]) -> list[Point]:
        return [(sizes.at(x), round(100 - scores.at(y), 1)) for x, y in pairs if y is not None]

    def rivals(trained: str) -> Iterable[Rival]:
        # Labels are pushed apart downwards, but leave room in the plot for those still to come.
        height = min(_LABEL_HEIGHT, 100 / max(len(levels), 1))
        label_y = -height
        for place, name in enumerate(highest_first):
            y = round(100 - scores.at(levels[name]), 1)
            label_y = min(max(y, label_y + height), 100 - height * (len(levels) - 1 - place))
            crossing, span = None, None
            if found := break_even.get((trained, name)):
                ends = found.value, found.low, found.high
                crossing, low, high = (x and sizes.at(x) for x in ends)
                span = low or 0, high or 100
            yield Rival(labels[name], y, round(label_y, 1), crossing, span)

    panels = [
        Panel(
            title_of(name),
            line=placed((x, y.value) for x, y in curve),
            band=placed((x, y.high) for x, y in curve) + placed((x, y.low) for x, y in curve[::-1]),
            rivals=list(rivals(name)),
        )
        for name, curve in curves.items()
    ]
    return CurveCharts(caption, sizes, scores, panels, key)
