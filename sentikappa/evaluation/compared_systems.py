"""The systems that take part in a run, and what each of them predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import JsonValue

from sentikappa.billing.charges import Charging, no_charge
from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.results import ScoreMapping
from sentikappa.core.systems import Kind, PretrainedSystem, TrainedSystem
from sentikappa.evaluation.titles import title_of
from sentikappa.systems.asking import Configured, is_given
from sentikappa.systems.references import SystemReference


@dataclass(frozen=True, eq=False)
class GivenAnswers:
    """Answers that came in a file, by row: an upload or a column. No other text has any."""

    labels: Labels
    as_polarity: bool
    """Whether 0, 1 and 2 stand for negative, neutral and positive instead of for labels."""
    reason: str = "left blank in the upload"
    """Why a row has no answer."""
    by_position: bool = False
    """Whether only their order matched them to the rows."""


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
    setup_digest: str | None = None
    """Of whatever decides its answers besides `options` and `model`: an endpoint, a chat model's
    parameters, and the models behind the systems that it asks. None if there is no such thing."""
    involved: Sequence[Configured] = ()
    """The systems of the registry that it runs or asks."""
    charge: Charging = no_charge

    @property
    def reference(self) -> SystemReference:
        return SystemReference.parse(self.system)

    @property
    def is_remote(self) -> bool:
        """Whether it sends texts away from this machine, which may cost money."""
        return any(system.definition.is_remote for system in self.involved)

    may_know_rows: bool = False
    """Whether it learnt from rows that cannot be told from those that it is judged on."""

    @property
    def title(self) -> str:
        return title_of(self.name)

    @property
    def reads_new_texts(self) -> bool:
        """False if its answers came in a file, or it learns from answers that did."""
        if isinstance(self.runner, GivenAnswers):
            return False
        return not any(is_given(x) for own, options in self.involved for x in own.asks(options))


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
