"""Batches of rows to label that add up to one random sample.

Each row has a lasting random number u, and batches hand out rows in the order of their u
(permanent random numbers; Ohlsson 1995). So no row is asked twice, and a half-done batch is a
smaller one. Rows that have had the same chances form a stratum, and its sampled rows are a simple
random sample of it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sentikappa.core.arrays import Floats, Mask, Rows
from sentikappa.core.sampling import Sample, lasting_numbers

EVERYONE = -1
"""In place of a labeller's position: the row goes to all of them."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows to label, and who is to label each."""

    rows: Rows
    """In the order to hand them out."""
    owners: Rows
    """For each of them, its labeller's position or `EVERYONE`. All 0 if anyone may label."""
    numbers: Floats
    """Their u; 0 for a row that is in the sample already, and lost its label."""
    groups: Rows
    """The group of each row that the dataset had when the batch was drawn."""
    limits: Floats
    """For each group, the u of the row that would have come next; 1 if there is none."""


@dataclass(frozen=True, eq=False)
class GrowingSample:
    """A dataset's sample between one batch and the next."""

    numbers: Floats
    """Each row's u."""
    probabilities: Floats
    included: Mask

    @classmethod
    def starting_from(cls, sample: Sample) -> Self:
        return cls(sample.numbers, sample.probabilities, sample.included)

    def as_sample(self, rows: Rows | slice = slice(None)) -> Sample:
        """These rows' part of it."""
        return Sample(np.where(self.included[rows], 0.0, 1.0), self.probabilities[rows])

    def draw(
        self,
        size: int,
        done: Mask,
        random: np.random.Generator,
        groups: Rows | None = None,
        labeller_count: int = 1,
        overlap: float = 0,
    ) -> Batch:
        """The next rows to label: those outside the sample with the smallest u.

        Args:
            size: How many. The batch is smaller if fewer are left.
            done: The rows that have a label or were skipped. They are not asked again, and join
                the sample as the batches pass their u.
            random: Breaks ties between groups, and deals the rows out.
            groups: Each row's group, counted from 0. Each next row then goes to the group with
                the fewest sampled.
            labeller_count: Among how many the rows are dealt out.
            overlap: The share of the rows that go to all of them.
        """
        groups = np.zeros(len(done), np.intp) if groups is None else groups
        group_count, numbers = groups.max() + 1, np.where(self.included, 0, self.numbers)
        queue = np.flatnonzero(~(self.included & done))
        queue = queue[np.argsort(numbers[queue])]
        # Rows with π = 1 say nothing about the rest of their group.
        sampled = groups[self.included & done & (self.probabilities < 1)]
        turns = np.bincount(sampled, None, group_count)[groups[queue]] + _ranks(groups[queue])
        queue = queue[np.argsort(turns + random.random(len(queue)))]
        rows, rest = np.split(queue[~done[queue]], [size])
        limits = np.ones(group_count)
        np.minimum.at(limits, groups[rest], numbers[rest])
        owners = deal(groups[rows], labeller_count, overlap, random)
        return Batch(rows, owners, numbers[rows], groups, limits)

    def after(self, batch: Batch, answered: Mask, done: Mask, seed: int) -> "GrowingSample":
        """With the batch's rows that count. Rows that were added since it was drawn are unchanged.

        Args:
            batch: Drawn from this sample.
            answered: For each of the batch's rows, whether it was labelled or skipped.
            done: For each row of the dataset, whether it has a label or was skipped.
            seed: Must be the same whenever this batch is counted.
        """
        counted, known = counted_rows(batch.owners, answered), len(batch.groups)
        joining = self._passed_rows(batch, counted, done[:known], seed)
        joining[batch.rows] = counted
        joining &= ~self.included[:known]
        if not joining.any():
            return self
        included, probabilities = self.included.copy(), self.probabilities.copy()
        included[:known] |= joining
        probabilities[:known] = _shares_sampled(
            batch.groups, probabilities[:known], included[:known], joining
        )
        return GrowingSample(self.numbers, probabilities, included)

    def _passed_rows(self, batch: Batch, counted: Mask, done: Mask, seed: int) -> Mask:
        """The rows that were not handed out as they were done, and that would have counted.

        Leaving them all out would bias the sample against whatever kind of row gets labelled by
        choice. So each is dealt out like the others, and joins if its labeller got past its u.
        """
        passed = done & ~self.included[: len(done)]
        passed[batch.rows] = False
        rows, row_groups = np.flatnonzero(passed), batch.groups[batch.rows]
        if not len(rows):
            return passed
        # For each labeller, and last for the shared rows: how far they got in each group.
        cuts = np.tile(batch.limits, (batch.owners.max() + 2, 1))
        np.minimum.at(cuts, (batch.owners[~counted], row_groups[~counted]), batch.numbers[~counted])
        # In a group that nobody has begun, no other row has had a chance.
        begun = np.bincount(row_groups[counted & (batch.numbers > 0)], None, len(batch.limits)) > 0
        cuts[:, ~begun & (cuts < 1).any(0)] = 0
        places = (lasting_numbers(len(done), seed)[rows] * len(batch.owners)).astype(np.intp)
        passed[rows] = self.numbers[rows] < cuts[batch.owners[places], batch.groups[rows]]
        return passed


