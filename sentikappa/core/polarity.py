"""A scale collapsed to negative, neutral and positive."""

import numpy as np

from sentikappa.core.arrays import Labels
from sentikappa.core.labels import is_number, word_rank
from sentikappa.core.scale import POLARITY_WORDS, Scale


def polarities(scale: Scale) -> list[int]:
    """For each label −1, 0 or 1: its own where it says so, or else its side of the middle."""
    return _stated_sides(scale) or np.sign(2 * np.arange(len(scale)) - (len(scale) - 1)).tolist()


def collapse(scale: Scale) -> tuple[Scale, Labels]:
    """The polarities that the scale has, and where each of its labels lands among them."""
    present, landing = np.unique(polarities(scale), return_inverse=True)
    return Scale(tuple(POLARITY_WORDS[side + 1] for side in present)), landing.astype(np.int8)


def grouping(scale: Scale) -> str:
    """As in `negative = 1, 2; neutral = 3`."""
    collapsed, landing = collapse(scale)
    return "; ".join(
        f"{word} = {', '.join(np.array(scale.labels)[landing == place])}"
        for place, word in enumerate(collapsed.labels)
    )


def _stated_sides(scale: Scale) -> list[int] | None:
    """Of well-known words, or of numbers on both sides of zero, if they are in their own order."""
    if all(map(is_number, scale.labels)):
        sides = [int(np.sign(float(label))) for label in scale.labels]
        telling = sides[0] < 0 < sides[-1]
    else:
        ranks = [word_rank(label) for label in scale.labels]
        sides = [int(np.sign(rank)) for rank in ranks if rank is not None]
        telling = len(sides) == len(scale) and sides[0] < sides[-1]
    return sides if telling and sides == sorted(sides) else None
