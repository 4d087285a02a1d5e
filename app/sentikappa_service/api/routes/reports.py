"""An experiment's report, and its tables as files."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import Field

from sentikappa.report.exports import FORMATS
from sentikappa.schemas import Request
from sentikappa_service.api.dependencies import Paging, PathId, Service
from sentikappa_service.api.downloads import attachment
from sentikappa_service.services.experiments import reports
from sentikappa_service.services.experiments.reports import ExportOptions, TableInfo
from sentikappa_service.services.schemas import Page

router = APIRouter(prefix="/experiments", tags=["Reports"])

_FILES = {format.media_type: {"schema": {"type": "string"}} for format in FORMATS.values()}


class Delivery(Request):
    download: bool = Field(False, description="Have the browser save the file, not show it.")


@router.get("/{id}/report", response_class=HTMLResponse)
def get_report(context: Service, id: PathId, query: Annotated[Delivery, Query()]) -> HTMLResponse:
    """The verdict, charts, tables, studies and methods, as one HTML file that opens offline.

    It quotes a few of the dataset's texts. 409 until the experiment has succeeded.
    """
    report = reports.stored(context, id)
    headers = attachment(report.dataset["name"], "-report.html") if query.download else None
    return HTMLResponse(report.html(), headers=headers)


@router.get("/{id}/tables")
def list_tables(context: Service, id: PathId, window: Paging) -> Page[TableInfo]:
    """The tables of the report."""
    return reports.tables(context, id, window)


@router.get("/{id}/tables/{name}", response_class=Response, responses={200: {"content": _FILES}})
def export_table(
    context: Service,
    id: PathId,
    name: Annotated[str, Path(description="Such as `kappas`.")],
    options: Annotated[ExportOptions, Query()],
) -> Response:
    """One table as CSV, Markdown or LaTeX."""
    file = reports.export(context, id, name, options)
    return Response(file.text, media_type=file.media_type, headers=attachment(*file.name))
