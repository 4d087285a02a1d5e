"""Sentences and tables on a terminal."""

import io
import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console, Group, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from sentikappa.interface.progress import harmless
from sentikappa.report.tables import ReportTable


def print_blocks(blocks: Iterable[RenderableType]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every code page has κ.
    # A pipe or a file has no width to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 100_000)
    for place, block in enumerate(blocks):
        if place:
            console.line()
        console.print(block)


def table(figures: ReportTable) -> Group:
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in figures.columns:
        justify: JustifyMethod = "right" if column.numeric else "left"
        drawn.add_column(text(column.title), justify=justify, overflow="fold")
    for row in figures.shown():
        drawn.add_row(*(text(str(cell)) for cell in row))
    return Group(text(figures.title, "bold"), drawn, *(text(x, "dim") for x in figures.footnotes()))


def bullets(sentences: Iterable[str]) -> Group:
    return Group(*(text(f"- {sentence}") for sentence in sentences))


def text(words: str, style: str = "") -> Text:
    """A plain string would be read as rich's markup."""
    return Text(harmless(words), style)
