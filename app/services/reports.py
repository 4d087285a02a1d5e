"""An experiment's report, and its tables as files."""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import Field

from app.core.findings import Findings
from app.core.results import Document, Results
from app.errors import NotFound
from app.report.exports import FORMATS, FormatName
from app.report.page import Report
from app.services import analyses, datasets, experiments
from app.services.contract import Page, Request, Window
from app.services.runtime import Runtime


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
    results: Results, dataset: datasets.Description, studies: Mapping[str, Findings]
) -> Report:
    return Report(results, dataset.model_dump(mode="json"), studies)


def stored(runtime: Runtime, experiment_id: str) -> Report:
    results = experiments.results(runtime, experiment_id)
    dataset = datasets.get(runtime, results.dataset_id or "")
    return assemble(results, dataset, analyses.finished(runtime, experiment_id))


def tables(runtime: Runtime, experiment_id: str, window: Window) -> Page[TableInfo]:
    sheets = stored(runtime, experiment_id).sheets.values()
    found = [TableInfo(name=sheet.name, title=sheet.title) for sheet in sheets]
    return Page(items=found[window.span], total=len(found))


def export(runtime: Runtime, experiment_id: str, name: str, options: ExportOptions) -> Export:
    sheets, format = stored(runtime, experiment_id).sheets, FORMATS[options.format]
    if name not in sheets:
        raise NotFound(f"This experiment has no table '{name[:50]}'. It has {', '.join(sheets)}.")
    return Export(f"{name}.{format.suffix}", format.media_type, format.write(sheets[name]))
