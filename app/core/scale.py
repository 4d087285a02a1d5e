"""An ordered set of labels."""

from dataclasses import dataclass

import numpy as np

from app.core.arrays import Labels

POLARITY_WORDS = ("negative", "neutral", "positive")


@dataclass(frozen=True)
class Scale:
    labels: tuple[str, ...]
    """Lowest first."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def neutral(self) -> int:
        """The middle label's position. On an even scale the lower of the middle two stands in."""
        return (len(self) - 1) // 2

    def polarities(self) -> tuple["Scale", Labels]:
        """The scale collapsed to polarity words, and where each label lands on it."""
        side = np.sign(2 * np.arange(len(self)) - (len(self) - 1))
        if len(self) % 2:
            return Scale(POLARITY_WORDS), (side + 1).astype(np.int8)
        return Scale(POLARITY_WORDS[::2]), (side > 0).astype(np.int8)
