"""Bars by group, and lines over time. Positions are per cent of a plot, from its left and top."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sentikappa.core.results import Estimate
from sentikappa.pipelines.shares.document import GroupedShares, ShareEstimates
from sentikappa.pipelines.shares.groupings import MOST_COMPARED
from sentikappa.pipelines.shares.report.sections import Section
from sentikappa.pipelines.shares.report.sentences import whole_percent
from sentikappa.report.axes import Axis, linear_axis

MOST_LABELS = 10
MOST_SERIES = 12


class Bar(NamedTuple):
    name: str
    share: Estimate
    tone: str
    row_count: int | None = None


class BarChart(NamedTuple):
    bars: list[Bar]
    axis: Axis


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    caption: str
    changed: bool
    """Since the point before, by more than chance explains."""


class LineChart(NamedTuple):
    title: str
    tone: str
    points: list[Point]
    axis: Axis
    dates: list[tuple[float, str]]


def tone(label: str, estimates: ShareEstimates) -> str:
    """Which side of the scale the label is on, for its colour."""
    side = 2 * estimates.labels.index(label) - len(estimates.labels) + 1
    return "middle" if not (estimates.ordered and side) else "high" if side > 0 else "low"


def overall_bars(estimates: ShareEstimates) -> BarChart:
    shares = estimates.overall.shares
    bars = [Bar(label, share, tone(label, estimates)) for label, share in shares.items()]
    return BarChart(bars, _axis(shares.values()))


def group_bars(section: Section, label: str, estimates: ShareEstimates) -> BarChart:
    """The groups with the most rows, by their share."""
    largest = sorted(section.groups, key=lambda x: -x.row_count)[:MOST_COMPARED]
    bars = [
        Bar(section.name(x.group), x.shares[label], tone(label, estimates), x.row_count)
        for x in sorted(largest, key=lambda x: -(x.shares[label].value or 0))
    ]
    return BarChart(bars, _axis(share for x in largest for share in x.shares.values()))


def line_charts(section: Section, label: str, estimates: ShareEstimates) -> list[LineChart]:
    """One for each of the series with the most rows, all on the same axes."""
    series = defaultdict(list)
    for shares in section.groups:
        series[tuple(shares.group.values())[:-1]].append(shares)
    largest = sorted(series.values(), key=lambda x: -sum(y.row_count for y in x))[:MOST_SERIES]
    axis = _axis(share for x in section.groups for share in x.shares.values())
    changed = {tuple(x.a.values()) for x in section.differences if x.real and x.label == label}
    periods = {section.start(x.group).toordinal(): section.period(x.group) for x in section.groups}
    days = sorted(periods)
    time = Axis(days[0] - 0.5 * (len(days) == 1), days[-1] + 0.5 * (len(days) == 1), [])

    def point(shares: GroupedShares) -> Point:
        share, group = shares.shares[label], shares.group
        value, low, high = map(whole_percent, (share.value, share.low, share.high))
        y, bottom, top = (
            round(100 - axis.at(x or 0), 1) for x in (share.value, share.low, share.high)
        )
        caption = f"{section.period(group)}: {value} ({low} to {high})"
        x = time.at(section.start(group).toordinal())
        return Point(x, y, bottom, top, caption, tuple(group.values()) in changed)

    dates = [(time.at(day), periods[day]) for day in _marked(days)]
    return [
        LineChart(
            section.name(points[0].group) or label,
            tone(label, estimates),
            list(map(point, points)),
            axis,
            dates,
        )
        for points in largest
    ]


def _marked(days: Sequence[int]) -> list[int]:
    """The ends, and the day nearest the middle if its name has room there."""
    middle = min(days, key=lambda day: abs(2 * day - days[0] - days[-1]))
    has_room = abs(2 * middle - days[0] - days[-1]) < (days[-1] - days[0]) / 4
    return sorted({days[0], days[-1], *[middle] * has_room})


def _axis(shares: Iterable[Estimate]) -> Axis:
    return linear_axis(share.high for share in shares)
