"""The shares as tables: to read, and to work on in a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from sentikappa.core.phrasing import percent
from sentikappa.pipelines.shares.document import ShareEstimates, Shares
from sentikappa.pipelines.shares.report.sections import Section, sections
from sentikappa.report.tables import Column, ReportTable, Shown

_FIGURES = ("label", "share", "low", "high", "row_count", "sampled_count", "worth")


class _ShareColumn(Column):
    def show(self, cell: Any) -> Shown:
        exact = cell.low == cell.high
        return Shown(
            percent(cell.value), "" if exact else f"{percent(cell.low)} to {percent(cell.high)}"
        )


class _PointsColumn(Column):
    def show(self, cell: Any) -> Shown:
        value, low, high = (f"{100 * x:+z.1f}" for x in (cell.value, cell.low, cell.high))
        return Shown(value, f"{low} to {high}")


def overall_table(estimates: ShareEstimates) -> ReportTable:
    columns = [Column("Label"), _ShareColumn("Share", "estimate")]
    rows = list(estimates.overall.shares.items())
    return ReportTable("overall", "Shares, with 95% intervals", columns, rows)


def share_table(section: Section, labels: list[str], name: str) -> ReportTable:
    titles = [*section.columns, *filter(None, [section.unit])]
    columns = [
        *map(Column, titles),
        *(_ShareColumn(label, "estimate") for label in labels),
        *(Column(title, "number", 0) for title in ("Texts", "Sampled", "Worth")),
    ]
    rows = [
        [*x.group.values(), *x.shares.values(), x.row_count, x.sampled_count, x.worth]
        for x in section.groups
    ]
    title = f"Shares by {section.title}, with 95% intervals"
    return ReportTable(name, title, columns, rows, folded=True)


def difference_table(section: Section, name: str) -> ReportTable:
    """Only those that chance does not explain."""
    titles = ["Label", *(["From", "To"] if section.unit else ["Group", "Against"])]
    columns = [
        *map(Column, titles),
        _PointsColumn("Change" if section.unit else "Difference", "estimate"),
        Column("p", "p"),
    ]
    rows = []
    for x in section.differences:
        if x.real:
            pair = (x.b, x.a) if section.unit else (x.a, x.b)
            rows.append([x.label, *(", ".join(y.values()) for y in pair), x.difference, x.p_value])
    what = "changes" if section.unit else "differences"
    title = f"Real {what} by {section.title}, in points, with Holm-adjusted p-values"
    return ReportTable(name, title, columns, rows, folded=True)


def long_rows(estimates: ShareEstimates) -> Iterator[list[object]]:
    """A header, then a row for each group and label. `grouping` says which columns apply."""
    columns = [*estimates.by, *([estimates.period.column] if estimates.period else [])]
    header = [f"by_{name}" if name in ("grouping", *_FIGURES) else name for name in columns]
    yield ["grouping", *header, *_FIGURES]

    def rows(grouping: str, group: dict[str, str], shares: Shares) -> Iterator[list[object]]:
        for label, share in shares.shares.items():
            counts = shares.row_count, shares.sampled_count, shares.worth
            yield [
                grouping,
                *map(group.get, columns),
                label,
                share.value,
                share.low,
                share.high,
                *counts,
            ]

    yield from rows("overall", {}, estimates.overall)
    for section in sections(estimates):
        for shares in section.groups:
            yield from rows(section.title, shares.group, shares)
