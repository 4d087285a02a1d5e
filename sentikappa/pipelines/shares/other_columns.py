"""The columns by which rows may have been chosen for labelling, whether or not shares use them."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.dates import DateOrder, Dates, Unit, date_columns, group_by_period, read_dates
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Grouping
from sentikappa.core.values import ValueGroups, group_values
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.groupings import MOST_COMPARED, NamedGrouping
from sentikappa.pipelines.shares.sample_checks import UNLIKELY, evenness, with_seen_chances
from sentikappa.pipelines.shares.suggestions import spread_rows
from sentikappa.pipelines.sources.datasets import SAMPLE_ROWS, DatasetSource

_LONGEST_SPAN_BY_DAYS = 31
_NEARLY_ALL, _ONE_LABEL = 0.8, 0.95
_ABOUT_LABELLING = re.compile("updat|modif|edited|changed|label|annotat", re.IGNORECASE)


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
    source: DatasetSource,
    asked: Collection[str],
    date_order: DateOrder | None,
    sample: Sample,
    labels: Labels,
) -> Iterator[NamedGrouping]:
    """The rows by each such column but the `asked` ones, unless the labelling itself changed it.

    Such a column, as a reason or a time of the last edit, is uneven in a true random sample too,
    and weighing by it would bias the shares.
    """
    by_chance = (sample.probabilities > 0) & (sample.probabilities < 1)
    if not by_chance.any():
        return
    for name, cells, is_dated in _columns(source, asked):
        if _ABOUT_LABELLING.search(name):
            continue
        if is_dated:
            with suppress(InvalidInput):
                names, places = _periods(read_dates(cells, name, date_order), name)
                if not sample.included[by_chance & (places >= 0)].all():
                    yield _named(name, True, names, Grouping(places, len(names)))
        else:
            names, places = group_values(cells)
            doubtful = _may_mark_labels(places[by_chance], labels[by_chance], len(names))[places]
            others = Grouping(np.where(doubtful, -1, places), len(names))
            if evenness(with_seen_chances(sample, doubtful.astype(np.intp)), others) < UNLIKELY:
                yield _named(name, False, names, Grouping(places, len(names)))


def _periods(dates: Dates, column: str) -> ValueGroups:
    unit: Unit = "day" if (dates.last - dates.first).days <= _LONGEST_SPAN_BY_DAYS else "month"
    return group_by_period(dates, unit if dates.precision == "day" else dates.precision, column)


def _may_mark_labels(places: Rows, labels: Labels, value_count: int) -> Mask:
    """For each value, whether its rows nearly all have a label, or its many labels are all one."""
    counts = np.zeros((value_count, labels.max() + 2), np.intp)
    np.add.at(counts, (places, labels - UNANSWERED), 1)
    sizes, labelled = counts.sum(1), counts[:, 1:].sum(1)
    has_many = labelled * sizes.sum() > sizes * labelled.sum()
    has_one_label = counts[:, 1:].max(1, initial=0) >= _ONE_LABEL * labelled
    return np.asarray((labelled > _NEARLY_ALL * sizes) | (has_many & has_one_label))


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
