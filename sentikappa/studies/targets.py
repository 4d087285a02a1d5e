"""Rows by what they are about."""

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.targets import group_targets


def number_targets(inputs: Texts) -> tuple[list[str], Rows]:
    """Each target's first alias in lower case, and each row's place among those."""
    if inputs.row_targets is None:
        return [], np.zeros(len(inputs), np.intp)
    first_aliases = [aliases[0] if aliases else "" for _, aliases in inputs.questions()]
    names, places = group_targets(first_aliases)
    return [name.lower() for name in names], places
