"""Bars by group, and lines over time. Positions are per cent of a plot, from its left and top."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from sentikappa.core.dates import named_period_start
from sentikappa.core.phrasing import counted
from sentikappa.core.results import Estimate
from sentikappa.pipelines.shares.document import ShareEstimates
from sentikappa.pipelines.shares.groupings import MOST_COMPARED
from sentikappa.pipelines.shares.report.sections import Section
from sentikappa.pipelines.shares.report.sentences import whole_percent
from sentikappa.report.axes import Axis, linear_axis

MOST_LABELS = 10
MOST_SERIES = 12
MOST_POINTS = 120
"""Of a line. With more periods, neighbouring ones share a point."""
_MOST_MARKED = 40


class Bar(NamedTuple):
    name: str
    share: Estimate
    tone: str
    aside: str = ""


class BarChart(NamedTuple):
    bars: list[Bar]
    axis: Axis

    @property
    def has_ranges(self) -> bool:
        return any(bar.share.low != bar.share.high for bar in self.bars)


class Reading(NamedTuple):
    """A series in one period."""

    period: str
    share: Estimate | None
    """None if it is not measured."""
    row_count: int
    changed: bool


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
    runs: list[list[Point]]
    """The line breaks at each period that is not measured."""
    axis: Axis
    dates: list[tuple[float, str]]

    @property
    def has_ranges(self) -> bool:
        return any(point.low != point.high for run in self.runs for point in run)

    @property
    def has_few_points(self) -> bool:
        """Whether there is room to mark each."""
        return sum(map(len, self.runs)) <= _MOST_MARKED


def tone(label: str, estimates: ShareEstimates) -> str:
    """Which side of the scale the label is on, for its colour."""
    side = 2 * estimates.labels.index(label) - len(estimates.labels) + 1
    return "middle" if not (estimates.ordered and side) else "high" if side > 0 else "low"


def overall_bars(estimates: ShareEstimates) -> BarChart:
    shares = estimates.overall.shares
    bars = [Bar(label, share, tone(label, estimates)) for label, share in shares.items()]
    return BarChart(bars, _axis(shares.values()))


def group_bars(section: Section, label: str, estimates: ShareEstimates) -> BarChart:
    """The measured groups with the most rows, by their share."""
    largest = sorted(section.measured, key=lambda x: -x.row_count)[:MOST_COMPARED]
    bars = [
        Bar(
            section.name(x.group),
            x.shares[label],
            tone(label, estimates),
            counted(x.row_count, section.noun),
        )
        for x in sorted(largest, key=lambda x: -(x.shares[label].value or 0))
    ]
    return BarChart(bars, _axis(share for x in largest for share in x.shares.values()))


def label_lines(
    section: Section, labels: Sequence[str], estimates: ShareEstimates
) -> list[LineChart]:
    """For a grouping by period alone, a chart for each label."""
    return [line_charts(section, label, estimates)[0] for label in labels]


def line_charts(section: Section, label: str, estimates: ShareEstimates) -> list[LineChart]:
    """One for each of the measured series with the most rows, all on the same axes."""
    changed = {tuple(x.a.values()) for x in section.differences if x.real and x.label == label}
    series, names = defaultdict(list), {}
    for x in section.groups:
        key = tuple(x.group.values())
        share = x.shares[label] if x.measured else None
        series[key[:-1]].append(Reading(key[-1], share, x.row_count, key in changed))
        names[key[:-1]] = section.name(x.group) or label
    drawn = [key for key, readings in series.items() if any(x.share for x in readings)]
    drawn.sort(key=lambda key: -sum(x.row_count for x in series[key]))
    axis = _axis(share for x in section.measured for share in x.shares.values())
    colour = tone(label, estimates)
    return [line_chart(names[x], colour, series[x], section, axis) for x in drawn[:MOST_SERIES]]


def line_chart(
    title: str, tone: str, readings: Sequence[Reading], section: Section, axis: Axis
) -> LineChart:
    """`section` gives the periods that the chart spans."""
    days = {name: named_period_start(name).toordinal() for name in section.periods}
    first, last = min(days.values()), max(days.values())
    time = Axis(first, last, []) if first < last else Axis(first - 1, last + 1, [])
    step = _periods_in_a_point(section)
    places = {name: place // step for place, name in enumerate(days)}

    def point(span: Sequence[Reading]) -> Point:
        shares = [x.share for x in span if x.share]
        value = fmean([x.value or 0 for x in shares], [x.row_count for x in span])
        low, high = min(x.low or 0 for x in shares), max(x.high or 0 for x in shares)
        caption = f"{section.period({'': span[0].period})}: {whole_percent(value)}"
        if low < high:
            caption += f" ({whole_percent(low)} to {whole_percent(high)})"
        y, bottom, top = (round(100 - axis.at(x), 1) for x in (value, low, high))
        x = time.at(days[span[0].period])
        return Point(x, y, bottom, top, caption, any(reading.changed for reading in span))

    spans = groupby(readings, lambda x: places[x.period])
    measured = ([x for x in span if x.share] for _, span in spans)
    runs = [[*map(point, run)] for is_measured, run in groupby(measured, bool) if is_measured]
    names = {day: name for name, day in days.items()}
    dates = [(time.at(day), section.period({"": names[day]})) for day in _marked(list(names))]
    return LineChart(title, tone, runs, axis, dates)


def about_points(section: Section) -> str:
    """What a point stands for, if not for one period."""
    step = _periods_in_a_point(section)
    if step == 1:
        return ""
    return f"A point is the mean of {step} {section.unit}s, and its range spans theirs."


def _periods_in_a_point(section: Section) -> int:
    return math.ceil(len(section.periods) / MOST_POINTS)


def _marked(days: Sequence[int]) -> list[int]:
    """The ends, and the day nearest the middle if its name has room there."""
    marked = {days[0], days[-1]}
    middle = min(days, key=lambda day: abs(2 * day - days[0] - days[-1]))
    if abs(2 * middle - days[0] - days[-1]) < (days[-1] - days[0]) / 4:
        marked.add(middle)
    return sorted(marked)


def _axis(shares: Iterable[Estimate]) -> Axis:
    return linear_axis(share.high for share in shares)
