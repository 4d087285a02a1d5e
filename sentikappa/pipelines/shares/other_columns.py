"""The columns by which rows may have been chosen for labelling, whether or not shares use them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Floats, Mask, Rows
from sentikappa.core.dates import DateOrder, Unit, date_columns, group_by_period, read_dates
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Grouping
from sentikappa.core.values import group_values
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.groupings import MOST_COMPARED, NamedGrouping
from sentikappa.pipelines.shares.suggestions import spread_rows
from sentikappa.pipelines.sources.datasets import SAMPLE_ROWS, DatasetSource

_LONGEST_SPAN_BY_DAYS = 31
_CHANCE = 0.01


class _Column(NamedTuple):
    name: str
    cells: Sequence[str]
    is_dated: bool


def column_orders(source: DatasetSource, date_order: DateOrder | None) -> Iterator[Floats]:
    """For each column of dates or of a few values, numbers that sort all rows by it."""
    for name, cells, is_dated in _columns(source):
        order = group_values(cells).in_alphabetical_order().places
        if is_dated:
            with suppress(InvalidInput):  # As text, they still part the days.
                order = read_dates(cells, name, date_order).moments.astype(np.intp)
        yield order.astype(np.float64)


def unasked_groupings(
    source: DatasetSource, asked: Collection[str], date_order: DateOrder | None, sample: Sample
) -> Iterator[NamedGrouping]:
    """The rows by each such column but the `asked` ones.

    A column that was filled in with the labels, such as a reason, says nothing of how the rows were
    chosen. It shows itself by a value that only labelled rows have.
    """
    by_chance = (sample.probabilities > 0) & (sample.probabilities < 1)
    labelled = sample.included[by_chance]
    for name, cells, is_dated in _columns(source, asked) if len(labelled) else ():
        if is_dated:
            with suppress(InvalidInput):
                dates = read_dates(cells, name, date_order)
                is_short = (dates.last - dates.first).days <= _LONGEST_SPAN_BY_DAYS
                unit: Unit = "day" if is_short else "month"
                unit = unit if dates.precision == "day" else dates.precision
                names, places = group_by_period(dates, unit, name)
                if not labelled[places[by_chance] >= 0].all():
                    yield _named(name, True, names, Grouping(places, len(names)))
        else:
            names, places = group_values(cells)
            if not _has_labelled_only(places[by_chance], labelled):
                yield _named(name, False, names, Grouping(places, len(names)))


def _has_labelled_only(places: Rows, labelled: Mask) -> bool:
    """Whether a value that has too many rows for chance has a label on all of them."""
    sizes = np.bincount(places)
    whole = sizes[np.bincount(places, labelled) == sizes]
    return bool(labelled.mean() ** whole.max(initial=0) < _CHANCE)


def _named(column: str, timed: bool, names: Sequence[str], grouping: Grouping) -> NamedGrouping:
    return NamedGrouping((column,), timed, [(name,) for name in names], grouping)


def _columns(source: DatasetSource, without: Collection[str] = ()) -> Iterator[_Column]:
    names = [name for name in source.description.columns if name not in without]
    some = source.corpus(spread_rows(source.all_rows, SAMPLE_ROWS), names).columns if names else {}
    dated = date_columns({name: some[name] for name in names})
    # A column that is mostly blank may have been filled in with the labels.
    filled = [x for x in names if 2 * sum(map(bool, some[x])) > len(some[x])]
    names = [x for x in filled if x in dated or 1 < len(set(some[x])) <= MOST_COMPARED]
    columns = source.corpus(source.all_rows, names).columns if names else {}
    return (_Column(name, columns[name], name in dated) for name in names)
