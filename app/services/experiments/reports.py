"""An experiment's report, and its tables as files."""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import Field

from app.services.context import AppContext
from app.services.datasets import datasets
from app.services.experiments import analyses, experiments
from app.services.schemas import Page, Window
from sentikappa.core.findings import Findings
from sentikappa.core.results import Document, Results
from sentikappa.errors import NotFound
from sentikappa.reading import description
from sentikappa.report.exports import FORMATS, FormatName
from sentikappa.report.page import Report
from sentikappa.schemas import Request


class TableInfo(Document):
    name: str
    title: str


class ExportOptions(Request):
    format: FormatName = Field("csv", description="CSV is unrounded; the others are as shown.")


class Export(NamedTuple):
    file_name: str
    media_type: str
    text: str


def assemble(
    results: Results, dataset: description.Description, studies: Mapping[str, Findings]
) -> Report:
    return Report(results, dataset.model_dump(mode="json"), studies)


def stored(context: AppContext, experiment_id: str) -> Report:
    results = experiments.results(context, experiment_id)
    dataset = datasets.get(context, results.dataset_id or "")
    return assemble(results, dataset, analyses.finished(context, experiment_id))


def tables(context: AppContext, experiment_id: str, window: Window) -> Page[TableInfo]:
    sheets = stored(context, experiment_id).sheets.values()
    found = [TableInfo(name=sheet.name, title=sheet.title) for sheet in sheets]
    return Page(items=found[window.span], total=len(found))


def export(context: AppContext, experiment_id: str, name: str, options: ExportOptions) -> Export:
    sheets, format = stored(context, experiment_id).sheets, FORMATS[options.format]
    if name not in sheets:
        raise NotFound(f"This experiment has no table '{name[:50]}'. It has {', '.join(sheets)}.")
    return Export(f"{name}.{format.suffix}", format.media_type, format.write(sheets[name]))
