"""The report: stored documents in, one HTML file out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from jinja2 import Environment, PackageLoader, PrefixLoader

from sentikappa.core.findings import Findings
from sentikappa.core.results import Results
from sentikappa.report.methods import methods
from sentikappa.report.result_tables import in_rank_order, result_tables
from sentikappa.report.tables import ReportTable
from sentikappa.report.templating import environment
from sentikappa.studies.registry import STUDIES


@dataclass(frozen=True)
class Report:
    results: Results
    dataset: Mapping[str, Any]
    """The dataset's description, dumped."""
    studies: Mapping[str, Findings]

    @cached_property
    def tables(self) -> dict[str, ReportTable]:
        """Every table that has rows, by name."""
        blocks = [x for name, found in self.studies.items() for x in STUDIES[name].blocks(found)]
        everything = [*result_tables(self.results), *blocks]
        return {x.name: x for x in everything if isinstance(x, ReportTable) and x.rows}

    def html(self) -> str:
        """One file that needs no network and runs no script."""
        return (
            _templates()
            .get_template("report/templates/report.html")
            .render(
                results=self.results,
                dataset=self.dataset,
                studies=[(STUDIES[name], found) for name, found in self.studies.items()],
                tables=self.tables,
                systems=in_rank_order(self.results),
                methods=methods(self.results, self.dataset, self.studies),
            )
        )


@cache
def _templates() -> Environment:
    loader = PrefixLoader({"report": PackageLoader("sentikappa.report", ".")})
    return environment(loader, auto_reload=False)
