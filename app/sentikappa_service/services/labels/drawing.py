"""Chooses the rows of a random batch or a second opinion, and who is to label each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.batches import deal
from sentikappa.core.dates import group_by_period, holds_dates, read_dates
from sentikappa.core.phrasing import counted, listed
from sentikappa.core.targets import target_cells
from sentikappa.core.values import group_values
from sentikappa.errors import InvalidInput
from sentikappa.npz import pack_arrays
from sentikappa.pipelines.shares.plans import PeriodChoice, choose_period, grouping_column
from sentikappa.pipelines.sources.datasets import DatasetSource
from sentikappa_service.services.datasets.versions import Version
from sentikappa_service.services.labels.batch_requests import BatchRequest, smallest_size
from sentikappa_service.services.labels.progress import find_name
from sentikappa_service.services.labels.sample import done_rows, sample_of


class Drawn(NamedTuple):
    rows: Rows
    owners: Rows | None = None
    """None if anyone may label."""
    draw: bytes | None = None
    """What the sample needs to know of a random batch."""


def with_columns_found(request: BatchRequest, source: DatasetSource) -> BatchRequest:
    """With its columns as the dataset spells them, and nothing left to default."""
    dataset = source.description
    by = list(dict.fromkeys(grouping_column(name, dataset) for name in request.by))
    found: dict[str, object] = {"by": by, "overlap": request.shared}
    if request.period:
        found["period"] = PeriodChoice(**dict(choose_period(request.period, source)))
        found["date_order"] = request.date_order or dataset.read_as.date_order
    return request.model_copy(update=found)


def draw_sample(opened: Version, request: BatchRequest, random: np.random.Generator) -> Drawn:
    done, groups = done_rows(opened), _groups(opened, request)
    _refuse_too_many_groups(opened, request, len(np.unique(groups[~done])))
    labeller_count = len(request.labellers) or 1
    batch = sample_of(opened).draw(
        request.size, done, random, groups, labeller_count, request.shared
    )
    small = batch.groups.astype(np.min_scalar_type(len(batch.limits)))
    arrays = pack_arrays({"numbers": batch.numbers, "groups": small, "limits": batch.limits})
    return Drawn(batch.rows, batch.owners if request.labellers else None, arrays)


def draw_second_opinion(
    opened: Version, request: BatchRequest, random: np.random.Generator
) -> Drawn:
    """Random rows that the named labellers have not labelled, those with fewest opinions first."""
    given = opened.labels_given()
    named = [find_name(name, list(given.labellers)) for name in request.labellers]
    theirs = given.rows[np.isin(given.given_by, [place for place in named if place is not None])]
    # Agreement leaves out the labeller `final`, so its label is no first opinion.
    rows, opinions = np.unique(given.rows[~given.final], return_counts=True)
    order = np.argsort(opinions + random.random(len(rows)))
    rows = rows[order][~np.isin(rows[order], theirs)][: request.size]
    if not request.labellers:
        return Drawn(rows)
    return Drawn(rows, deal(np.zeros(len(rows), np.intp), len(named), request.shared, random))


def _groups(opened: Version, request: BatchRequest) -> Rows:
    """By index. The rows without a date are a group of their own."""
    places = [group_values(_cells(opened, name)).places for name in request.by]
    if request.period and (column := request.period.column):
        dates = read_dates(_cells(opened, column), column, request.date_order)
        places.append(group_by_period(dates, request.period.unit, column).places + 1)
    crossed = np.zeros(opened.dataset.total_count, np.intp)
    for of_column in places:
        crossed = np.unique(crossed * (of_column.max() + 1) + of_column, return_inverse=True)[1]
    groups = np.zeros(opened.dataset.next_index, np.intp)
    groups[opened.all_rows] = crossed
    return groups


def _cells(opened: Version, name: str) -> Sequence[str]:
    """A name that is none of the dataset's other columns stands for its targets."""
    if name in opened.dataset.columns:
        return opened.column(name, opened.all_rows)
    return target_cells(opened.texts(opened.all_rows)[0].targets())


def _refuse_too_many_groups(opened: Version, request: BatchRequest, group_count: int) -> None:
    if request.size >= smallest_size(group_count):
        return
    dated = [name for name in request.by if holds_dates(name, _cells(opened, name))]
    larger = f"raise $size to {smallest_size(group_count):,} or more"
    if dated:
        advice = "That column holds dates: take it out of $by, and choose a $period."
    elif request.period:
        advice = f"Choose a longer $period{', or drop $by' if request.by else ''}, or {larger}."
    else:
        advice = f"Give $by a column with fewer values, or {larger}."
    names = [f"“{name}”" for name in request.by] + ([request.period.unit] if request.period else [])
    raise InvalidInput(
        f"By {listed(names)}, the rows left to label fall in {counted(group_count, 'group')}. A "
        f"batch of {request.size:,} cannot give each of them two.",
        advice,
        code="too_many_groups",
        field="period" if request.period and not dated else "by",
    )
