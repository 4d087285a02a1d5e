"""Names for the arrays that pass between layers."""

from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

Labels: TypeAlias = NDArray[np.int8]
"""Positions on a scale, 0 for the lowest label."""

Rows: TypeAlias = NDArray[np.intp]
"""Row positions in a corpus."""

Floats: TypeAlias = NDArray[np.float64]
Counts: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Hashes: TypeAlias = NDArray[np.uint64]
ShortHashes: TypeAlias = NDArray[np.uint32]

UNANSWERED: Final = -1
"""In `Labels`: the system gave no answer for the row, or the row was not among the test rows."""
