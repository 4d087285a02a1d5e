"""The report: stored documents in, one HTML file out."""

import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jinja2 import PackageLoader
from markupsafe import Markup, escape

from sentikappa.core.findings import Findings
from sentikappa.core.results import Results
from sentikappa.report import wording
from sentikappa.report.curve_charts import curve_charts
from sentikappa.report.dot_charts import ranking, study_chart
from sentikappa.report.exports import FORMATS, Format
from sentikappa.report.methods import methods
from sentikappa.report.result_tables import in_rank_order, result_sheets
from sentikappa.report.study_tables import study_sheets
from sentikappa.report.tables import ReportTable
from sentikappa.report.templating import environment

_FIELD = re.compile(r"`([a-z_]+(?:=\d+)?)`")


@dataclass(frozen=True)
class Report:
    results: Results
    dataset: Mapping[str, Any]
    """The dataset's description, dumped."""
    studies: Mapping[str, Findings]

    @cached_property
    def sheets(self) -> dict[str, ReportTable]:
        """Every table that has rows, by name."""
        found = result_sheets(self.results)
        found += [sheet for study in self.studies.values() for sheet in study_sheets(study)]
        return {sheet.name: sheet for sheet in found if sheet.rows}

    @property
    def tables(self) -> dict[str, ReportTable]:
        return self.sheets

    def html(self) -> str:
        return _TEMPLATES.get_template("templates/report.html").render(
            results=self.results,
            dataset=self.dataset,
            studies=self.studies,
            sheets=self.sheets,
            systems=in_rank_order(self.results),
            methods=methods(self.results, self.dataset, self.studies),
        )


def _data_url(sheet: ReportTable, format: Format) -> str:
    """The export inside its link, so that it works in a saved file."""
    content = b64encode(format.write(sheet).encode()).decode()
    return f"data:{format.media_type};charset=utf-8;base64,{content}"


def _with_fields(message: str) -> Markup:
    """Sets the names of request fields as code."""
    return Markup(_FIELD.sub(r"<code>\1</code>", str(escape(message))))


_TEMPLATES = environment(PackageLoader("sentikappa.report", "."), auto_reload=False)
_TEMPLATES.globals.update(
    FORMATS=FORMATS,
    words=wording,
    ranking=ranking,
    study_chart=study_chart,
    curve_charts=curve_charts,
)
_TEMPLATES.filters.update(data_url=_data_url, with_fields=_with_fields)
