"""Texts without labels, from which a system may learn besides its training rows."""

from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Rows
from sentikappa.core.corpus import Texts


class Sides(NamedTuple):
    """Numbers for the values of a column, such as the author, that stay on one side of a split."""

    of_prepared_rows: Rows
    of_unlabelled_rows: Rows


class Unlabelled(NamedTuple):
    inputs: Texts
    sides: Sides | None = None

    def allowed_beside(self, training_rows: Rows) -> Rows:
        """Those that a fit on these prepared rows may see: none on the side of the other rows."""
        if self.sides is None:
            return np.arange(len(self.inputs))
        prepared, own = self.sides
        return np.flatnonzero(np.isin(own, prepared[training_rows]) | ~np.isin(own, prepared))
