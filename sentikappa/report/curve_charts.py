"""Learning curves: one chart for each trained system, all on the same axes.

Positions are per cent of the plot, from its left and from its top. Scores on the training rows are
left to the table: they lie near 1, and would flatten the part that matters.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sentikappa.core.findings import Curve, LearningCurve
from sentikappa.report.axes import Axis, linear_axis, size_axis

_LABEL_HEIGHT = 6.5

Point = tuple[float, float]


class Rival(NamedTuple):
    name: str
    y: float
    label_y: float
    crossing: float | None
    range: tuple[float, float] | None
    """Where the break-even may lie. An open end runs to the edge of the plot."""


class CurveChart(NamedTuple):
    system: str
    sizes: Axis
    scores: Axis
    test: list[Point]
    band: list[Point]
    rivals: list[Rival]


def curve_charts(study: LearningCurve) -> list[CurveChart]:
    curves = [x for x in study.curves if any(point.test.value is not None for point in x.points)]
    if not curves:
        return []
    points = [point for curve in curves for point in curve.points]
    sizes = size_axis([point.size for point in points])
    tested = [x for point in points for x in (point.test.value, point.test.low, point.test.high)]
    scores = linear_axis([*tested, *(level.score.value for level in study.levels)])

    def placed(pairs: Iterable[tuple[int, float | None]]) -> list[Point]:
        return [(sizes.at(x), round(100 - scores.at(y), 1)) for x, y in pairs if y is not None]

    return [
        CurveChart(
            curve.system,
            sizes,
            scores,
            test=placed((x.size, x.test.value) for x in curve.points),
            band=placed((x.size, x.test.high) for x in curve.points)
            + placed((x.size, x.test.low) for x in reversed(curve.points)),
            rivals=_rivals(study, curve, sizes, scores),
        )
        for curve in curves
    ]


def _rivals(study: LearningCurve, curve: Curve, sizes: Axis, scores: Axis) -> list[Rival]:
    needed = {x.pretrained: x for x in study.break_even if x.trained == curve.system}
    levels = sorted(
        (round(100 - scores.at(level.score.value), 1), level.system)
        for level in study.levels
        if level.score.value is not None
    )
    # Labels are pushed apart downwards, but leave room in the plot for those still to come.
    height = min(_LABEL_HEIGHT, 100 / max(len(levels), 1))
    rivals, label_y = [], -height
    for place, (y, name) in enumerate(levels):
        label_y = min(max(y, label_y + height), 100 - height * (len(levels) - 1 - place))
        crossing, span = None, None
        if needed[name].passes:
            found = needed[name].labels
            crossing, low, high = (x and sizes.at(x) for x in (found.value, found.low, found.high))
            span = low or 0, high or 100
        rivals.append(Rival(name, y, round(label_y, 1), crossing, span))
    return rivals
