"""A stored model as one of the systems of an experiment, on another dataset's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from sentikappa.billing.charges import Charge
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.polarity import polarities
from sentikappa.core.rescaling import matching_places
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Advance, Answer, count_cut
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.pipelines.models.predictor import Predictor, split_into_parts
from sentikappa.pipelines.models.referenced import ReferencedModel
from sentikappa.systems.choosing import ChosenSystem
from sentikappa.systems.definition import SystemContext

_SEEN = Answer(None, reason="a copy of one of the model's training rows")


def as_compared_system(
    model: ReferencedModel, chosen: ChosenSystem, context: SystemContext
) -> ComparedSystem:
    """It counts as pretrained, since it learns nothing from the rows that it is judged on.

    It leaves copies of its training rows unanswered, since it may know their labels by heart.
    """
    predictor = model.predictor(context)
    plan = predictor.plan
    runner = _ModelSystem(model, predictor, _answers_on(context.scale, plan.label_scale))
    return ComparedSystem(
        chosen.name,
        chosen.system,
        "pretrained",
        runner,
        lexicon=plan.involved[0].definition.lexicon,
        model=plan.model,
        involved=plan.involved,
        charge=runner.charge,
        may_know_rows=not model.knows_its_texts,
    )


@dataclass(frozen=True)
class _ModelSystem:
    model: ReferencedModel
    predictor: Predictor
    by_label: list[Answer]

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        answers, unseen = [_SEEN] * len(questions), self._unseen(questions)
        advance(len(questions) - len(unseen))
        for places in split_into_parts(unseen, lambda place: len(questions[place].text)):
            part = [questions[place] for place in places]
            found = self.predictor.predict(*_columns(part))
            for row, label in enumerate(found.labels.tolist()):
                if label == UNANSWERED:
                    answers[places[row]] = Answer(None, reason=found.reasons[row])
                else:
                    answers[places[row]] = self.by_label[label]
            advance(len(places))
        return answers

    def charge(self, questions: Sequence[Question], billed: set[str]) -> Charge:
        asked = [questions[place] for place in self._unseen(questions)]
        return self.predictor.charge([self.predictor.plan.inputs(*_columns(asked))], billed)

    def count_cut(self, inputs: Texts) -> int:
        read = self.predictor.plan.inputs(*_columns(inputs.questions()))
        return count_cut(self.predictor.system, read)

    def _unseen(self, questions: Sequence[Question]) -> list[int]:
        unseen = self.model.is_unseen([question.text for question in questions])
        return [place for place, is_unseen in enumerate(unseen.tolist()) if is_unseen]


def _columns(questions: Sequence[Question]) -> tuple[list[str], list[tuple[str, ...]]]:
    return [x.text for x in questions], [x.aliases for x in questions]


def _answers_on(scale: Scale, own: Scale) -> list[Answer]:
    """For each of the model's labels, the answer that it stands for on the dataset's scale."""
    places, both_ordered = matching_places(own, scale), scale.ordered and own.ordered
    if places is None and not both_ordered:
        raise InvalidInput(
            f"The model answers with {', '.join(own.labels)}, and the dataset's labels are "
            f"{', '.join(scale.labels)}. Labels with no order must match by name.",
            "Leave it out of $systems.",
            code="labels_differ",
            field="systems",
        )
    sides = polarities(own) if both_ordered else [0] * len(own)
    if places is None:
        return [Answer(side) for side in sides]
    return [Answer(side, label=place) for side, place in zip(sides, places.tolist(), strict=True)]
