"""An entailment (NLI) model, asked which sentiment toward the target the text implies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentikappa.core.arrays import Floats
from sentikappa.core.corpus import Question
from sentikappa.core.scale import POLARITY_WORDS
from sentikappa.core.systems import Advance, Answer
from sentikappa.errors import InvalidInput
from sentikappa.systems.definition import Definition, SystemContext
from sentikappa.systems.language_models.classifier import (
    CHARACTERS_READ,
    answer_by_length,
    load_classifier,
)
from sentikappa.systems.language_models.fetching import (
    HubOptions,
    choose_model,
    lacks_extra,
    public_name,
)
from sentikappa.systems.mentions import find_mentions

_SETTING = "SENTIKAPPA_ZERO_SHOT_MODELS"
_TARGET_CHARACTERS = 60
_POSITIONS = np.array([-1.0, 0.0, 1.0])


@dataclass(frozen=True)
class ZeroShot:
    model: str

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        classifier = load_classifier(self.model, _SETTING)
        entailment = self._entailment_column(classifier.labels)

        def shares(step: list[Question]) -> Floats:
            pairs = [pair for question in step for pair in premises_and_hypotheses(question)]
            premises, hypotheses = zip(*pairs, strict=True)
            found = classifier.probabilities(premises, hypotheses, advance)
            entailed = found[:, entailment].reshape(len(step), len(POLARITY_WORDS))
            entailed /= entailed.sum(axis=1, keepdims=True)
            return entailed

        return answer_by_length(questions, shares, _POSITIONS, advance)

    def _entailment_column(self, labels: Sequence[str]) -> int:
        for column, label in enumerate(labels):
            if label.lower().startswith("entail"):
                return column
        raise InvalidInput(
            f"The model {self.model} has no label `entailment`, only {', '.join(labels)}. "
            "Choose an NLI model as `model`.",
            field="model",
        )


def premises_and_hypotheses(question: Question) -> list[tuple[str, str]]:
    """One pair for each polarity. The target is named as the text names it, where it does."""
    text, mentions = find_mentions(question.text[:CHARACTERS_READ], question.aliases)
    names = mentions or question.aliases
    about = f"toward {names[0].removeprefix('@')[:_TARGET_CHARACTERS]}" if names else "of this text"
    return [(text, f"The sentiment {about} is {word}.") for word in POLARITY_WORDS]


def _build(options: HubOptions, context: SystemContext) -> ZeroShot:
    allowed = context.settings.zero_shot_models
    return ZeroShot(choose_model(options.model, allowed, context.language, _SETTING))


ZERO_SHOT = Definition(
    name="zero_shot",
    kind="pretrained",
    description="A Hugging Face entailment model asked about the target, run on this machine and "
    "fetched on first use.",
    options=HubOptions,
    build=_build,
    model=lambda options, context: public_name(_build(options, context).model),
    unavailable_reason=lacks_extra,
)
