"""Bootstrap replicates of confusion tables, without resampling rows one by one.

Groups of duplicates that add the same cells to the tables are interchangeable. Pooled into kinds,
a resample of all groups is one multinomial draw over the kinds.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Counts, Floats, Labels, Rows
from sentikappa.core.intervals import OverResamples, effective_groups

REPLICATES = 4_000
_DRAWS_AT_ONCE = 2_000_000


def resample_rows(
    truth: Labels,
    predictions: Sequence[Labels],
    groups: Rows,
    label_count: int,
    seed: int,
    replicates: int = REPLICATES,
) -> tuple[Floats, OverResamples]:
    """For each prediction, its table on all rows and then on each replicate, paired across them."""
    area = label_count**2
    cells = np.stack(
        [
            place * area + truth.astype(np.intp) * label_count + predicted
            for place, predicted in enumerate(predictions)
        ]
    )
    owners = np.tile(np.unique(groups, return_inverse=True)[1], len(predictions))
    by_group = sparse.csr_array(
        (np.ones(cells.size), (owners, cells.ravel())),
        shape=(owners.max(initial=-1) + 1, len(predictions) * area),
    )
    # Sums of random irrationals tell rows of whole counts apart; sorting the rows would be slow.
    fingerprints = by_group @ np.random.default_rng(0).standard_normal((by_group.shape[1], 2))
    _, examples, counts = np.unique(
        np.ascontiguousarray(fingerprints).view(np.complex128).ravel(),
        return_index=True,
        return_counts=True,
    )
    tables = replicate_tables(by_group[examples], counts, seed, replicates)
    shaped = tables.reshape(-1, len(predictions), label_count, label_count)
    return shaped.swapaxes(0, 1), OverResamples(effective_groups=effective_groups(groups))


def resample_table(table: Floats, seed: int) -> tuple[Floats, OverResamples]:
    """A table followed by its replicates, taking each of its rows as independent."""
    if (table != table.round()).any():
        return table[None], OverResamples(_why_no_interval(table))
    filled = np.flatnonzero(table)
    kinds = sparse.eye_array(table.size, format="csr")[filled]
    tables = replicate_tables(kinds, table.ravel()[filled].astype(np.int64), seed)
    return tables.reshape(-1, *table.shape), OverResamples(effective_groups=float(table.sum()))


def replicate_tables(
    kinds: sparse.csr_array, counts: Counts, seed: int, replicates: int = REPLICATES
) -> Floats:
    """The sum of all groups and then of each resample, given `counts` groups of each kind."""
    stacks = [counts[None] @ kinds]
    if counts.size:
        random, total = np.random.default_rng(seed), counts.sum()
        step = max(1, _DRAWS_AT_ONCE // counts.size)
        for done in range(0, replicates, step):
            draws = random.multinomial(total, counts / total, min(step, replicates - done))
            stacks.append(draws @ kinds)
    return np.concatenate(stacks)


def _why_no_interval(table: Floats) -> str:
    reason = "No interval: the cells are not whole counts."
    for axis, side in ((1, "row"), (0, "column")):
        sums = table.sum(axis)
        if (
            any(np.allclose(sums[sums > 0], whole, rtol=0.02) for whole in (1, 100))
            and (sums > 0).sum() > 1
        ):
            return (
                f"{reason} They are shares of each {side}, so this is the score if all labels were "
                "equally common. Give the counts for the real one."
            )
    return reason
