"""What a dataset's columns lend themselves to, judged by a few of its rows."""

from typing import NamedTuple

import numpy as np

from sentikappa.core.dates import UNITS, Unit, date_columns, read_dates
from sentikappa.core.values import group_values
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.sources.datasets import SAMPLE_ROWS, DatasetSource

_RUNS = 5
_MOST_GROUPS = 12
_LONGEST_SPANS: dict[Unit, int] = {"day": 21, "week": 120, "month": 3 * 366, "quarter": 6 * 366}
"""In days."""


class Suggestions(NamedTuple):
    date_columns: list[str]
    unit: Unit | None
    """For the first of those."""
    by: str | None
    """The first column with a few values, none of them blank."""


def suggest(source: DatasetSource) -> Suggestions:
    dataset = source.description
    # Runs of rows from start to end: files are often sorted, and are stored in blocks.
    present, run = source.all_rows, SAMPLE_ROWS // _RUNS
    starts = np.linspace(0, max(len(present) - run, 0), _RUNS).astype(np.intp)
    places = np.unique(starts[:, None] + np.arange(run))
    columns = source.corpus(present[places[places < len(present)]], dataset.columns).columns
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
