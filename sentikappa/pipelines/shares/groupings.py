"""The groups that rows fall in, by their columns and periods, and which of them to compare."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.dates import DateOrder, Dates, group_by_period, read_dates
from sentikappa.core.shares import Grouping
from sentikappa.core.values import group_values
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.shares.document import Period

MOST_SHARES = 30_000
"""Groups × labels."""
MOST_COMPARED = 30
"""The groups of one grouping that are compared in pairs: those with the most rows."""


class _Column(NamedTuple):
    name: str
    values: list[str]
    places: Rows
    """Of each row's value, or −1."""
    dates: Dates | None = None


@dataclass(frozen=True, eq=False)
class NamedGrouping:
    columns: tuple[str, ...]
    timed: bool
    """Whether the last column is the period's."""
    keys: list[tuple[str, ...]]
    """Each group's values. They are sorted, so the periods of a series follow each other."""
    grouping: Grouping
    dates: Dates | None = None
    """What the period's column was read as, if it is `timed`."""

    def period_sizes(self) -> dict[str, float]:
        """The rows of each period, if it is `timed`."""
        sizes = defaultdict[str, float](float)
        groups = self.grouping.groups
        for key, size in zip(self.keys, np.bincount(groups[groups >= 0]).tolist(), strict=True):
            sizes[key[-1]] += size
        return sizes

    def pairs(self) -> tuple[Rows, Rows]:
        """The groups to compare: each period with the one before, or else each with each."""
        if self.timed:
            keys = self.keys
            later = [x for x in range(1, len(keys)) if keys[x][:-1] == keys[x - 1][:-1]]
            return np.array(later, np.intp), np.array(later, np.intp) - 1
        sizes = np.bincount(self.grouping.groups)
        largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_COMPARED])
        first, second = np.triu_indices(len(largest), 1)
        return largest[first], largest[second]


def make_groupings(
    fields: Mapping[str, Sequence[str]],
    by: Sequence[str],
    period: Period | None,
    date_order: DateOrder | None,
    label_count: int,
    topic_count: int = 0,
) -> list[NamedGrouping]:
    """Each column alone, all of them together, and then the whole and each of those by period.

    `topic_count` counts toward the limit, as each topic will be a group in each period.

    Raises:
        InvalidInput: If the dates cannot be read, or there would be too many groups.
    """
    most = MOST_SHARES // label_count
    columns = [_by_value(name, fields[name], most) for name in by]
    sets = [[column] for column in columns]
    if len(columns) > 1:
        sets.append(columns)
    groupings = [_crossed(chosen, False, most) for chosen in sets]
    if period:
        periods = _by_period(fields[period.column], period, date_order)
        groupings += [_crossed([*chosen, periods], True, most) for chosen in [[], *sets]]
    group_count = sum(len(named.keys) for named in groupings)
    _check_size(group_count, most, bool(period))
    if period and (total := group_count + topic_count * len(periods.values)) > most:
        raise InvalidInput(
            f"The topics make it {total:,} groups. With these labels the limit is {most:,}.",
            "Give fewer $topics, or a longer $period.",
            code="too_many_topic_groups",
            field="period",
        )
    return groupings


def _by_value(name: str, cells: Sequence[str], most: int) -> _Column:
    values, places = group_values(cells).in_alphabetical_order()
    _check_size(len(values), most, False)
    return _Column(name, values, places)


def _by_period(cells: Sequence[str], period: Period, order: DateOrder | None) -> _Column:
    dates = read_dates(cells, period.column, order)
    names, places = group_by_period(dates, period.unit, period.column)
    return _Column(period.column, names, places, dates)


def _crossed(columns: Sequence[_Column], timed: bool, most: int) -> NamedGrouping:
    rows = np.flatnonzero(columns[-1].places >= 0)
    places = np.zeros(len(rows), np.intp)
    for column in columns:
        combined = places * len(column.values) + column.places[rows]
        _, firsts, places = np.unique(combined, return_index=True, return_inverse=True)
    _check_size(len(firsts), most, timed)
    groups = np.full(len(columns[-1].places), -1, np.intp)
    groups[rows] = places
    keys = [tuple(x.values[x.places[row]] for x in columns) for row in rows[firsts]]
    names = tuple(column.name for column in columns)
    return NamedGrouping(names, timed, keys, Grouping(groups, len(keys)), columns[-1].dates)


def _check_size(group_count: int, most: int, timed: bool) -> None:
    if group_count > most:
        raise InvalidInput(
            f"That makes at least {group_count:,} groups. With these labels the limit is {most:,}.",
            "Give $by columns with fewer values" + (", or a longer $period." if timed else "."),
            code="too_many_groups",
            field="period" if timed else "by",
        )
