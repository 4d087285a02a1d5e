"""The systems that take part in a run, and what each of them predicted."""

from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import JsonValue

from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.results import ScoreMapping
from sentikappa.core.systems import Kind, PretrainedSystem, TrainedSystem
from sentikappa.evaluation.titles import title_of
from sentikappa.systems.asking import given_systems
from sentikappa.systems.registry import SYSTEMS


@dataclass(frozen=True, eq=False)
class GivenAnswers:
    """Another tool's predictions, by row. It cannot be asked about any other text."""

    labels: Labels
    as_polarity: bool
    """Whether 0, 1 and 2 stand for negative, neutral and positive instead of for labels."""
    reason: str = "left blank in the upload"
    """Why a row has no answer."""


@dataclass(frozen=True, eq=False)
class ComparedSystem:
    """A system as it is entered in one run, under a name that no other there has."""

    name: str
    system: str
    kind: Kind
    runner: PretrainedSystem | TrainedSystem | GivenAnswers
    options: dict[str, JsonValue] = field(default_factory=dict)
    lexicon: bool = False
    model: str | None = None
    method: str | None = None
    """Sentences for the methods paragraph, such as a chat model's prompt."""

    @property
    def title(self) -> str:
        return title_of(self.name)

    @property
    def reads_new_texts(self) -> bool:
        """False if its answers came in a file, or it learns from answers that did."""
        if isinstance(self.runner, GivenAnswers):
            return False
        return self.system not in SYSTEMS or not given_systems(SYSTEMS[self.system], self.options)


@dataclass(frozen=True, eq=False)
class Outcome:
    predicted: Labels
    """By row for a pretrained system; by split and row for a trained one."""
    seconds: float = 0
    scores: Floats | None = None
    """By row, NaN where there is none."""
    reasons: dict[str, Rows] = field(default_factory=dict)
    """The unanswered rows, by reason."""
    mapping: ScoreMapping | None = None
    zero_share: float | None = None

    @property
    def trained(self) -> bool:
        return self.predicted.ndim == 2

    def filled(self, label: int, asked: Mask) -> "Outcome":
        """With this label on the rows that the system was asked about and left unanswered."""
        gaps = (self.predicted == UNANSWERED) & asked
        return replace(self, predicted=np.where(gaps, np.int8(label), self.predicted))

    def votes(self, label_count: int) -> Rows:
        """For each row and label, in how many splits that label was predicted."""
        by_split = np.atleast_2d(self.predicted)
        return np.stack([(by_split == label).sum(0) for label in range(label_count)], axis=1)

    def usual(self, label_count: int) -> Labels:
        """Each row's most frequent prediction, the lowest label on a tie."""
        votes = self.votes(label_count)
        return np.where(votes.any(1), votes.argmax(1), UNANSWERED).astype(np.int8)
