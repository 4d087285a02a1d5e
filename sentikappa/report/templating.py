"""What the report's templates need, wherever they are rendered."""

from jinja2 import BaseLoader, Environment, StrictUndefined

from sentikappa.core.agreement import SYMBOLS
from sentikappa.report import tables, wording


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
        number=tables.number,
        percent=tables.percent,
        ranged=tables.ranged,
        counted=wording.counted,
        without_fields=wording.without_fields,
    )
    return templates
