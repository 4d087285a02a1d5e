"""Which rows of a dataset are a random sample, and what chance each row had of being in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentikappa.core.arrays import Floats, Mask


def lasting_numbers(count: int, seed: int | Sequence[int]) -> Floats:
    """Random numbers between 0 and 1 that the same seed will give in every release."""
    # NumPy promises that a bit generator's stream never changes, but not a Generator's.
    return ((np.random.PCG64(seed).random_raw(count) >> np.uint64(12)) + 0.5) / 2**52


@dataclass(frozen=True, eq=False)
class Sample:
    """For each row of a dataset, a number u and its chance π. It is in the sample if u < π.

    A sampled row without a label was skipped.
    """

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
        numbers = lasting_numbers(len(labelled), seed)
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
