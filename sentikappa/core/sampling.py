"""Batches of rows to label that add up to one random sample.

Each row has a lasting random number u, and a probability π that only rises. It is in the sample
when u < π (permanent random numbers; Ohlsson 1995), so no row is asked twice, and a half-done
batch is simply a smaller one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentikappa.core.arrays import Floats, Mask, Rows

EVERYONE = -1
"""In place of a labeller's position: the row goes to all of them."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows to label, and what labelling them does to π."""

    rows: Rows
    """In the order to hand them out."""
    numbers: Floats
    """Their u; 0 for a row that is in the sample already, and lost its label."""
    groups: Rows
    """The group of each row that the dataset had when the batch was drawn."""
    limits: Floats
    """For each group, the u of the row that would have come next; 1 if there is none."""

    def cuts(self, done: Mask) -> Floats:
        """Each group's c: the u of its first row that is neither answered nor skipped.

        Args:
            done: For each row of the dataset, whether it has a label or was skipped.

        Returns:
            The c, or 0 for a group whose first row is still waiting. No row of such a group had
            a chance of being sampled, and a π above 0 would let other groups speak for it.
        """
        groups, waiting = self.groups[self.rows], ~done[self.rows]
        cuts = self.limits.copy()
        np.minimum.at(cuts, groups[waiting], self.numbers[waiting])
        entered = (self.numbers > 0) & (self.numbers < cuts[groups])
        begun = np.bincount(groups[entered], minlength=len(cuts)) > 0
        return np.where(begun | (cuts == 1), cuts, 0)


@dataclass(frozen=True, eq=False)
class Sample:
    """For each row of a dataset, its u and its π. A sampled row without a label was skipped."""

    numbers: Floats
    probabilities: Floats

    @classmethod
    def of_file(cls, labelled: Mask, at_random: bool, seed: int | Sequence[int] = 0) -> "Sample":
        """The sample that a file brings with it.

        Args:
            labelled: Which rows came with a label.
            at_random: Whether those were drawn at random from the file. If so, every row has
                π = labelled / all. If not, they have π = 1 and stand only for themselves.
            seed: Fixes each row's u.
        """
        # NumPy promises that a bit generator's stream never changes, but not a Generator's.
        numbers = ((np.random.PCG64(seed).random_raw(len(labelled)) >> np.uint64(12)) + 0.5) / 2**52
        if not at_random:
            return cls(numbers, labelled.astype(np.float64))
        share = labelled.mean()
        numbers = np.where(labelled, numbers * share, share + numbers * (1 - share))
        return cls(numbers, np.full(len(labelled), share))

    @classmethod
    def joined(cls, files: Sequence["Sample"]) -> "Sample":
        """Of several files' rows, one after the other."""
        return cls(
            np.concatenate([file.numbers for file in files]),
            np.concatenate([file.probabilities for file in files]),
        )

    @property
    def included(self) -> Mask:
        """The rows that are in the sample."""
        return self.numbers < self.probabilities

    def draw(self, size: int, done: Mask, groups: Rows | None = None) -> Batch:
        """The next rows to label: those outside the sample with the smallest u.

        Args:
            size: How many. The batch is smaller if fewer are left.
            done: The rows that have a label or were skipped. They are not asked again, and join
                the sample as π passes them.
            groups: Each row's group, counted from 0. Each next row then goes to the group with
                the fewest sampled.
        """
        groups = np.zeros(len(done), np.intp) if groups is None else groups
        included, group_count = self.included, groups.max() + 1
        numbers = np.where(included, 0, self.numbers)
        queue = np.flatnonzero(~(included & done))
        queue = queue[np.argsort(numbers[queue])]
        queue = queue[np.argsort(groups[queue], kind="stable")]
        owners = groups[queue]
        ahead = np.arange(len(queue)) - np.searchsorted(owners, owners)
        # Rows with π = 1 say nothing about the rest of their group.
        sampled = np.bincount(groups[included & done & (self.probabilities < 1)], None, group_count)
        queue = queue[np.argsort(sampled[owners] + ahead, kind="stable")]
        rows, rest = np.split(queue[~done[queue]], [size])
        limits = np.ones(group_count)
        np.minimum.at(limits, groups[rest], numbers[rest])
        return Batch(rows, numbers[rows], groups, limits)

    def after(self, batch: Batch, cuts: Floats) -> "Sample":
        """With π raised to the batch's `cuts`. Rows added since it was drawn keep theirs."""
        raised = np.pad(cuts[batch.groups], (0, len(self.numbers) - len(batch.groups)))
        return Sample(self.numbers, np.maximum(self.probabilities, raised))


def assign(size: int, labeller_count: int, overlap: float) -> Rows:
    """For each place in a batch, the position of its labeller, or `EVERYONE`.

    The shared rows, a share `overlap` of all, are spread evenly, so that a half-done batch has its
    part of them. The others are dealt out in turn.
    """
    shared = np.diff(-(-np.arange(size + 1) * round(overlap * size) // size)) > 0
    return np.where(shared, EVERYONE, (np.cumsum(~shared) - 1) % labeller_count)
