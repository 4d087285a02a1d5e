"""The charts of an experiment's report, as SVG files."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from sentikappa.core.phrasing import shortened
from sentikappa.report.axes import linear_axis
from sentikappa.report.curve_charts import CurveCharts
from sentikappa.report.dot_charts import Dot, DotChart
from sentikappa.report.svg import BLUE, GREY, INK, MARGIN, ORANGE, Box, Drawing, text_width
from sentikappa.report.tables import number, ranged

_MARKS = {"trained": (BLUE, "circle"), "pretrained": (ORANGE, "square"), "other": (INK, "diamond")}
_LONGEST_LABEL = 24


def dots(chart: DotChart, title: str, ends: Sequence[str] = ("", "")) -> str:
    """`ends` are the words under the axis, at its left and right."""
    drawing, axis = Drawing(title), chart.axis
    lines: list[tuple[str, Dot | None]] = []
    for group, members in groupby(chart.dots, lambda dot: dot.group):
        lines += [(f"{group}:", None)] if group else []
        lines += [(f"{x.label} ({x.aside})" if x.aside else x.label, x) for x in members]
    values = [str(ranged(dot.estimate, 2)) if dot else "" for _, dot in lines]
    tracks = drawing.rows([name for name, _ in lines], values, axis, lambda tick: tick.label)
    for track, (_, dot) in zip(tracks, lines, strict=True):
        if dot is None:
            continue
        (colour, shape), found = _MARKS[dot.mark], dot.estimate
        if found.low is not None and found.high is not None:
            span = [track.at(axis.at(x), 50) for x in (found.low, found.high)]
            drawing.line(span, colour, 5, stroke_opacity=0.4)
        if found.value is not None:
            drawing.mark(track.at(axis.at(found.value), 50), colour, shape, hollow=dot.hollow)
    if tracks and any(ends):
        drawing.bottom += 14
        drawing.text((tracks[0].left, drawing.bottom - 6), ends[0])
        drawing.text((tracks[0].at(100, 0)[0], drawing.bottom - 6), ends[1], anchor="end")
    marks = {x.mark for x in chart.dots}
    key = {
        "Circles: trained on these labels.": "trained" in marks,
        "Squares: pretrained.": "pretrained" in marks,
        "Bars: 95% intervals.": any(x.estimate.low is not None for x in chart.dots),
        "* More than chance explains.": any(x.starred for x in chart.dots),
        "Hollow: may be chance.": any(x.hollow for x in chart.dots),
    }
    drawing.paragraph(" ".join([chart.caption, *(x for x, shown in key.items() if shown)]).strip())
    return str(drawing)


def curves(chart: CurveCharts, title: str) -> str:
    drawing, sizes = Drawing(title), [(tick.at, tick.label) for tick in chart.sizes.ticks]
    titles = [panel.system for panel in chart.panels]
    plots = drawing.panels(titles, chart.scores, lambda tick: tick.label, sizes, right_margin=90)
    for plot, panel in zip(plots, chart.panels, strict=True):
        drawing.area([plot.at(*point) for point in panel.band], BLUE, 0.14)
        drawing.line([plot.at(*point) for point in panel.line], BLUE, 2.2)
        for point in panel.line:
            drawing.mark(plot.at(*point), BLUE, size=2)
        for rival in panel.rivals:
            if rival.range:
                span = [plot.at(x, rival.y) for x in rival.range]
                drawing.line(span, ORANGE, 11, stroke_opacity=0.2)
            level = [plot.at(x, rival.y) for x in (0, 100)]
            drawing.line(level, ORANGE, 1.5, stroke_dasharray="6 3")
            x, y = plot.at(100, rival.label_y)
            drawing.text((x + 5, y + 4), rival.label, ORANGE)
            if rival.crossing:
                drawing.mark(plot.at(rival.crossing, rival.y), INK, "diamond")
    key = ["Across: labels trained on (log scale). Bands: 95% intervals.", chart.caption]
    if any(panel.rivals for panel in chart.panels):
        key.append("Dashed: pretrained. Diamonds: the break-even, with its likely range.")
    key += [f"{letter}: {name}." for letter, name in chart.key.items()]
    drawing.paragraph(" ".join(key))
    return str(drawing)


def counts(by_label: Mapping[str, int], title: str) -> str:
    drawing, axis = Drawing(title), linear_axis([*by_label.values(), 1])
    values = [f"{count:,}" for count in by_label.values()]
    tracks = drawing.rows(list(by_label), values, axis, lambda tick: tick.label)
    for track, count in zip(tracks, by_label.values(), strict=True):
        drawing.line([track.at(0, 50), track.at(axis.at(count), 50)], GREY, 14)
    return str(drawing)


def matrix(cells: Sequence[Sequence[float]], labels: Sequence[str], title: str) -> str:
    """A confusion matrix, whose rows are the true labels."""
    names = [shortened(label, _LONGEST_LABEL) for label in labels]
    if len(labels) > 6:
        heads = [f"({place + 1})" for place in range(len(labels))]
        names = [f"{head} {name}" for head, name in zip(heads, names, strict=True)]
    else:
        heads = names
    left, width = MARGIN + max(map(text_width, names)) + 10, max(*map(text_width, heads), 48) + 10
    drawing = Drawing(title, max(left + width * len(labels) + MARGIN, 340))
    for place, head in enumerate(heads):
        drawing.text((left + width * (place + 0.5), drawing.bottom + 12), head, INK, "middle")
    drawing.bottom += 20
    for row, name in zip(cells, names, strict=True):
        drawing.text((left - 10, drawing.bottom + 20), name, INK, "end")
        for place, count in enumerate(row):
            cell = Box(left + width * place, drawing.bottom, width - 2, 30)
            corners = [cell.at(*corner) for corner in ((0, 0), (100, 0), (100, 100), (0, 100))]
            drawing.area(corners, "#42688c", 0.02 + 0.6 * count / (sum(row) or 1))
            drawing.text(cell.at(50, 66), number(count, 1 if count % 1 else 0), INK, "middle")
        drawing.bottom += 32
    drawing.paragraph("Rows: the true label. Columns: what the system said.")
    return str(drawing)
