"""The shares as tables: to read, and to work on in a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from sentikappa.core.phrasing import percent
from sentikappa.core.results import Estimate
from sentikappa.pipelines.shares.document import TOPIC, ShareEstimates, Shares
from sentikappa.pipelines.shares.report.sections import Section, sections
from sentikappa.report.tables import Column, ReportTable, Shown

_FIGURES = ("label", "share", "low", "high", "row_count", "sampled_count", "worth", "share_of_rows")
_NET_FIGURES = ("net", "net_low", "net_high")
_NOT_MEASURED = Shown("not measured yet")
MOST_ROWS = 200
"""Of a table in the report. The spreadsheet has all."""


class ShareColumn(Column):
    def show(self, cell: Any) -> Shown:
        if cell.value is None:
            return _NOT_MEASURED
        exact = cell.low == cell.high
        return Shown(
            percent(cell.value), "" if exact else f"{percent(cell.low)} to {percent(cell.high)}"
        )


class PointsColumn(Column):
    def show(self, cell: Any) -> Shown:
        if cell.value is None:
            return _NOT_MEASURED
        value, low, high = (f"{100 * x:+z.1f}" for x in (cell.value, cell.low, cell.high))
        return Shown(value, "" if cell.low == cell.high else f"{low} to {high}")


def overall_table(estimates: ShareEstimates) -> ReportTable:
    columns = [Column("Label"), ShareColumn("Share", "estimate")]
    rows = [
        (label, supported(share, estimates.measured))
        for label, share in estimates.overall.shares.items()
    ]
    return ReportTable("overall", "Shares, with 95% intervals", columns, rows)


def share_table(section: Section, labels: list[str], name: str) -> ReportTable:
    """A long one keeps the latest periods, or the groups with the most rows."""
    titles = [*section.columns, *filter(None, [section.unit])]
    columns = [*map(Column, titles), *(ShareColumn(label, "estimate") for label in labels)]
    if section.groups[0].net:
        columns.append(PointsColumn("Net, in points", "estimate"))
    columns += [
        Column(title, "number", 0) for title in (f"{section.noun.title()}s", "Sampled", "Worth")
    ]
    title, groups = f"Shares by {section.title}, with 95% intervals", section.groups
    if len(groups) > MOST_ROWS:
        ranks = [
            section.start(x.group).toordinal() if section.unit else x.row_count for x in groups
        ]
        kept = sorted(range(len(groups)), key=lambda place: -ranks[place])[:MOST_ROWS]
        title += f": the {'latest' if section.unit else 'largest'} {MOST_ROWS} of {len(groups):,}"
        groups = [groups[place] for place in sorted(kept)]
    rows = [
        [
            *x.group.values(),
            *(supported(y, x.measured) for y in [*x.shares.values(), x.net] if y),
            x.row_count,
            x.sampled_count,
            x.worth,
        ]
        for x in groups
    ]
    return ReportTable(name, title, columns, rows, folded=True)


def supported(estimate: Estimate, measured: bool) -> Estimate:
    """Without its value, if that is only a model's guess."""
    return estimate if measured else estimate.model_copy(update={"value": None})


def difference_table(section: Section, name: str) -> ReportTable:
    """Only those that chance does not explain."""
    titles = ["Label", *(["From", "To"] if section.unit else ["Group", "Against"])]
    columns = [
        *map(Column, titles),
        PointsColumn("Change" if section.unit else "Difference", "estimate"),
        Column("p", "p"),
    ]
    what = "changes" if section.unit else "differences"
    title = f"Real {what} by {section.title}, in points, with Holm-adjusted p-values"
    real = [x for x in section.differences if x.real]
    if len(real) > MOST_ROWS:
        title += f": the clearest {MOST_ROWS} of {len(real):,}"
        real = sorted(real, key=lambda x: x.p_value or 0)[:MOST_ROWS]
    rows = []
    for x in real:
        pair = (x.b, x.a) if section.unit else (x.a, x.b)
        rows.append([x.label, *(", ".join(y.values()) for y in pair), x.difference, x.p_value])
    return ReportTable(name, title, columns, rows, folded=True)


def long_rows(estimates: ShareEstimates) -> Iterator[list[object]]:
    """A header, then a row for each group and label. `grouping` says which columns apply.

    A share that is not measured is blank, so that no spreadsheet charts a guess. On ordered
    labels, each of a group's rows also has its net share.
    """
    columns = [*estimates.by, *([estimates.period.column] if estimates.period else [])]
    if estimates.topics:
        columns.append(TOPIC)
    figures = [*_FIGURES, *(_NET_FIGURES if estimates.overall.net else ())]
    header = [f"by_{name}" if name in ("grouping", *figures) else name for name in columns]
    yield ["grouping", *header, *figures]

    def rows(
        grouping: str, group: dict[str, str], shares: Shares, share_of_rows: float | None
    ) -> Iterator[list[object]]:
        net = shares.net and supported(shares.net, shares.measured)
        for label, share in shares.shares.items():
            counts = shares.row_count, shares.sampled_count, shares.worth, share_of_rows
            yield [
                grouping,
                *map(group.get, columns),
                label,
                share.value if shares.measured else None,
                share.low,
                share.high,
                *counts,
                *((net.value, net.low, net.high) if net else ()),
            ]

    yield from rows("overall", {}, estimates.overall, 1)
    for section in sections(estimates):
        for shares in section.groups:
            yield from rows(section.title, shares.group, shares, shares.share_of_rows)
