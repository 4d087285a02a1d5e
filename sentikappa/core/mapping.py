"""How a pretrained system's polarity and score become a label of the dataset's scale."""

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels
from sentikappa.core.results import ScoreMapping
from sentikappa.core.scale import Scale


def to_labels(polarities: Floats, scores: Floats, scale: Scale) -> tuple[Labels, ScoreMapping]:
    """NaN stands for a polarity or a score that the system did not give."""
    top = len(scale) - 1
    labels = np.select([polarities < 0, polarities > 0], [0, top], scale.neutral)
    scored = ~np.isnan(scores)
    mapping: ScoreMapping = "polarity"
    if len(scale) == 2:
        labels[scored], mapping = scores[scored] > 0, "sign"
    elif len(scale) > 3 and scored.any():
        bands = np.floor(len(scale) * (scores[scored] + 1) / 2)
        labels[scored], mapping = np.clip(bands, 0, top), "equal_bands"
    return np.where(np.isnan(polarities), UNANSWERED, labels).astype(np.int8), mapping


def zero_share(polarities: Floats, scores: Floats) -> float | None:
    """Of the answered rows, the share that leans neither way."""
    leaning = np.where(np.isnan(scores), polarities, scores)[~np.isnan(polarities)]
    return float((leaning == 0).mean()) if leaning.size else None
