"""A scale collapsed to negative, neutral and positive."""

import numpy as np

from sentikappa.core.arrays import Labels
from sentikappa.core.labels import is_number, word_rank
from sentikappa.core.scale import POLARITY_WORDS, Scale


def polarities(scale: Scale) -> list[int]:
    """For each label −1, 0 or 1: its side of the middle, unless some label says otherwise.

    What the labels say is passed over if it is out of order, or would put them all on one side.
    """
    stated, by_position = _stated_sides(scale), _by_position(scale)
    agrees = all(by_position[place] == side for place, side in stated.items())
    if agrees or [*stated.values()] != sorted(stated.values()):
        return by_position
    sides = [_among(stated, place) for place in range(len(scale))]
    return sides if sides[0] < sides[-1] else by_position


def sides_beside_labels(scale: Scale) -> list[int]:
    """The `Answer.polarity` of a system that answers with a label, where the label is what counts.

    Stored `hybrid` models have weights for these, so they must not change: meaning is heeded only
    if the labels are all numbers, or all well-known words.
    """
    are_words = all(word_rank(label) is not None for label in scale.labels)
    is_known = are_words or all(map(is_number, scale.labels))
    return polarities(scale) if is_known else _by_position(scale)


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


def _by_position(scale: Scale) -> list[int]:
    sides: list[int] = np.sign(2 * np.arange(len(scale)) - (len(scale) - 1)).tolist()
    return sides


def _stated_sides(scale: Scale) -> dict[int, int]:
    """By place, those of well-known words, and of numbers if they lie on both sides of zero."""
    numbers = {place: float(x) for place, x in enumerate(scale.labels) if is_number(x)}
    are_signed = min(numbers.values(), default=0) < 0 < max(numbers.values(), default=0)
    ranks = dict(enumerate(map(word_rank, scale.labels))) | (numbers if are_signed else {})
    return {place: int(np.sign(rank)) for place, rank in ranks.items() if rank is not None}


def _among(stated: dict[int, int], place: int) -> int:
    """A label's own side, or else the one nearest to neutral that its neighbours leave it.

    Beyond the last stated side, it is on that end's.
    """
    below = [side for at, side in stated.items() if at <= place]
    above = [side for at, side in stated.items() if at >= place]
    if not below or not above:
        return 1 if below else -1
    return min(max(0, below[-1]), above[0])
