"""One system, ready for new texts, which it reads and answers as it does in a run."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.core.arrays import UNANSWERED, Floats, Labels
from app.core.corpus import Texts
from app.core.elements import strip_elements
from app.core.mapping import to_labels
from app.core.protocol import Protocol
from app.core.scale import Scale
from app.core.systems import Arrays, Model, PretrainedSystem, TrainedSystem, answers_by_row
from app.evaluation.run import Setup
from app.evaluation.threads import one_blas_thread
from app.evaluation.trial import NO_ANSWER


class Predicted(NamedTuple):
    labels: Labels
    probabilities: Floats | None
    """None for a pretrained system."""
    reasons: dict[int, str]
    """By row, where the system gave no answer."""


def fit_all_rows(setup: Setup, system: TrainedSystem) -> Arrays:
    corpus = setup.corpus
    prepared = system.prepare(setup.trial.inputs)
    with one_blas_thread():
        rows, seed = np.arange(len(corpus)), setup.protocol.seed
        return prepared.fit(rows, corpus.labels, len(corpus.scale), seed).export()


@dataclass(frozen=True, eq=False)
class TrainedAnswers:
    model: Model

    def __call__(self, inputs: Texts, scale: Scale) -> Predicted:
        labels, probabilities = self.model.predict(inputs)
        gaps = (labels == UNANSWERED).nonzero()[0].tolist()
        return Predicted(labels, probabilities, dict.fromkeys(gaps, NO_ANSWER))


@dataclass(frozen=True, eq=False)
class PretrainedAnswers:
    system: PretrainedSystem

    def __call__(self, inputs: Texts, scale: Scale) -> Predicted:
        answers = answers_by_row(self.system, inputs)
        polarities = np.array([answer.polarity for answer in answers], np.float64)
        scores = np.array([answer.score for answer in answers], np.float64)
        reasons = {
            row: answer.reason or NO_ANSWER
            for row, answer in enumerate(answers)
            if answer.polarity is None
        }
        return Predicted(to_labels(polarities, scores, scale)[0], None, reasons)


@dataclass(frozen=True, eq=False)
class Predictor:
    answers: TrainedAnswers | PretrainedAnswers
    scale: Scale
    protocol: Protocol

    def as_read(self, inputs: Texts) -> Texts:
        return strip_elements(inputs, self.protocol.strip)

    def predict(self, inputs: Texts) -> Predicted:
        predicted = self.answers(self.as_read(inputs), self.scale)
        if self.protocol.unanswered == "neutral":
            predicted.labels[list(predicted.reasons)] = self.scale.neutral
        return predicted
