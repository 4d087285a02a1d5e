"""Which texts share most of their pairs of words, or are another text cut short.

MinHash (Broder 1997) proposes them, and their exact Jaccard index decides.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from sentikappa.core.arrays import Rows, ShortHashes
from sentikappa.core.copies.hashes import FACTORS, OPENINGS, Hashed

JACCARD = 0.6
LONG_JACCARD, LONG_PAIRS = 0.4, 6
"""With so many pairs of words in common, a smaller share of them is no chance either."""
_LEAST_EQUAL_MINIMA = 8
_PAIRS_AT_ONCE = 2_000_000


def near_copies(hashed: Hashed, rows: Rows) -> Rows:
    """Links between these rows, as two lines."""
    sizes, minima = np.diff(hashed.pairs.indptr), hashed.minima
    rows = np.sort(rows[sizes[rows] > 0])
    bands = ((minima[x], minima[x + 1], minima[x - 1]) for x in range(0, len(minima), 2))
    alike = _neighbours(rows, bands)
    equal = sum((line[alike[0]] == line[alike[1]]).view(np.uint8) for line in minima)
    alike = alike[:, equal >= _LEAST_EQUAL_MINIMA]
    shared = _shared_pairs(hashed.pairs, alike)
    least = np.where(shared >= LONG_PAIRS, LONG_JACCARD, JACCARD)
    near = shared >= least * (sizes[alike].sum(0) - shared) - 1e-9

    short, long = hashed.openings
    begun_alike = _neighbours(rows[sizes[rows] >= OPENINGS[0]], [(short, short, long)])
    # The last word may have been cut through, but in a short text it may make all the difference.
    shorter = sizes[begun_alike].min(0)
    cut = _shared_pairs(hashed.pairs, begun_alike) >= shorter - (shorter > OPENINGS[0])
    return np.hstack([alike[:, near], begun_alike[:, cut]])


def _neighbours(rows: Rows, bands: Iterable[tuple[ShortHashes, ShortHashes, ShortHashes]]) -> Rows:
    """Links between rows that agree on a band's first two hashes. Sorted by the third, each meets
    only the next, so that a thousand copies cost a thousand comparisons, not a million."""
    links, row_mask = [], 2 ** int(rows.max(initial=0)).bit_length() - 1
    for a, b, c in bands:
        # With the row in the key's last bits, a plain sort does the work of a slower argsort.
        bucket, rest = a[rows] * FACTORS[0] ^ b[rows], c[rows] & ~np.uint32(row_mask)
        keys = np.sort(bucket.astype(np.int64) << 32 | rest | rows)
        same = np.flatnonzero(np.diff(keys >> 32) == 0)
        links.append((keys[same] & row_mask) << 32 | keys[same + 1] & row_mask)
    ordered = np.sort(np.concatenate(links))
    return np.stack(np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], 2**32))


def _shared_pairs(pairs: sparse.csr_array, links: Rows) -> Rows:
    work = np.diff(pairs.indptr)[links].sum(0).cumsum()
    parts = np.split(links, np.flatnonzero(np.diff(work // _PAIRS_AT_ONCE)) + 1, axis=1)
    return np.concatenate([np.diff(pairs[a].multiply(pairs[b]).indptr) for a, b in parts])
