"""Whether the labelled rows can speak for the others, and with what weight where they cannot."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Grouping
from sentikappa.pipelines.shares.groupings import NamedGrouping

UNLIKELY = 0.001
_FEWEST_EXPECTED = 5
_PARTS = 10


def weighted_by_group(
    sample: Sample, groupings: Sequence[NamedGrouping], copies: Rows | None
) -> tuple[Sample, list[str]]:
    """Takes a file's labels as drawn within each group, where they are too uneven for one draw.

    A file may have 100 labels for each brand, or a new month with none.

    Returns:
        The sample with each such group's own chance, and the columns that needed it.
    """
    spreads = [(x.columns[0], x.grouping) for x in groupings if len(x.columns) == 1]
    # Short periods are too small to show a gap one by one.
    spreads += [
        (x.columns[0], Grouping(_PARTS * x.grouping.groups // x.grouping.size, _PARTS))
        for x in groupings
        if x.timed and len(x.columns) == 1 and x.grouping.size > _PARTS
    ]
    columns = []
    for column, grouping in sorted(spreads, key=lambda x: evenness(sample, x[1], copies)):
        if evenness(sample, grouping, copies) < UNLIKELY / len(spreads):
            sample = with_seen_chances(sample, grouping.groups)
            columns.append(column)
    return sample, list(dict.fromkeys(columns))


def is_uneven_over_file(sample: Sample, copies: Rows | None) -> bool:
    """Whether the sampled rows bunch up. They may only have been sorted to the top."""
    count = len(sample.probabilities)
    parts = Grouping(_PARTS * np.arange(count) // count, _PARTS)
    return evenness(sample, parts, copies) < UNLIKELY


def is_unlike_the_rest(sample: Sample, probabilities: Floats, copies: Rows | None) -> bool:
    """Whether a model guesses otherwise of the sampled rows, by more than chance allows."""
    sureness = probabilities.max(1)
    guesses = 2 * probabilities.argmax(1) + (sureness > np.median(sureness))
    return evenness(sample, Grouping(guesses, 2 * probabilities.shape[1]), copies) < UNLIKELY / 10


def with_seen_chances(sample: Sample, groups: Rows) -> Sample:
    """Within each group and earlier chance, π becomes the share of the rows that were sampled."""
    included = sample.included
    levels, earlier = np.unique(sample.probabilities, return_inverse=True)
    strata = np.unique((groups + 1) * len(levels) + earlier, return_inverse=True)[1]
    chances = (np.bincount(strata, included) / np.bincount(strata))[strata]
    return Sample(np.where(included, 0.0, 1.0), chances)


def evenness(sample: Sample, grouping: Grouping, copies: Rows | None = None) -> float:
    """The p-value of the groups' sampled counts, given their rows' chances (Pearson's χ²).

    `copies` are given if the sample took them together, which makes the counts vary more.
    """
    chances, every = sample.probabilities[:, None], np.ones(len(sample.probabilities), bool)
    surplus = grouping.sums(every, sample.included[:, None] - chances)
    together = 1 if copies is None else np.bincount(copies)[copies, None]
    variances = grouping.sums(every, chances * (1 - chances) * together)
    if not (large := variances >= _FEWEST_EXPECTED).any():
        return 1
    return float(special.chdtrc(large.sum(), (surplus[large] ** 2 / variances[large]).sum()))
