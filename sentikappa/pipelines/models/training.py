"""Carries out a model's plan on a corpus, giving all that there is to store."""

from typing import NamedTuple, TypeVar

import numpy as np
from pydantic import Field

from sentikappa.billing.charges import Approve, Charge
from sentikappa.core.calibration import Calibration
from sentikappa.core.corpus import Corpus
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document
from sentikappa.core.systems import Arrays, TrainedSystem
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.evaluation.run import PreparedRun, prepare_run
from sentikappa.evaluation.threads import one_blas_thread
from sentikappa.pipelines.models.cross_validation import hold_out
from sentikappa.pipelines.models.drift import WordProfile, word_profile
from sentikappa.pipelines.models.expected_scores import ExpectedScores
from sentikappa.pipelines.models.plans import ModelPlan, build, system_context
from sentikappa.systems.definition import SystemContext

FORMAT_VERSION = 1
"""Raise it, and migrate the stored models, when arrays, tokens or hashes change their meaning."""

_WORDS_A_LABEL = 20
_PREFIXES = {Calibration: "calibration_", WordProfile: "word_profile_"}

PartT = TypeVar("PartT", Calibration, WordProfile)


class TellingWord(Document):
    word: str
    weight: float = Field(description="How hard it pulls toward the label, in the model's units.")


class Training(Document):
    format_version: int | None = Field(None, description="Of the stored model.")
    row_count: int | None = Field(None, description="How many rows it was trained on.")
    telling_words: dict[str, list[TellingWord]] | None = Field(
        None, description="By label, strongest first. Null for a system that learns no words."
    )
    cross_validation: ExpectedScores | None = Field(
        None,
        description="Its scores on the held-out rows that its probabilities were calibrated on. "
        "Null where they were not.",
    )


class ModelInfo(Training, ModelPlan):
    """All that a model says about itself."""


def describe(plan: ModelPlan, training: Training) -> ModelInfo:
    info = ModelInfo(**dict(plan), **dict(training))
    if info.expected and plan.unanswered == "exclude":
        info.expected = info.expected.unflattered()
    if info.cross_validation:
        info.cross_validation = info.cross_validation.unflattered()
    if info.expected and info.cross_validation:
        levels = info.cross_validation.by_confidence
        info.expected = info.expected.model_copy(update={"by_confidence": levels})
    return info


class SavedModel(NamedTuple):
    """A model as it is stored, in a database or in a file."""

    info: ModelInfo
    arrays: Arrays

    def part(self, kind: type[PartT]) -> PartT | None:
        """What is stored beside the system's own arrays. Older models have none of it."""
        names = [_PREFIXES[kind] + field for field in kind._fields]
        return kind(*map(self.arrays.__getitem__, names)) if names[0] in self.arrays else None


def prepare_training(
    plan: ModelPlan, corpus: Corpus, compared: ComparedSystem
) -> tuple[PreparedRun, dict[str, Charge]]:
    """Refuses, before any call is made, what cannot be learnt or would pass a cap."""
    prepared = prepare_run(corpus, plan.protocol, [compared])
    if plan.kind == "trained":
        if len(np.unique(prepared.corpus.labels)) < 2:
            raise InvalidInput(
                "The rows have fewer than two different labels, so there is nothing to learn.",
                "Label more rows"
                + (", or keep the native $scale." if plan.scale != "native" else "."),
                code="nothing_to_learn",
                field="scale",
            )
        if compared.is_remote:
            questions = prepared.system_runner.inputs.questions()
            return prepared, {plan.name: compared.charge(questions, set())}
    return prepared, {}


def train(
    plan: ModelPlan,
    corpus: Corpus,
    context: SystemContext,
    progress: Progress,
    approve: Approve = lambda charges: None,
) -> SavedModel:
    """A trained system learns from all rows, and is calibrated. A pretrained one learns nothing."""
    fetching, reading, checking, fitting = progress.parts(1, 5, 3, 1)
    compared = build(plan, context)
    prepared, charges = prepare_training(plan, corpus, compared)
    approve(charges)
    system, corpus, inputs = compared.runner, prepared.corpus, prepared.system_runner.inputs
    for definition, options in plan.involved:
        definition.fetch(options, system_context(plan, context), fetching)
    training, arrays = Training(format_version=FORMAT_VERSION), _named(word_profile(inputs.texts))
    if not isinstance(system, TrainedSystem):
        return SavedModel(describe(plan, training), arrays)
    features = system.prepare(inputs, reading.stage("reading the texts", len(inputs)))
    with one_blas_thread():
        if held_out := hold_out(features, corpus, plan.seed, checking):
            calibration = held_out.calibration()
            training.cross_validation = held_out.scores(calibration)
            arrays |= _named(calibration)
        fitting.stage(f"training {plan.name}")
        rows = np.arange(len(corpus))
        arrays |= features.fit(rows, corpus.labels, len(corpus.scale), plan.seed).export()
    training.row_count = len(corpus)
    if any(found := system.load(arrays).telling_words(_WORDS_A_LABEL)):
        training.telling_words = {
            label: [TellingWord(word=word, weight=weight) for word, weight in words]
            for label, words in zip(plan.labels, found, strict=True)
        }
    return SavedModel(describe(plan, training), arrays)


def _named(part: Calibration | WordProfile | None) -> dict[str, np.ndarray]:
    if part is None:
        return {}
    return {_PREFIXES[type(part)] + field: array for field, array in part._asdict().items()}
