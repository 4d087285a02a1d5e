"""An entailment (NLI) model, asked which statement about the target the text implies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from sentikappa.core.arrays import Floats
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.labels import is_number
from sentikappa.core.polarity import sides_beside_labels
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Advance, Answer, VectorCache
from sentikappa.errors import InvalidInput
from sentikappa.systems.definition import Definition, Options, SystemContext, architecture_field
from sentikappa.systems.language_models import catalogue, classifier, entailment, fetching
from sentikappa.systems.language_models.catalogue import HubOptions, ModelSource
from sentikappa.systems.language_models.onnx_session import missing_runtime

_SETTING = "SENTIKAPPA_ZERO_SHOT_MODELS"
_PYTORCH_MODELS = (catalogue.NLI_MINILM, catalogue.BART)
_UNORDERED_HYPOTHESIS = "This text expresses {label}."
_LABEL_CHARACTERS = 60
_QUESTIONS_A_STEP = 64

_NEUTRAL_BELOW = -1.0
"""The log-odds, a probability of .27, that one of the two sentiments must reach."""
_SCORE_UNIT = 12.0
"""The score is tanh of the difference between their log-odds, in this unit."""


class ZeroShotArchitecture(Options):
    """How it reads a text, and asks about sentiment where the option `hypothesis` is not given."""

    hypotheses: tuple[entailment.Template, ...] = Field(
        entailment.SENTIMENTS, min_length=2, max_length=3
    )
    """From negative to positive. Three are weighed against each other, by `LikeliestPolarity`."""
    shared_pass: bool = True
    """Whether the text is read once for them all."""
    follows_mention: bool = True
    """Whether the entailment model's window moves to a mention that it would otherwise miss."""

    @property
    def has_neutral(self) -> bool:
        return len(self.hypotheses) == 3


class ZeroShotOptions(HubOptions):
    hypothesis: str | None = Field(
        None,
        max_length=200,
        pattern=r"\{label\}",
        description="A statement to test for each label, such as `The customer feels {label} "
        "about {target}.` By default it asks about sentiment, or on labels with no order what "
        "the text expresses.",
    )
    architecture: SkipJsonSchema[ZeroShotArchitecture] = architecture_field(ZeroShotArchitecture())


@dataclass(frozen=True)
class ZeroShot:
    source: ModelSource
    scale: Scale
    hypothesis: str | None
    """None asks whether the sentiment is negative, and whether it is positive."""
    architecture: ZeroShotArchitecture
    cache: VectorCache | None

    @property
    def templates(self) -> tuple[str, ...]:
        if self.hypothesis is None:
            return self.architecture.hypotheses
        words = (label[:_LABEL_CHARACTERS].replace("_", " ") for label in self.scale.labels)
        return tuple(self.hypothesis.replace("{label}", word) for word in words)

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        if self.hypothesis == _UNORDERED_HYPOTHESIS and all(map(is_number, self.scale.labels)):
            advance(len(questions))
            return [Answer(None, reason="the labels are numbers with no order")] * len(questions)
        asked = [question for question in questions if question.text.strip()]
        advance(len(questions) - len(asked))
        found = iter(self._decide(self._log_odds(asked, advance)))
        return [next(found) if x.text.strip() else classifier.EMPTY for x in questions]

    def count_cut(self, inputs: Texts) -> int:
        if not entailment.runs_natively(self.source):
            return classifier.count_cut(inputs)
        return entailment.open_entailment_encoder(self.source).count_cut(inputs, self.templates)

    def _log_odds(self, questions: list[Question], advance: Advance) -> Floats:
        templates = self.templates
        if entailment.runs_natively(self.source):
            encoder = entailment.open_entailment_encoder(self.source)
            if self.architecture.follows_mention:
                questions = encoder.with_mentions_in_view(questions, templates)
            # With a hypothesis for each label, a shared pass lost up to .07 of κ.
            shared = self.architecture.shared_pass and self.hypothesis is None
            return encoder.log_odds(questions, templates, self.cache, advance, shared_pass=shared)
        odds = np.empty((len(questions), len(templates)))
        for start in range(0, len(questions), _QUESTIONS_A_STEP):
            step = questions[start : start + _QUESTIONS_A_STEP]
            rows = [entailment.statements(question, templates) for question in step]
            entailed = _ask_pytorch(self.source, rows, advance).clip(1e-9, 1 - 1e-9)
            odds[start : start + len(step)] = np.log(entailed / (1 - entailed))
            advance(len(step))
        return odds

    def _decide(self, odds: Floats) -> list[Answer]:
        count = len(self.scale)
        if self.hypothesis is not None:
            labels = odds.argmax(axis=1)
            if not self.scale.ordered:
                return [Answer(0, label=label) for label in labels.tolist()]
            shares = np.exp(odds - np.logaddexp.reduce(odds, axis=1, keepdims=True))
            scores = (shares * np.linspace(-1, 1, count)).sum(axis=1)
        else:
            scores = np.tanh((odds[:, 1] - odds[:, 0]) / _SCORE_UNIT)
            labels = np.floor(count * (scores + 1) / 2).clip(0, count - 1).astype(int)
            if count == 3:
                labels = np.where(odds.max(axis=1) < _NEUTRAL_BELOW, 1, 2 * odds.argmax(axis=1))
        sides = sides_beside_labels(self.scale)
        return [
            Answer(sides[label], round(score, 4), label=label)
            for label, score in zip(labels.tolist(), scores.tolist(), strict=True)
        ]


