"""The charts of shares, as SVG files."""

from collections.abc import Sequence
from itertools import pairwise

from sentikappa.core.phrasing import percent
from sentikappa.pipelines.shares.report.charts import BarChart, LineChart
from sentikappa.pipelines.shares.report.sentences import whole_percent
from sentikappa.report.axes import Tick
from sentikappa.report.svg import BLUE, GREY, INK, ORANGE, Drawing

_COLOURS = {"low": ORANGE, "middle": GREY, "high": BLUE}


def bars(chart: BarChart, title: str) -> str:
    drawing, axis, values = Drawing(title), chart.axis, []
    for bar in chart.bars:
        value, low, high = map(whole_percent, (bar.share.value, bar.share.low, bar.share.high))
        values.append(value if bar.share.low == bar.share.high else f"{value} ({low} to {high})")
    tracks = drawing.rows([bar.name for bar in chart.bars], values, axis, _as_percent)
    for track, bar in zip(tracks, chart.bars, strict=True):
        start, end, least, most = (
            track.at(axis.at(x or 0), 50)
            for x in (0, bar.share.value, bar.share.low, bar.share.high)
        )
        drawing.line([start, end], _COLOURS[bar.tone], 14, stroke_opacity=0.5)
        drawing.line([least, most], INK, 2)
    if chart.has_ranges:
        drawing.paragraph("Lines: 95% intervals.")
    return str(drawing)


def lines(charts: Sequence[LineChart], title: str, caption: str = "") -> str:
    drawing, titles = Drawing(title), [chart.title for chart in charts]
    plots = drawing.panels(titles, charts[0].axis, _as_percent, charts[0].dates)
    for plot, chart in zip(plots, charts, strict=True):
        colour = _COLOURS[chart.tone]
        for run in chart.runs:
            band = [plot.at(x.x, x.high) for x in run] + [plot.at(x.x, x.low) for x in run[::-1]]
            drawing.area(band, colour, 0.18)
            drawing.line([plot.at(x.x, x.y) for x in run], colour, 1.8)
            for before, after in pairwise(run):
                if after.changed:
                    drawing.line([plot.at(x.x, x.y) for x in (before, after)], INK, 4)
            if len(run) == 1:
                drawing.line(band, colour, 5, stroke_opacity=0.35)
            for point in run if chart.has_few_points or len(run) == 1 else []:
                drawing.mark(plot.at(point.x, point.y), colour, size=2.5)
    key = ["Thick lines: more change than chance explains.", caption]
    if any(chart.has_ranges for chart in charts):
        key.insert(0, "Bands: 95% intervals.")
    drawing.paragraph(" ".join(key))
    return str(drawing)


def _as_percent(tick: Tick) -> str:
    return percent(tick.value)
