"""What a dataset's columns lend themselves to, judged by a few of its rows."""

from typing import NamedTuple

import numpy as np

from sentikappa.core.dates import Unit, date_columns, read_dates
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
    starts = np.linspace(0, max(dataset.total_count - SAMPLE_ROWS // _RUNS, 0), _RUNS).astype(
        np.intp
    )
    rows = np.unique(starts[:, None] + np.arange(SAMPLE_ROWS // _RUNS))
    columns = source.corpus(rows[rows < dataset.total_count], dataset.columns).columns
    dated = date_columns(columns)
    values = {name: set(cells) for name, cells in columns.items() if name not in dated}
    few = (x for x, found in values.items() if 1 < len(found) <= _MOST_GROUPS and "" not in found)
    unit: Unit | None = None
    if dated:
        try:
            moments, precision = read_dates(columns[dated[0]], dated[0])
            days = np.ptp(moments[~np.isnat(moments)].astype(np.int64)) / 86_400
            units = list(_LONGEST_SPANS)[[*_LONGEST_SPANS, "year"].index(precision) :]
            unit = next((x for x in units if days <= _LONGEST_SPANS[x]), "year")
        except InvalidInput:
            unit = "month"
    return Suggestions(dated, unit, next(few, None))
