"""How a model file knows its training texts again without holding any of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import Mask, ShortHashes
from sentikappa.core.copies import exact_copy_hashes


class TextHashes(NamedTuple):
    hashes: ShortHashes
    """Of each different training text, sorted."""

    def knows(self, texts: Sequence[str]) -> Mask:
        """For each text, whether it has the very words of a training text."""
        return np.isin(exact_copy_hashes(texts), self.hashes)


def text_hashes(texts: Sequence[str]) -> TextHashes:
    return TextHashes(np.unique(exact_copy_hashes(texts)))