def counted_rows(owners: Rows, answered: Mask) -> Mask:
    """For each row of a batch, whether it comes before the first gap of one of its labellers.

    The rows were dealt by chance, so those that a labeller has not reached are missing at random.
    A row that was passed over is not: it may be harder than the answers after it.
    """
    places = np.arange(len(owners))
    gaps = np.full(owners.max(initial=0) + 2, len(owners))
    np.minimum.at(gaps, owners[~answered], places[~answered])
    own_gaps = np.minimum(gaps[:-1], gaps[EVERYONE])
    return np.asarray(places < np.append(own_gaps, own_gaps.max())[owners])


def deal(groups: Rows, labeller_count: int, overlap: float, random: np.random.Generator) -> Rows:
    """For each place in a batch, the position of its labeller, or `EVERYONE`.

    Every group gets its part of the shared rows, evenly spread so that a half-done batch has some.
    Its other rows go out in rounds, each in a new random order of the labellers. Otherwise one
    labeller's harshness could look like a difference between groups.

    Args:
        groups: The group of the row in each place.
        labeller_count: At least 1.
        overlap: The share of the rows that go to all of them.
        random: The source of chance.
    """
    size = len(groups)
    owners = np.full(size, EVERYONE)
    if not size:
        return owners
    by_group = np.argsort(random.permutation(groups.max() + 1)[groups], kind="stable")
    shared_so_far = (np.arange(size + 1) * round(overlap * size) + random.integers(size)) // size
    single = by_group[np.diff(shared_so_far) == 0]
    # Going on in turn from one group to the next keeps the labellers' totals level.
    in_turn = random.permutation(labeller_count)[np.arange(len(single)) % labeller_count]
    rounds = np.cumsum(_ranks(groups[single]) % labeller_count == 0)
    owners[single] = in_turn[np.argsort(rounds + random.random(len(single)))]
    return owners


def _ranks(groups: Rows) -> Rows:
    """For each entry, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.intp)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _shares_sampled(groups: Rows, earlier: Floats, included: Mask, joining: Mask) -> Floats:
    """Each row's new π: the sampled share of its stratum, which is its group × its earlier π.

    The groups that gained no row stay together as they were, so that labelling one group does not
    split the others into strata too small to have a sampled row.
    """
    levels, level_of = np.unique(earlier, return_inverse=True)
    cells = groups.astype(np.intp) * len(levels) + level_of
    gaining, strata = np.unique(cells[joining]), level_of
    is_gaining = np.isin(cells, gaining)
    strata[is_gaining] = len(levels) + np.searchsorted(gaining, cells[is_gaining])
    shares = np.bincount(strata, included)[strata] / np.bincount(strata)[strata]
    return np.where(shares > 0, shares, earlier)
