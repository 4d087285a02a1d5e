"""How likely each text is to be negative, which steers the suggestions and the quotes."""

from collections.abc import Sequence

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels
from sentikappa.core.polarity import polarities
from sentikappa.core.scale import Scale
from sentikappa.systems.lexicons.vader import compound

LEXICON_LANGUAGE = "en"

_LONGEST_TEXT = 1_500


def negative_labels(scale: Scale) -> list[int]:
    """Those on the negative side. Labels without an order have none, unless one is called so."""
    if scale.ordered:
        return [place for place, side in enumerate(polarities(scale)) if side < 0]
    return [place for place, label in enumerate(scale.labels) if label == "negative"]


def chance_of(wanted: Sequence[int], labels: Labels, probabilities: Floats) -> Floats:
    """Of each row's having one of the `wanted` labels: 0 or 1 where its label is known."""
    guesses = probabilities[:, wanted].sum(1)
    return np.where(labels == UNANSWERED, guesses, np.isin(labels, wanted))


def without_labels(texts: Sequence[str], language: str) -> Floats:
    """By a word list, for English. In another language all texts are alike."""
    if language != LEXICON_LANGUAGE:
        return np.full(len(texts), 0.5)
    scores = np.array([compound(text[:_LONGEST_TEXT]) for text in texts])
    return np.asarray(np.where(scores < 0, 0.5 - scores / 2, 0.3 * (1 - scores)))
