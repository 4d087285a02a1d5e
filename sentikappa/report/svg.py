"""Draws a chart as an SVG file that stands alone.

A page's charts are HTML and CSS, so that they fit any screen. A file has a fixed size and plain
attributes instead, since drawing programs and word processors know little CSS.
"""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from sentikappa.core.phrasing import shortened
from sentikappa.report.axes import Axis, Tick

INK, MUTED, GRID, ZERO = "#1c2127", "#59626d", "#e8ebee", "#8a929c"
BLUE, ORANGE, GREY, WHITE = "#0b62a4", "#b35300", "#6b7580", "#ffffff"

WIDTH, MARGIN = 760, 16
_LINE, _ROW, _LONGEST_NAME = 17, 26, 45
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")

Point = tuple[float, float]


class Box(NamedTuple):
    """A part of a drawing, in which positions are per cent from its left and its top."""

    left: float
    top: float
    width: float
    height: float

    def at(self, x: float, y: float) -> Point:
        return self.left + self.width * x / 100, self.top + self.height * y / 100


class Drawing:
    """Shapes under a title. It grows downward: `bottom` is where the next part starts."""

    def __init__(self, title: str, width: float = WIDTH) -> None:
        self.width, self.bottom = width, float(MARGIN)
        self._shapes = [f"<title>{_as_text(title)}</title>"]
        self.paragraph(title, INK, font_weight="bold")
        self.bottom += 8

    def paragraph(self, words: str, colour: str = MUTED, **style: str) -> None:
        """Wraps `words` over the whole width."""
        fitting = int((self.width - 2 * MARGIN) * len(words) / max(text_width(words), 1))
        for line in textwrap.wrap(words, max(fitting, 1)):
            self.bottom += _LINE
            self.text((MARGIN, self.bottom - 4), line, colour, **style)

    def text(
        self, at: Point, words: str, colour: str = MUTED, anchor: str = "start", **style: str
    ) -> None:
        attributes = _attributes(x=at[0], y=at[1], fill=colour, text_anchor=anchor, **style)
        self._shapes.append(f"<text {attributes}>{_as_text(words)}</text>")

    def line(
        self, points: Iterable[Point], colour: str, width: float = 1, **style: str | float
    ) -> None:
        self._add(
            "polyline",
            points=_path(points),
            fill="none",
            stroke=colour,
            stroke_width=width,
            **style,
        )

    def area(self, points: Iterable[Point], colour: str, opacity: float = 1) -> None:
        self._add("polygon", points=_path(points), fill=colour, fill_opacity=f"{opacity:.2f}")

    def mark(
        self, at: Point, colour: str, shape: str = "circle", size: float = 5, hollow: bool = False
    ) -> None:
        """`shape` is `circle`, `square` or `diamond`."""
        (x, y), fill = at, WHITE if hollow else colour
        if shape == "circle":
            self._add("circle", cx=x, cy=y, r=size, fill=fill, stroke=colour)
            return
        corners = [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)]
        if shape == "diamond":
            corners = [(0, -1.1), (1.1, 0), (0, 1.1), (-1.1, 0)]
        points = _path((x + size * across, y + size * down) for across, down in corners)
        self._add("polygon", points=points, fill=fill, stroke=colour)

    def rows(
        self, names: Sequence[str], values: Sequence[str], axis: Axis, label: Callable[[Tick], str]
    ) -> list[Box]:
        """Lays out a row for each name, with its value at the right, and gives their tracks."""
        names = [shortened(name, _LONGEST_NAME) for name in names]
        left = min(MARGIN + max(map(text_width, names), default=0) + 16, self.width / 2)
        right = self.width - MARGIN - max(map(text_width, values), default=0) - 16
        whole = Box(left, self.bottom, right - left, _ROW * len(names))
        for tick in axis.ticks:
            x, y = whole.at(tick.at, 100)
            self.line([(x, whole.top), (x, y)], GRID if tick.value else ZERO)
            self.text((x, y + 15), label(tick), anchor="middle")
        tracks = [
            whole._replace(top=whole.top + _ROW * place, height=_ROW) for place in range(len(names))
        ]
        for track, name, value in zip(tracks, names, values, strict=True):
            self.text((MARGIN, track.top + 17), name, INK)
            self.text((right + 16, track.top + 17), value, INK)
        self.bottom += whole.height + 24
        return tracks

    def panels(
        self,
        titles: Sequence[str],
        axis: Axis,
        label: Callable[[Tick], str],
        along: Sequence[tuple[float, str]],
        right_margin: float = 40,
    ) -> list[Box]:
        """Lays out a plot for each title, two abreast, with `axis` upright and names `along`."""
        abreast = min(len(titles), 2)
        width, height, plots = (self.width - 2 * MARGIN) / abreast, 230, []
        for place, title in enumerate(titles):
            left, top = (
                MARGIN + width * (place % abreast),
                self.bottom + height * (place // abreast),
            )
            self.text((left, top + 14), shortened(title, _LONGEST_NAME), INK, font_weight="bold")
            plots.append(plot := Box(left + 42, top + 30, width - 42 - right_margin, height - 60))
            for tick in axis.ticks:
                x, y = plot.at(0, 100 - tick.at)
                self.line([(x, y), (x + plot.width, y)], GRID if tick.value else ZERO)
                self.text((x - 6, y + 4), label(tick), anchor="end")
            for at, name in along:
                x, y = plot.at(at, 100)
                self.text((x, y + 17), name, anchor="middle")
        self.bottom = plots[-1].top + height - 30
        return plots

    def __str__(self) -> str:
        size = _attributes(width=self.width, height=self.bottom + MARGIN)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
            f'viewBox="0 0 {self.width:g} {self.bottom + MARGIN:g}" '
            'font-family="Helvetica, Arial, sans-serif" font-size="12">'
            f'{self._shapes[0]}<rect {size} fill="{WHITE}"/>{"".join(self._shapes[1:])}</svg>'
        )

    def _add(self, tag: str, **attributes: str | float) -> None:
        self._shapes.append(f"<{tag} {_attributes(**attributes)}/>")


def text_width(words: str) -> float:
    """In pixels, on the wide side: the reader's font is not known."""
    return sum(12.5 if unicodedata.east_asian_width(x) in "WF" else 6.8 for x in words)


def _as_text(words: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", words))


def _attributes(**values: str | float) -> str:
    """No value is the user's."""
    written = {name: x if isinstance(x, str) else f"{round(x, 1):g}" for name, x in values.items()}
    return " ".join(f'{name.replace("_", "-")}="{x}"' for name, x in written.items())


def _path(points: Iterable[Point]) -> str:
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)
