"""The report of shares: the stored document in, HTML out."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, PrefixLoader
from markupsafe import Markup

from sentikappa.pipelines.shares.document import LabelsNeeded, ShareEstimates
from sentikappa.pipelines.shares.groupings import MOST_COMPARED
from sentikappa.pipelines.shares.report import chart_files, charts, sentences, tables
from sentikappa.pipelines.shares.report.methods import methods
from sentikappa.pipelines.shares.report.sections import leading_labels, sections
from sentikappa.pipelines.shares.report.topics import TopicReport
from sentikappa.report.exports import FORMATS
from sentikappa.report.tables import Column, ReportTable
from sentikappa.report.templating import environment

_MOST_SHARES_TO_EMBED = 3_000
"""More would make the report heavy. Every interface also gives them as a spreadsheet."""


def report(estimates: ShareEstimates) -> str:
    """One file that needs no network and runs no script. Only topics quote texts."""
    table = None
    if len(estimates.groups) * len(estimates.labels) <= _MOST_SHARES_TO_EMBED:
        header, *rows = tables.long_rows(estimates)
        table = ReportTable("shares", "", [Column(str(title)) for title in header], rows)
    return _render("report.html", estimates, table=table, csv=FORMATS["csv"])


def report_body(
    estimates: ShareEstimates, actions: str, offer: Callable[[LabelsNeeded], str]
) -> Markup:
    """The same as part of a page, with its `actions`, and its way to `offer` a batch."""
    return Markup(_render("part.html", estimates, actions=actions, offer=offer))


def _render(template: str, estimates: ShareEstimates, **values: Any) -> str:
    found = sections(estimates)
    return (
        _templates()
        .get_template(f"shares/{template}")
        .render(
            estimates=estimates,
            sections=found,
            topics=TopicReport(estimates, found),
            labels=leading_labels(estimates),
            methods=methods(estimates),
            **values,
        )
    )


@cache
def _templates() -> Environment:
    loaders = {
        "report": PackageLoader("sentikappa.report", "."),
        "shares": PackageLoader(__name__.rpartition(".")[0]),
    }
    templates = environment(PrefixLoader(loaders), auto_reload=False)
    templates.globals.update(
        charts=charts,
        share_files=chart_files,
        sentences=sentences,
        tables=tables,
        MOST_COMPARED=MOST_COMPARED,
    )
    templates.filters.update(whole_percent=sentences.whole_percent)
    return templates
