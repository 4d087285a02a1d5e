"""From links between near copies to groups."""

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Mask, Rows, ShortHashes
from sentikappa.core.copies.hashes import Hashed

_LONGEST_CHAIN, _LONGEST_CHAIN_SHARE = 50, 0.02


def linked_groups(links: Rows, hashed: Hashed, rows: Rows) -> Rows:
    """A group for each of these rows, where `links` holds places among them.

    Linked texts are one group. But a long chain joins texts with nothing in common, so a large
    group keeps only the texts that are like its most typical one, and the rest form others.
    """
    count = len(rows)
    if not links.size:
        return np.arange(count)
    from scipy.sparse.csgraph import connected_components  # Slow to import.

    graph = sparse.csr_array((np.ones(links.shape[1], np.bool_), tuple(links)), (count, count))
    graph = graph + graph.T
    groups: Rows = connected_components(graph, directed=False)[1].astype(np.intp)
    loose = np.bincount(groups)[groups] > max(_LONGEST_CHAIN, _LONGEST_CHAIN_SHARE * count)
    members = np.flatnonzero(loose)
    for centre in members[_most_typical_first(hashed.minima[:, rows[members]])].tolist():
        reached = np.array([centre] if loose[centre] else [], np.intp)
        while len(reached):
            groups[reached], loose[reached] = count + centre, False
            linked = _cells(graph, reached)
            linked = np.unique(linked[loose[linked]])
            reached = linked[_mostly_shared(hashed.pairs, rows[centre], rows[linked])]
    return groups


def _most_typical_first(minima: ShortHashes) -> Rows:
    """Orders texts by how many of the others have their minimum hashes."""
    matches = np.zeros(minima.shape[1], np.intp)
    for line in minima:
        _, places, counts = np.unique(line, return_inverse=True, return_counts=True)
        matches += counts[places]
    return np.argsort(-matches, kind="stable")


def _mostly_shared(pairs: sparse.csr_array, row: int, others: Rows) -> Mask:
    """For each of `others`, whether it and `row` share half of the shorter one's pairs."""
    own = pairs.indices[pairs.indptr[row] : pairs.indptr[row + 1]]
    theirs, sizes = _cells(pairs, others), pairs.indptr[others + 1] - pairs.indptr[others]
    found = own.take(own.searchsorted(theirs), mode="clip") == theirs
    shared = np.bincount(np.repeat(np.arange(len(others)), sizes), found, len(others))
    return np.asarray(2 * shared >= np.minimum(sizes, len(own)))


def _cells(matrix: sparse.csr_array, rows: Rows) -> Rows:
    """`matrix[rows].indices`, without the cost of making a matrix for a few rows."""
    starts, sizes = matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows]
    places = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
    return np.asarray(matrix.indices[places])
