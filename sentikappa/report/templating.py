"""What the report's templates need, wherever they are rendered."""

import re
from base64 import b64encode

from jinja2 import BaseLoader, Environment, StrictUndefined

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.phrasing import counted, percent
from sentikappa.evaluation.titles import title_of
from sentikappa.report import chart_files, sentences, tables, wording
from sentikappa.report.dot_charts import ranking
from sentikappa.report.exports import FORMATS, Format


def environment(loader: BaseLoader, *, auto_reload: bool) -> Environment:
    """`loader` must find this package's files under `report/`."""
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=auto_reload,
    )
    templates.globals.update(
        SYMBOLS=SYMBOLS,
        FORMATS=FORMATS,
        report_words=wording,
        ranking_chart=ranking,
        chart_files=chart_files,
    )
    templates.filters.update(
        number=tables.number,
        percent=percent,
        ranged=tables.ranged,
        counted=counted,
        system_title=title_of,
        shown_summary=sentences.shown_summary,
        for_people=sentences.for_people,
        shown_caveats=sentences.shown_caveats,
        data_url=_data_url,
        svg_url=_svg_url,
        file_name=_file_name,
    )
    templates.tests["about_penalized_kappa"] = sentences.is_about_penalized_kappa
    return templates


def _data_url(table: tables.ReportTable, format: Format) -> str:
    """The export inside its link, so that it works in a saved file."""
    content = b64encode(format.write(table).encode()).decode()
    return f"data:{format.media_type};charset=utf-8;base64,{content}"


def _svg_url(drawing: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}"


def _file_name(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))[:60]
