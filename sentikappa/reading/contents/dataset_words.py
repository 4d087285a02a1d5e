"""What a dataset's own `label_map` and `drop_labels` say about another tool's answers."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from sentikappa.core.labels import label_number, word_rank
from sentikappa.core.scale import Scale
from sentikappa.datasets.read_as import ReadAs
from sentikappa.reading.tables.names import NO_VALUE


class DatasetWords(NamedTuple):
    """Words that are not on the scale, but that the dataset's file had a rule for."""

    places: Mapping[str, int] = {}
    """Where on the scale each renamed word went."""
    polarities: Mapping[str, int] = {}
    """The side of the scale that this is, as 0, 1 or 2."""
    dropped: Collection[str] = ()
    neutral: int = 1
    """The polarity that a neutral answer counts as. An even scale may have given it to one side."""


def dataset_words(read_as: ReadAs, scale: Scale, own_renames: Collection[str]) -> DatasetWords:
    """Without those that the answers' own `label_map` speaks for."""

    def carries_over(key: str) -> bool:
        # A code such as 2 or `LABEL_2` means something else to each tool.
        is_code = label_number(key) is not None and word_rank(key) is None
        return not (is_code or key in NO_VALUE or key in scale.labels or key in own_renames)

    places = {
        old: scale.labels.index(new)
        for old, new in read_as.label_map.items()
        if carries_over(old) and new in scale.labels
    }
    polarities = {word: int(np.sign(2 * at + 1 - len(scale))) + 1 for word, at in places.items()}
    sides = {side for word, side in polarities.items() if word_rank(word) == 0}
    neutral = sides.pop() if len(sides) == 1 and len(scale) % 2 == 0 else 1
    return DatasetWords(places, polarities, {*filter(carries_over, read_as.drop_labels)}, neutral)
