"""What the report's templates need, wherever they are rendered."""

from jinja2 import BaseLoader, Environment, StrictUndefined

from app.core.agreement import SYMBOLS
from app.report import sheets, wording


def environment(loader: BaseLoader, *, auto_reload: bool) -> Environment:
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=auto_reload,
    )
    templates.globals.update(SYMBOLS=SYMBOLS)
    templates.filters.update(
        number=sheets.number,
        percent=sheets.percent,
        ranged=sheets.ranged,
        counted=wording.counted,
        without_fields=wording.without_fields,
    )
    return templates
