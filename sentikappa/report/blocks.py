"""What a study's section of the report is made of. `templates/blocks.html` draws each kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

from sentikappa.report.curve_charts import CurveCharts
from sentikappa.report.dot_charts import DotChart
from sentikappa.report.tables import ReportTable


@dataclass(frozen=True)
class Note:
    macro: ClassVar = "note"
    text: str


class Quotation(NamedTuple):
    text: str
    source: str


@dataclass(frozen=True)
class Quotations:
    macro: ClassVar = "quotations"
    title: str
    items: Sequence[Quotation]


Block: TypeAlias = ReportTable | DotChart | CurveCharts | Quotations | Note | None
"""None, such as a chart with nothing to show, is left out."""
