"""An experiment's report, and its tables as files."""

from typing import NamedTuple

from pydantic import Field

from sentikappa.core.results import Document
from sentikappa.errors import NotFound
from sentikappa.pipelines.experiments.pipeline import make_report
from sentikappa.report.exports import FORMATS, FormatName
from sentikappa.report.page import Report
from sentikappa.schemas import Request
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.experiments import experiments, studies
from sentikappa_service.services.schemas import Page, Window


class TableInfo(Document):
    name: str
    title: str


class ExportOptions(Request):
    format: FormatName = Field("csv", description="CSV is unrounded; the others are as shown.")


class Export(NamedTuple):
    name: tuple[str, str]
    """The dataset's, and what follows it."""
    media_type: str
    text: str


def stored(context: AppContext, experiment_id: str) -> Report:
    results = experiments.results(context, experiment_id)
    dataset = datasets.audited(context, results.dataset_id or "", results.dataset_version)
    return make_report(results, dataset, studies.finished(context, experiment_id))


def tables(context: AppContext, experiment_id: str, window: Window) -> Page[TableInfo]:
    held = stored(context, experiment_id).tables.values()
    found = [TableInfo(name=table.name, title=table.title) for table in held]
    return Page(items=found[window.span], total=len(found))


def export(context: AppContext, experiment_id: str, name: str, options: ExportOptions) -> Export:
    report, format = stored(context, experiment_id), FORMATS[options.format]
    held = report.tables
    if name not in held:
        raise NotFound(f"This experiment has no table '{name[:50]}'. It has {', '.join(held)}.")
    file_name = report.dataset["name"], f"-{name}.{format.suffix}"
    return Export(file_name, format.media_type, format.write(held[name]))
