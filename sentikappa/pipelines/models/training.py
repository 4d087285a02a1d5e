"""Carries out a model's plan on a corpus, giving all that there is to store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from pydantic import Field

from sentikappa.billing.charges import Charge
from sentikappa.core.calibration import Calibration
from sentikappa.core.copies import Sketches, sketch_texts
from sentikappa.core.corpus import Corpus, Question
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document
from sentikappa.core.systems import Arrays, TrainedSystem
from sentikappa.errors import Conflict, InvalidInput, redirecting
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.evaluation.run import PreparedRun, prepare_run
from sentikappa.evaluation.threads import one_blas_thread
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.timing import Workload
from sentikappa.pipelines.jobs.trade_offs import TradeOff, for_a_model
from sentikappa.pipelines.models.cross_validation import FOLDS, hold_out
from sentikappa.pipelines.models.drift import WordProfile, word_profile
from sentikappa.pipelines.models.expected_scores import ExpectedScores
from sentikappa.pipelines.models.plans import ModelPlan, build, check_available, system_context
from sentikappa.pipelines.sources.datasets import DatasetSource, sample_of
from sentikappa.pipelines.sources.unlabelled import UnlabelledRows, lacking_unlabelled
from sentikappa.systems.definition import SystemContext

FORMAT_VERSION = 1
"""Raise it, and migrate the stored models, when arrays, tokens or hashes change their meaning."""

_WORDS_A_LABEL = 20
_PREFIXES = {Calibration: "calibration_", WordProfile: "word_profile_", Sketches: "training_"}

PartT = TypeVar("PartT", Calibration, WordProfile, Sketches)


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
    notes: list[str] = Field([], description="What it lacked when it was trained.")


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


@dataclass(frozen=True, eq=False)
class PreparedTraining(PreparedJob):
    """A model's plan, with the dataset that it is to learn from."""

    plan: ModelPlan
    dataset: DatasetSource
    given_context: SystemContext

    @cached_property
    def context(self) -> SystemContext:
        unlabelled = UnlabelledRows(self.dataset, self.plan.protocol, lambda: self.corpus)
        context = system_context(self.plan, self.given_context)
        return replace(context, draw_unlabelled=unlabelled.draw)

    @cached_property
    def systems(self) -> list[ComparedSystem]:
        return [build(self.plan, self.context)]

    @cached_property
    def corpus(self) -> Corpus:
        return self.dataset.corpus(self.dataset.labelled_rows)

    def questions(self, system: ComparedSystem) -> Sequence[Question]:
        if self.plan.kind != "trained":
            return []
        return _learning_run(self.plan, self.corpus, system).system_runner.inputs.questions()

    def workload(self) -> Workload:
        if self.plan.kind != "trained":
            return Workload(0, [])
        sample, about = sample_of(self.dataset).inputs.texts, self.dataset.description
        return Workload(about.row_count, sample, FOLDS + 1, unlabelled_count=about.unlabelled_count)

    def trade_offs(self, workload: Workload) -> list[TradeOff]:
        return for_a_model(self.involved, workload, self.context.settings)

    @redirecting("systems", to="system")
    def check(self) -> dict[str, Charge]:
        charges = super().check()
        check_available(self.plan, self.context)
        return charges


def _learning_run(plan: ModelPlan, corpus: Corpus, system: ComparedSystem) -> PreparedRun:
    """The rows as the system learns from them. Refuses those from which nothing can be learnt."""
    prepared = prepare_run(corpus, plan.protocol, [system])
    is_regrouped = plan.scale == "polarity" and prepared.corpus.scale != plan.label_scale
    if plan.kind == "trained" and is_regrouped:
        raise Conflict(
            "This model was planned when these labels were grouped by polarity in another way.",
            "Make it from the dataset, or from a new experiment.",
            code="labels_regrouped",
        )
    if plan.kind == "trained" and len(np.unique(prepared.corpus.labels)) < 2:
        raise InvalidInput(
            "The rows have fewer than two different labels, so there is nothing to learn.",
            "Label more rows" + (", or keep the native $scale." if plan.scale != "native" else "."),
            code="nothing_to_learn",
            field="scale",
        )
    return prepared


def train(
    plan: ModelPlan, corpus: Corpus, context: SystemContext, progress: Progress
) -> SavedModel:
    """A trained system learns from all rows, and is calibrated. A pretrained one learns nothing.

    `PreparedTraining` says first what this would cost.
    """
    fetching, reading, checking, fitting = progress.parts(1, 5, 3, 1)
    built = build(plan, context)
    prepared = _learning_run(plan, corpus, built)
    system, corpus, inputs = built.runner, prepared.corpus, prepared.system_runner.inputs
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
    if context.draw_unlabelled:
        training.notes = lacking_unlabelled(plan.involved, context.draw_unlabelled)
    arrays |= _named(sketch_texts(corpus.inputs.texts))
    if any(found := system.load(arrays).telling_words(_WORDS_A_LABEL)):
        training.telling_words = {
            label: [TellingWord(word=word, weight=weight) for word, weight in words]
            for label, words in zip(plan.labels, found, strict=True)
        }
    return SavedModel(describe(plan, training), arrays)


def _named(part: Calibration | WordProfile | Sketches | None) -> dict[str, np.ndarray]:
    if part is None:
        return {}
    return {_PREFIXES[type(part)] + field: array for field, array in part._asdict().items()}
