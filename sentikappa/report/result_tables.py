"""The tables of a results document."""

from sentikappa.core.agreement import KAPPAS, SYMBOLS
from sentikappa.core.findings import Effect
from sentikappa.core.results import Results, SystemResult
from sentikappa.core.verdict import Standings
from sentikappa.report.tables import Column, ReportTable

SYSTEM = Column("System")


def in_rank_order(results: Results) -> list[SystemResult]:
    """As the verdict ranks them, then those that have no score."""
    ranked = Standings.of(results).ranked()
    places = {name: place for place, name in enumerate(ranked)}
    return sorted(results.systems, key=lambda system: places.get(system.name, len(places)))


def result_sheets(results: Results) -> list[ReportTable]:
    systems = in_rank_order(results)
    return [
        _kappas(systems),
        _scores(systems),
        _comparisons(results),
        _confusion(systems, results.labels),
        _per_class(systems),
    ]


def _kappas(systems: list[SystemResult]) -> ReportTable:
    return ReportTable(
        "kappas",
        "Agreement with the labels, with 95% intervals",
        [
            SYSTEM,
            *(Column(SYMBOLS[name], "estimate") for name in KAPPAS),
            Column("pκ by chance", "number"),
            Column("Band of κ"),
        ],
        [
            [x.name, *map(x.estimate, KAPPAS), x.penalized_kappa.chance, x.kappa.band]
            for x in systems
        ],
    )


def _scores(systems: list[SystemResult]) -> ReportTable:
    titles = ("Accuracy", "Macro F1", "Macro precision", "Macro recall")
    return ReportTable(
        "scores",
        "Other scores, with 95% intervals",
        [SYSTEM, *(Column(x, "estimate") for x in titles), Column("Rows answered", "share")],
        [
            [x.name, x.accuracy, x.macro_f1, x.macro_precision, x.macro_recall, x.coverage]
            for x in systems
        ],
    )


def _comparisons(results: Results) -> ReportTable:
    symbol = SYMBOLS[results.protocol.metric]
    return ReportTable(
        "comparisons",
        f"Differences in {symbol}, on the rows that both systems answered",
        [Column("System A"), Column("System B"), Column("A − B", "estimate"), Column("p", "p")],
        [
            [x.a, x.b, Effect(**dict(x.difference), p_value=x.p_value), x.p_value]
            for x in results.comparisons
        ],
    )


def _confusion(systems: list[SystemResult], labels: list[str]) -> ReportTable:
    return ReportTable(
        "confusion",
        "Confusion matrices: rows in all (pretrained) or in the mean test part (trained)",
        [SYSTEM, Column("True label"), *(Column(f"Said {x}", "number", 1) for x in labels)],
        [
            [system.name, label, *row]
            for system in systems
            for label, row in zip(labels, system.confusion_matrix, strict=True)
        ],
    )


def _per_class(systems: list[SystemResult]) -> ReportTable:
    figures = [Column(title, "number") for title in ("Precision", "Recall", "F1")]
    return ReportTable(
        "per_class",
        "Scores by label",
        [SYSTEM, Column("Label"), *figures, Column("Rows", "number", 0)],
        [
            [system.name, x.label, x.precision, x.recall, x.f1, x.support]
            for system in systems
            for x in system.per_class
        ],
    )
