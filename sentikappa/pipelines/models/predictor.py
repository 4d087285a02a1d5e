"""A stored model, ready for new texts, which it reads and answers as it does in an experiment."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from sentikappa.billing.charges import Charge
from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Rows
from sentikappa.core.calibration import Calibration
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.mapping import NO_ANSWER, answers_to_labels
from sentikappa.core.systems import (
    Advance,
    PretrainedSystem,
    TrainedSystem,
    VectorCache,
    answers_by_row,
    no_progress,
)
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.models.cross_validation import confidence
from sentikappa.pipelines.models.plans import ModelPlan, build
from sentikappa.pipelines.models.training import SavedModel
from sentikappa.systems.definition import SystemContext

EMPTY = "the text is empty"
ALL_STRIPPED = "the text holds only what the model leaves out"
NO_OPINION = "it finds no opinion, and no label is neutral"
UNSURE = "its confidence is below the minimum"

_VISIBLE = re.compile(r"[^\s\0\u200b-\u200f\u2060\ufeff]")
_ROWS_A_PART, _CHARACTERS_A_PART = 5_000, 1_000_000

T = TypeVar("T")


class Labelled(NamedTuple):
    """A model's answers, by row."""

    labels: Labels
    probabilities: Floats
    """NaN in the rows that have none, as all of a pretrained system's are."""
    reasons: dict[int, str]
    """Why the model gave a row no label of its own."""
    scores: Floats
    """From −1 to 1, where a pretrained system gives one. Otherwise NaN."""


class Predictor:
    def __init__(
        self,
        saved: SavedModel,
        context: SystemContext,
        max_calls: int | None = None,
        vectors: VectorCache | None = None,
    ) -> None:
        """New texts never end, so their vectors are not kept, unless `vectors` is there for it."""
        self.saved, self.plan, self.settings = saved, saved.info, context.settings
        self._built = build(self.plan, replace(context, vectors=vectors), max_calls)
        system = self._built.runner
        self.calibration = saved.part(Calibration)
        self.system = system
        self._fitted = system.load(saved.arrays) if isinstance(system, TrainedSystem) else None

    def charge(self, parts: Iterable[Texts], billed: set[str]) -> Charge:
        """What all these inputs would cost together. Refuses past the cap.

        Later calls never pass that, so this is not for a predictor that goes on serving.
        """
        return self._built.charge(questions_in(parts), billed)

    def predict(
        self,
        texts: Sequence[str],
        targets: Sequence[tuple[str, ...]],
        min_confidence: float | None = None,
        advance: Advance = no_progress,
    ) -> Labelled:
        """Labels the texts. `advance` is called often, and may raise to stop the work.

        Blank texts are not asked about: a label for one would pass for an opinion.
        """
        inputs, scale = self.plan.inputs(texts, targets), self.plan.label_scale
        labels = np.full(len(texts), UNANSWERED, np.int8)
        probabilities = np.full((len(texts), len(scale)), np.nan)
        found = Labelled(labels, probabilities, {}, np.full(len(texts), np.nan))
        asked = []
        for row, text in enumerate(inputs.texts):
            if is_blank(text):
                found.reasons[row] = EMPTY if is_blank(texts[row]) else ALL_STRIPPED
            else:
                asked.append(row)
        # A paid system gets them all at once, so that its cap holds for them all.
        parts = (
            [asked] if self.plan.is_remote else split_into_parts(asked, lambda row: len(texts[row]))
        )
        for rows in map(np.array, filter(None, parts)):
            part = inputs if len(rows) == len(inputs) else inputs.take(rows)
            advance(0)
            if self._fitted is None:
                self._ask(part, rows, found, advance)
            else:
                self._apply(part, rows, found, advance)
        if self.plan.unanswered == "neutral":
            gaps = [row for row in asked if found.reasons.get(row, NO_OPINION) != NO_OPINION]
            labels[gaps] = scale.neutral
        if min_confidence:
            sure = confidence(labels, found.probabilities) >= min_confidence
            for row in np.flatnonzero(~sure & (labels != UNANSWERED)).tolist():
                labels[row] = UNANSWERED
                found.reasons.setdefault(row, UNSURE)
        return found

    def _apply(self, inputs: Texts, rows: Rows, found: Labelled, advance: Advance) -> None:
        assert self._fitted is not None
        labels, probabilities = self._fitted.predict(inputs, advance)
        if self.calibration is not None:
            probabilities = self.calibration.apply(probabilities)
        found.labels[rows], found.probabilities[rows] = labels, probabilities
        if gaps := rows[labels == UNANSWERED].tolist():
            found.probabilities[gaps] = np.nan
            found.reasons.update(dict.fromkeys(gaps, NO_ANSWER))

    def _ask(self, inputs: Texts, rows: Rows, found: Labelled, advance: Advance) -> None:
        assert isinstance(self.system, PretrainedSystem)
        answers = answers_by_row(self.system, inputs, advance)
        mapped = answers_to_labels(answers, self.plan.label_scale)
        found.scores[rows] = mapped.scores
        found.labels[rows] = np.where(mapped.no_opinion, UNANSWERED, mapped.labels)
        found.reasons.update({int(rows[place]): why for place, why in mapped.reasons.items()})
        found.reasons.update(dict.fromkeys(rows[mapped.no_opinion].tolist(), NO_OPINION))


def questions_in(parts: Iterable[Texts]) -> list[Question]:
    """What a model's system is asked about these inputs, each question once."""
    asked = (x for part in parts for x in part.questions() if not is_blank(x.text))
    return list(dict.fromkeys(asked))


def is_blank(text: str) -> bool:
    return _VISIBLE.search(text) is None


def split_into_parts(rows: Iterable[T], characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Few enough at a time that working on them takes little memory."""
    part: list[T] = []
    size = 0
    for row in rows:
        part.append(row)
        size += characters(row)
        if len(part) == _ROWS_A_PART or size >= _CHARACTERS_A_PART:
            yield part
            part, size = [], 0
    if part:
        yield part


def check_min_confidence(plan: ModelPlan, min_confidence: float | None) -> None:
    if min_confidence and plan.kind != "trained":
        raise InvalidInput(
            f"{plan.name} is pretrained, and gives no probabilities to hold to a minimum.",
            "Leave $min_confidence out, or train a model.",
            code="no_probabilities",
            field="min_confidence",
        )


def refuse_targets(plan: ModelPlan, field: str) -> None:
    """Ignoring them would pass off an opinion of one thing as an opinion of another."""
    if not plan.takes_targets:
        about = f"is always about '{plan.target[0]}'" if plan.target else "reads each text whole"
        raise InvalidInput(
            f"This model {about}: its dataset's rows had no targets of their own.",
            f"Leave ${field} out.",
            code="takes_no_targets",
            field=field,
        )


def target_missing(which: str, field: str) -> InvalidInput:
    return InvalidInput(
        f"{which} has no target, and each row that this model knows had its own.",
        f"Give them in ${field}, or give one $target for the texts that have none. "
        "To label each name that a text mentions, give $each_target.",
        code="target_missing",
        field=field,
    )
