"""One system, ready for new texts, which it reads and answers as it does in a run."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Labels
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Texts
from sentikappa.core.elements import strip_elements
from sentikappa.core.mapping import to_labels
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Arrays, Model, PretrainedSystem, TrainedSystem, answers_by_row
from sentikappa.evaluation.run import PreparedRun
from sentikappa.evaluation.system_runner import NO_ANSWER
from sentikappa.evaluation.threads import one_blas_thread


class Predicted(NamedTuple):
    labels: Labels
    probabilities: Floats | None
    """None for a pretrained system."""
    reasons: dict[int, str]
    """By row, where the system gave no answer."""


def fit_all_rows(prepared: PreparedRun, system: TrainedSystem) -> Arrays:
    corpus = prepared.corpus
    features = system.prepare(prepared.system_runner.inputs)
    with one_blas_thread():
        rows, seed = np.arange(len(corpus)), prepared.protocol.seed
        return features.fit(rows, corpus.labels, len(corpus.scale), seed).export()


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
    protocol: EvaluationConfig

    def as_read(self, inputs: Texts) -> Texts:
        return strip_elements(inputs, self.protocol.strip)

    def predict(self, inputs: Texts) -> Predicted:
        predicted = self.answers(self.as_read(inputs), self.scale)
        if self.protocol.unanswered == "neutral":
            predicted.labels[list(predicted.reasons)] = self.scale.neutral
        return predicted
