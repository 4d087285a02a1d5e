"""How a pretrained system's answers become labels of the dataset's scale."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask
from sentikappa.core.labels import is_number, word_rank
from sentikappa.core.results import ScoreMapping
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Answer

NO_ANSWER = "no answer"


class MappedAnswers(NamedTuple):
    labels: Labels
    scores: Floats
    """NaN where the system gave none."""
    reasons: dict[int, str]
    """By position, why an answer has no label."""
    mapping: ScoreMapping
    no_opinion: Mask
    """On two labels, the answers that lean neither way. They have the lower label."""


def answers_to_labels(answers: Sequence[Answer], scale: Scale) -> MappedAnswers:
    """An answer's own label if it has one, and else the label that its polarity or score gives."""
    polarities = np.array([answer.polarity for answer in answers], np.float64)
    scores = np.array([answer.score for answer in answers], np.float64)
    own = np.array([answer.label for answer in answers], np.float64)
    labels, mapping = to_labels(polarities, scores, scale)
    if (asked := ~np.isnan(own)).any():
        labels[asked], mapping = own[asked], "asked"
    gaps = np.flatnonzero(labels == UNANSWERED).tolist()
    reasons = {place: answers[place].reason or NO_ANSWER for place in gaps}
    level = np.where(np.isnan(scores), polarities, scores) == 0
    return MappedAnswers(labels, scores, reasons, mapping, level & (mapping == "sign"))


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
    labels[np.isnan(polarities) | (not scale.ordered)] = UNANSWERED
    return labels.astype(np.int8), mapping


def as_three_way(labels: Labels, scale: Scale) -> Labels | None:
    """The labels as 0, 1 and 2 for negative, neutral and positive, if they say no more than that.

    A tool that knows three answers writes `negative`, which is also the second of five labels from
    `very negative` up. It must score as it would if those five were numbers.
    """
    ranks = [float(label) if is_number(label) else word_rank(label) for label in scale.labels]
    if not scale.ordered or len(scale) <= 3 or -1 not in ranks or 1 not in ranks:
        return None
    # The last entry is for `UNANSWERED`.
    codes = np.array([*(x + 1 if x in (-1, 0, 1) else np.nan for x in ranks), UNANSWERED])[labels]
    return None if np.isnan(codes).any() else codes.astype(np.int8)
