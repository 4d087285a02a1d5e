"""A report in brief, for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from sentikappa.core.agreement import SYMBOLS, MetricName
from sentikappa.core.phrasing import counted
from sentikappa.core.results import Results
from sentikappa.report import wording
from sentikappa.report.page import Report
from sentikappa.report.result_tables import in_rank_order
from sentikappa.report.sentences import first_screen, for_programs
from sentikappa.report.tables import SYSTEM, Column, ReportTable
from sentikappa.studies.registry import STUDIES
from sentikappa_service.cli.printing import bullets, print_blocks, table, text


def print_summary(report: Report) -> None:
    print_blocks(_blocks(report))


def _blocks(report: Report) -> Iterator[RenderableType]:
    results, verdict = report.results, report.results.verdict
    rows, labels = counted(results.row_count, "row"), " < ".join(results.labels)
    yield text(f"{report.dataset['name']}: {rows}, labels {labels}")
    caveats = for_programs(first_screen(verdict.caveat_statements))
    yield Group(
        text(wording.headline(results), "bold"),
        text(f"{wording.opening(results)} {verdict.summary}".strip()),
        bullets([*verdict.against_baseline, *caveats, *results.notes]),
    )
    yield table(_ranking(results))
    yield table(_other_scores(results))
    if "baseline" in report.tables:
        yield table(report.tables["baseline"])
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
    """pκ is left to the report, unless the verdict rests on it."""
    shown: list[MetricName] = ["kappa"]
    if results.ordered:
        shown += ["weighted_kappa", "quadratic_kappa"]
    titles = [*(SYMBOLS[name] for name in shown), "Accuracy", "Macro F1"]
    systems = in_rank_order(results)
    rows = [[x.estimate(name).value for name in (*shown, "accuracy", "macro_f1")] for x in systems]
    if results.protocol.metric == "penalized_kappa":
        titles.append("pκ chance")
        for row, system in zip(rows, systems, strict=True):
            row.append(system.penalized_kappa.chance)
    return ReportTable(
        "other_scores",
        "Other scores (--report and --json give their intervals)",
        [SYSTEM, *(Column(title, "number") for title in titles)],
        [[system.name, *row] for system, row in zip(systems, rows, strict=True)],
    )
