"""What a dataset's columns lend themselves to, judged by a few of its rows."""

from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.dates import UNITS, Unit, date_columns, read_dates
from sentikappa.core.values import group_values
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.sources.datasets import SAMPLE_ROWS, DatasetSource

_RUN = 200
_MOST_GROUPS = 12
_LONGEST_SPANS: dict[Unit, int] = {"day": 10, "week": 31, "month": 6 * 366, "quarter": 15 * 366}
"""In days. Only neighbouring periods are compared, so short ones spread the labels too thin to
show what a new month brought, and long ones mix that month with others."""


class Suggestions(NamedTuple):
    date_columns: list[str]
    unit: Unit | None
    """For the first of those."""
    by: str | None
    """The first column with a few values, none of them blank."""


def spread_rows(present: Rows, count: int) -> Rows:
    """About so many, in runs from start to end: files are often sorted, and stored in blocks."""
    if len(present) <= count:
        return present
    starts = np.linspace(0, len(present) - _RUN, count // _RUN).astype(np.intp)
    return np.asarray(present[np.unique(starts[:, None] + np.arange(_RUN))])


def suggest(source: DatasetSource) -> Suggestions:
    rows = spread_rows(source.all_rows, SAMPLE_ROWS)
    columns = source.corpus(rows, source.description.columns).columns
    dated = date_columns(columns)
    values = {x: group_values(cells).names for x, cells in columns.items() if x not in dated}
    few = (x for x, found in values.items() if 1 < len(found) <= _MOST_GROUPS and "" not in found)
    unit: Unit | None = None
    if dated:
        try:
            dates = read_dates(columns[dated[0]], dated[0])
            days = (dates.last - dates.first).days
            units = list(_LONGEST_SPANS)[UNITS.index(dates.precision) :]
            unit = next((x for x in units if days <= _LONGEST_SPANS[x]), "year")
        except InvalidInput:
            unit = "month"
    return Suggestions(dated, unit, next(few, None))
