"""A stored model as one of the systems of an experiment, on another dataset's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from sentikappa.billing.charges import Charge
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.polarity import collapse
from sentikappa.core.scale import POLARITY_WORDS, Scale
from sentikappa.core.systems import Advance, Answer, count_cut
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.pipelines.models.predictor import Predictor, in_parts


def as_compared_system(
    predictor: Predictor, name: str, system: str, scale: Scale
) -> ComparedSystem:
    """It counts as pretrained, since it learns nothing from the rows that it is judged on."""
    plan, kind = predictor.plan, _MeteredModelSystem if predictor.meter else _ModelSystem
    runner = kind(predictor, _answers_on(scale, plan.label_scale))
    lexicon = plan.involved[0].definition.lexicon
    return ComparedSystem(name, system, "pretrained", runner, lexicon=lexicon, model=plan.model)


@dataclass(frozen=True)
class _ModelSystem:
    predictor: Predictor
    by_label: list[Answer]

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        answers: list[Answer] = []
        for part in in_parts(questions, lambda question: len(question.text)):
            labels, _, reasons = self.predictor.predict(*_columns(part))
            answers += (
                Answer(None, reason=reasons[row]) if label == UNANSWERED else self.by_label[label]
                for row, label in enumerate(labels.tolist())
            )
            advance(len(part))
        return answers

    def count_cut(self, inputs: Texts) -> int:
        read = self.predictor.inputs(*_columns(inputs.questions()))
        return count_cut(self.predictor.system, read)


class _MeteredModelSystem(_ModelSystem):
    def check(self, questions: Sequence[Question], billed: set[str] | None = None) -> Charge:
        charge = self.predictor.charge([self.predictor.inputs(*_columns(questions))], billed)
        assert charge is not None
        return charge


def _columns(questions: Sequence[Question]) -> tuple[list[str], list[tuple[str, ...]]]:
    return [x.text for x in questions], [x.aliases for x in questions]


def _answers_on(scale: Scale, own: Scale) -> list[Answer]:
    """For each of the model's labels: the same by name, else by position, else its polarity."""
    sides, both_ordered = [0] * len(own), scale.ordered and own.ordered
    if both_ordered:
        polarities, landing = collapse(own)
        sides = [POLARITY_WORDS.index(polarities.labels[place]) - 1 for place in landing]
    places: Sequence[int | None]
    if set(own.labels) <= set(scale.labels) and (len(own) == len(scale) or not both_ordered):
        places = [scale.labels.index(label) for label in own.labels]
    elif both_ordered:
        places = range(len(own)) if len(own) == len(scale) else [None] * len(own)
    else:
        raise InvalidInput(
            f"The model answers with {', '.join(own.labels)}, and the dataset's labels are "
            f"{', '.join(scale.labels)}. Labels with no order must match by name.",
            "Leave it out of $systems.",
            code="labels_differ",
            field="systems",
        )
    return [Answer(side, label=place) for side, place in zip(sides, places, strict=True)]
