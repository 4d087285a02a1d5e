"""The tables of a results document."""

from sentikappa.core.agreement import KAPPAS, NEED_ORDER, SYMBOLS
from sentikappa.core.results import LabellerAgreement, Results, SystemResult
from sentikappa.core.verdict import Ranking
from sentikappa.evaluation.titles import title_of
from sentikappa.report.tables import SYSTEM, Column, ReportTable


def in_rank_order(results: Results) -> list[SystemResult]:
    """As the verdict ranks them, then those that have no score or answered too few rows."""
    ranked = Ranking.of(results).ranked()
    places = {name: place for place, name in enumerate(ranked)}
    return sorted(results.systems, key=lambda system: places.get(system.name, len(places)))


def result_tables(results: Results) -> list[ReportTable]:
    systems = in_rank_order(results)
    return [
        _kappas(systems, results.ordered),
        _scores(systems),
        _comparisons(results),
        *([_against_baseline(results, systems)] if results.protocol.baseline else []),
        _confusion(systems, results.labels),
        _per_class(systems),
        *([_labellers(results.labellers, results.ordered)] if results.labellers else []),
    ]


def _kappas(systems: list[SystemResult], ordered: bool) -> ReportTable:
    kappas = [name for name in KAPPAS if ordered or name not in NEED_ORDER]
    return ReportTable(
        "kappas",
        "Agreement with the labels, with 95% intervals",
        [
            SYSTEM,
            *(Column(SYMBOLS[name], "estimate") for name in kappas),
            *[Column("pκ by chance", "number")] * ordered,
            Column("Band of κ"),
        ],
        [
            [x.name, *map(x.estimate, kappas), *[x.penalized_kappa.chance] * ordered, x.kappa.band]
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
    """A star is the verdict's judgement: with unanswered rows, it must hold on all rows too."""
    ranking = Ranking.of(results)
    patchy = any(pair.difference_on_all_rows for pair in results.comparisons)
    systems = Column("System A", "system"), Column("System B", "system")
    on_all_rows = [Column("A − B on all rows", "estimate")] * patchy
    return ReportTable(
        "comparisons",
        f"Differences in {SYMBOLS[ranking.metric]}, on the rows that both systems answered",
        [*systems, Column("A − B", "estimate"), Column("p", "p"), *on_all_rows],
        [
            [x.a, x.b, gap, gap.p_value, *[x.difference_on_all_rows or x.difference] * patchy]
            for x in results.comparisons
            for gap in [ranking.gap(x.a, x.b)]
        ],
    )


def _against_baseline(results: Results, systems: list[SystemResult]) -> ReportTable:
    protocol, answers = results.protocol, {True: "yes", False: "no", None: "undecided"}
    return ReportTable(
        "baseline",
        f"Against {title_of(protocol.baseline or '')}, with a margin of {protocol.margin:g} in "
        f"{SYMBOLS[protocol.metric]}",
        [
            SYSTEM,
            Column("Lead", "estimate"),
            Column("No worse"),
            Column("Smallest margin", "number"),
            Column("Labels to decide", "number", 0),
        ],
        [
            [x.name, lead, answers[x.no_worse], x.smallest_margin, x.labels_to_decide]
            for x in systems
            if (lead := x.lead_over_baseline)
        ],
    )


def _labellers(agreement: LabellerAgreement, ordered: bool) -> ReportTable:
    metrics = ["kappa", *["weighted_kappa"] * ordered, "accuracy"]
    titles = ["κ", *["wκ"] * ordered, "Same label"]
    return ReportTable(
        "labellers",
        "Agreement between labellers, with 95% intervals",
        [
            *map(Column, ("Labeller A", "Labeller B")),
            Column("Rows", "number", 0),
            *(Column(title, "estimate") for title in titles),
        ],
        [[x.a, x.b, x.row_count, *(getattr(x, name) for name in metrics)] for x in agreement.pairs],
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
