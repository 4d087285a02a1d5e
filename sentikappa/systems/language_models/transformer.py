"""A Hugging Face model that was fine-tuned to classify sentiment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import Floats
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import Advance, Answer
from sentikappa.errors import InvalidInput
from sentikappa.systems.definition import Definition, SystemContext
from sentikappa.systems.language_models import classifier, fetching
from sentikappa.systems.language_models.catalogue import HubOptions, ModelSource, choose_model

_SETTING = "SENTIKAPPA_TRANSFORMER_MODELS"
_WORDS = {
    "very negative": -2,
    **dict.fromkeys(["negative", "neg", "negativo"], -1),
    **dict.fromkeys(["neutral", "neu", "neutro"], 0),
    **dict.fromkeys(["positive", "pos", "positivo"], 1),
    "very positive": 2,
}
_STARS = re.compile(r"(\d+) stars?")


class TransformerOptions(HubOptions):
    labels: tuple[str, ...] | None = Field(
        None,
        min_length=2,
        description="All the model's own labels, from the most negative to the most positive. "
        "Needed where their names do not say, as with LABEL_0.",
    )


@dataclass(frozen=True)
class Transformer:
    source: ModelSource
    order: tuple[str, ...] | None

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        model = classifier.load_classifier(self.source)

        def shares(step: list[Question]) -> Floats:
            return model.probabilities([question.text for question in step], None, advance)

        positions = label_positions(model.labels, self.order)
        return classifier.answer_by_length(questions, shares, positions, advance)

    def count_cut(self, inputs: Texts) -> int:
        return classifier.count_cut(inputs)


def label_positions(labels: Sequence[str], order: Sequence[str] | None) -> Floats:
    """Where each of a model's labels lies in [−1, 1], by its name and never by its number."""
    names = [label.lower().replace("_", " ").strip() for label in labels]
    stars = [int(match[1]) for name in names if (match := _STARS.fullmatch(name))]
    listed = ", ".join(labels)
    if order is not None:
        if sorted(order) != sorted(labels):
            raise InvalidInput(
                f"The order given does not hold each of the model's labels once: {listed}.",
                "List exactly those in the option $labels.",
                code="model_labels_unclear",
                field="labels",
            )
        values = np.array([order.index(label) for label in labels]) - (len(labels) - 1) / 2
    elif len(stars) == len(names):
        values = np.array(stars) - (min(stars) + max(stars)) / 2
    else:
        values = np.array([_WORDS.get(name, np.nan) for name in names], dtype=float)
    if not values.min() < 0 < values.max():
        raise InvalidInput(
            f"The model's labels ({listed}) do not say which is negative and which positive.",
            "List them in the option $labels, from the most negative to the most positive.",
            code="model_labels_unclear",
            field="labels",
        )
    positions: Floats = values / np.abs(values).max()
    return positions


def _source(options: TransformerOptions, context: SystemContext) -> ModelSource:
    allowed = [ModelSource(entry, _SETTING) for entry in context.settings.transformer_models]
    return choose_model(options.model, allowed, context.language, _SETTING)


TRANSFORMER = Definition(
    name="transformer",
    kind="pretrained",
    reads_target=False,
    description="A Hugging Face sentiment classifier, run on this machine and fetched on first "
    "use. Ignores the target.",
    summary="A neural network that already knows sentiment. Slow on large files.",
    options=TransformerOptions,
    build=lambda options, context: Transformer(_source(options, context), options.labels),
    model=lambda options, context: _source(options, context).public_name,
    method=lambda options, context: f"The model was {_source(options, context).citation}.",
    unavailable_reason=classifier.missing_extra,
    needs_order=True,
    download_bytes=lambda options, context: fetching.download_bytes(
        _source(options, context), fetching.SAFETENSORS
    ),
    fetch=lambda options, context, progress: fetching.model_folder(
        _source(options, context), fetching.SAFETENSORS, progress
    ),
    seconds_per_1000_words=8,
)
