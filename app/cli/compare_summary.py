"""A report in brief, for a terminal."""

import io
import sys
from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console, Group, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from sentikappa.core.agreement import KAPPAS, SYMBOLS
from sentikappa.core.phrasing import counted
from sentikappa.core.results import Results
from sentikappa.interface.progress import harmless
from sentikappa.report import wording
from sentikappa.report.page import Report
from sentikappa.report.result_tables import in_rank_order
from sentikappa.report.tables import SYSTEM, Column, ReportTable
from sentikappa.studies.registry import STUDIES


def print_summary(report: Report) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every code page has κ.
    # A pipe or a file has no width to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 100_000)
    for place, block in enumerate(_blocks(report)):
        if place:
            console.line()
        console.print(block)


def _blocks(report: Report) -> Iterator[RenderableType]:
    results, verdict = report.results, report.results.verdict
    rows, labels = counted(results.row_count, "row"), " < ".join(results.labels)
    yield _text(f"{report.dataset['name']}: {rows}, labels {labels}")
    yield Group(
        _text(wording.headline(results), "bold"),
        _text(f"{wording.opening(results)} {verdict.summary}".strip()),
        _bullets([*verdict.caveats, *results.notes]),
    )
    yield _table(_ranking(results))
    yield _table(_other_scores(results))
    if results.comparisons:
        yield _table(report.tables["comparisons"])
    for name, study in report.studies.items():
        yield Group(_text(STUDIES[name].title, "bold"), _bullets(study.findings))


def _ranking(results: Results) -> ReportTable:
    metric = results.protocol.metric
    score = Column(f"{SYMBOLS[metric]} (95% interval)", "estimate")
    return ReportTable(
        "ranking",
        "Agreement with your labels",
        [SYSTEM, Column("Kind"), score, Column("Answered", "share")],
        [[x.name, x.kind, x.estimate(metric), x.coverage] for x in in_rank_order(results)],
    )


def _other_scores(results: Results) -> ReportTable:
    titles = [*(SYMBOLS[name] for name in KAPPAS), "pκ chance", "Accuracy", "Macro F1"]
    return ReportTable(
        "other_scores",
        "Other scores (--report and --json give their intervals)",
        [SYSTEM, *(Column(title, "number") for title in titles)],
        [
            [
                x.name,
                *(x.estimate(name).value for name in KAPPAS),
                *(x.penalized_kappa.chance, x.accuracy.value, x.macro_f1.value),
            ]
            for x in in_rank_order(results)
        ],
    )


def _table(figures: ReportTable) -> Group:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in figures.columns:
        justify: JustifyMethod = "right" if column.numeric else "left"
        table.add_column(_text(column.title), justify=justify, overflow="fold")
    for row in figures.shown():
        table.add_row(*(_text(str(cell)) for cell in row))
    return Group(
        _text(figures.title, "bold"), table, *(_text(x, "dim") for x in figures.footnotes())
    )


def _bullets(sentences: Iterable[str]) -> Group:
    return Group(*(_text(f"- {sentence}") for sentence in sentences))


def _text(text: str, style: str = "") -> Text:
    """A plain string would be read as rich's markup."""
    return Text(harmless(text), style)
