"""Rows by what they are about."""

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Texts


def number_targets(inputs: Texts) -> tuple[list[str], Rows]:
    """Each target's first alias in lower case, and each row's place among those."""
    if inputs.row_targets is None:
        return [], np.zeros(len(inputs), np.intp)
    places: dict[str, int] = {}
    names = (aliases[0].lower() if aliases else "" for _, aliases in inputs.questions())
    by_row = [places.setdefault(name, len(places)) for name in names]
    return list(places), np.array(by_row, np.intp)
