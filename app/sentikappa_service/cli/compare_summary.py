"""A report in brief, for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from sentikappa.core.agreement import KAPPAS, SYMBOLS
from sentikappa.core.phrasing import counted
from sentikappa.core.results import Results
from sentikappa.report import wording
from sentikappa.report.page import Report
from sentikappa.report.result_tables import in_rank_order
from sentikappa.report.tables import SYSTEM, Column, ReportTable
from sentikappa.studies.registry import STUDIES
from sentikappa_service.cli.printing import bullets, print_blocks, table, text


def print_summary(report: Report) -> None:
    print_blocks(_blocks(report))


def _blocks(report: Report) -> Iterator[RenderableType]:
    results, verdict = report.results, report.results.verdict
    rows, labels = counted(results.row_count, "row"), " < ".join(results.labels)
    yield text(f"{report.dataset['name']}: {rows}, labels {labels}")
    yield Group(
        text(wording.headline(results), "bold"),
        text(f"{wording.opening(results)} {verdict.summary}".strip()),
        bullets([*verdict.caveats, *results.notes]),
    )
    yield table(_ranking(results))
    yield table(_other_scores(results))
    if results.comparisons:
        yield table(report.tables["comparisons"])
    for name, study in report.studies.items():
        yield Group(text(STUDIES[name].title, "bold"), bullets(study.findings))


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