@dataclass(frozen=True)
class LikeliestPolarity:
    """Takes the likeliest of a negative, a neutral and a positive hypothesis, on PyTorch."""

    source: ModelSource
    templates: tuple[str, ...]

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        def shares(step: list[Question]) -> Floats:
            entailed = _ask_pytorch(self.source, list(map(self._statements, step)), advance)
            entailed /= entailed.sum(axis=1, keepdims=True)
            return entailed

        return classifier.answer_by_length(questions, shares, np.array([-1.0, 0, 1]), advance)

    def count_cut(self, inputs: Texts) -> int:
        return classifier.count_cut(inputs)

    def _statements(self, question: Question) -> tuple[str, ...]:
        """Links stay in the text."""
        premise, about = entailment.premise_and_subject(question)
        return premise, *(template.replace("{about}", about) for template in self.templates)


def _ask_pytorch(source: ModelSource, rows: list[tuple[str, ...]], advance: Advance) -> Floats:
    """For each premise, the probability that it entails each of the hypotheses after it."""
    _require_pytorch(source)
    model = classifier.load_classifier(source)
    column = entailment.entailment_column(model.labels, source)
    pairs = [(premise, one) for premise, *hypotheses in rows for one in hypotheses]
    premises, hypotheses = zip(*pairs, strict=True)
    return model.probabilities(premises, hypotheses, advance)[:, column].reshape(len(rows), -1)


def _require_pytorch(source: ModelSource) -> None:
    if missing := classifier.missing_extra():
        raise InvalidInput(
            f"zero_shot needs PyTorch to run {source.public_name} in this way. {missing}",
            code="system_unavailable",
            field="systems",
        )


def _source(options: ZeroShotOptions, context: SystemContext) -> ModelSource:
    """By default that of `hybrid`, so that the two share their work."""
    entries = context.settings.zero_shot_models
    allowed = [
        ModelSource(x, _SETTING) for x in entries or (catalogue.BASE_DEBERTA, *_PYTORCH_MODELS)
    ]
    if entries is None:
        shared = catalogue.entailment_source(context.settings, context.language)
        allowed.insert(len(allowed) if options.architecture.has_neutral else 0, shared)
    return catalogue.choose_model(options.model, allowed, context.language, _SETTING)


def _build(options: ZeroShotOptions, context: SystemContext) -> ZeroShot | LikeliestPolarity:
    source = _source(options, context)
    architecture = options.architecture
    if architecture.has_neutral or source.name in _PYTORCH_MODELS:
        _require_pytorch(source)
    hypothesis = options.hypothesis or (None if context.scale.ordered else _UNORDERED_HYPOTHESIS)
    if architecture.has_neutral and hypothesis is None:
        return LikeliestPolarity(source, architecture.hypotheses)
    return ZeroShot(source, context.scale, hypothesis, architecture, context.vectors)


def _method(options: ZeroShotOptions, context: SystemContext) -> str:
    system = _build(options, context)
    asked = '", "'.join(entailment.statements(Question("", ("TARGET",)), system.templates)[1:])
    if isinstance(system, LikeliestPolarity) or system.hypothesis is not None:
        rule = "The likeliest was taken."
    elif len(context.scale) == 3:
        rule = "The likelier was taken, or neutral where neither had a probability of .27."
    else:
        rule = (
            f"The difference d between their log-odds gave the score tanh(d/{_SCORE_UNIT:g}), "
            "whose range was cut into an equal band for each label."
        )
    return (
        f'{_source(options, context).citation} was asked whether each text entails "{asked}" '
        f'Without a target, "toward TARGET" was "of this text". {rule}'
    )


ZERO_SHOT = Definition(
    name="zero_shot",
    kind="pretrained",
    title="zero-shot",
    description="An entailment model asked about the target, run on this machine and fetched on "
    "first use.",
    summary="A language model that is asked about each text. Needs no labels.",
    options=ZeroShotOptions,
    build=_build,
    unavailable_reason=missing_runtime,
    model=lambda options, context: _source(options, context).public_name,
    method=_method,
    download_bytes=lambda options, context: fetching.download_bytes(
        _source(options, context), fetching.SAFETENSORS
    ),
    fetch=lambda options, context, progress: fetching.model_folder(
        _source(options, context), fetching.SAFETENSORS, progress
    ),
    seconds_per_1000_words=0.7,
)
