"""Shares in brief, for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from sentikappa.pipelines.shares.document import ShareEstimates
from sentikappa.pipelines.shares.report import sentences
from sentikappa.pipelines.shares.report.sections import leading_labels, sections
from sentikappa.pipelines.shares.report.tables import overall_table, share_table
from sentikappa.pipelines.shares.report.topics import TopicReport
from sentikappa_service.cli.printing import bullets, print_blocks, table, text

_MOST_ROWS = 40


def print_summary(estimates: ShareEstimates) -> None:
    print_blocks(_blocks(estimates))


def _blocks(estimates: ShareEstimates) -> Iterator[RenderableType]:
    yield Group(
        text(sentences.headline(estimates), "bold"),
        text(sentences.opening(estimates)),
        bullets([*sentences.dates(estimates), *estimates.notes]),
    )
    yield table(overall_table(estimates))
    if net := sentences.net(estimates):
        yield text(net)
    found = sections(estimates)
    if estimates.topics:
        topics = TopicReport(estimates, found)
        yield Group(table(topics.table()), bullets(topics.summary()))
    for section in (x for x in found if not x.of_topics):
        findings = bullets(sentences.findings(section, leading_labels(estimates)))
        if len(section.groups) <= _MOST_ROWS and not (section.unit and section.columns):
            yield Group(table(share_table(section, estimates.labels, "")), findings)
        else:
            yield Group(
                text(f"By {section.title} (--report or --csv has the table)", "bold"), findings
            )
    if steps := [x for x in estimates.labels_needed if x.by is None and x.size]:
        margins = ", ".join(f"{x.size:,} for ±{100 * x.margin:g}" for x in steps)
        yield text(f"More random labels would narrow the overall margin, in points: {margins}.")
