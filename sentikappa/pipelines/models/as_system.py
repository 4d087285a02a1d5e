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
_NO_TARGET = Answer(None, reason="the row has no target, and the model needs one")


def as_compared_system(
    model: ReferencedModel, chosen: ChosenSystem, context: SystemContext, sample: Texts
) -> ComparedSystem:
    """It counts as pretrained, since it learns nothing from the rows that it is judged on.

    It leaves copies of its training rows unanswered, since it may know their labels by heart.
    `sample` has some of the rows that it will be judged on.
    """
    predictor = model.predictor(context)
    plan = predictor.plan
    if plan.needs_targets and sample.row_targets is None and not sample.target:
        raise InvalidInput(
            f"These rows have no targets, and each row that {chosen.name} knows had its own.",
            "Read the file with its $target_column, or with one $target for all rows.",
            code="rows_lack_targets",
            field="systems",
        )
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
        answers = [_NO_TARGET if self._lacks_target(x) else _SEEN for x in questions]
        asked = self._to_ask(questions)
        advance(len(questions) - len(asked))
        for places in split_into_parts(asked, lambda place: len(questions[place].text)):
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
        asked = [questions[place] for place in self._to_ask(questions)]
        return self.predictor.charge([self.predictor.plan.inputs(*_columns(asked))], billed)

    def count_cut(self, inputs: Texts) -> int:
        read = self.predictor.plan.inputs(*_columns(inputs.questions()))
        return count_cut(self.predictor.system, read)

    def _to_ask(self, questions: Sequence[Question]) -> list[int]:
        unseen = self.model.is_unseen([question.text for question in questions]).tolist()
        return [at for at, x in enumerate(questions) if unseen[at] and not self._lacks_target(x)]

    def _lacks_target(self, question: Question) -> bool:
        return self.predictor.plan.needs_targets and not question.aliases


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
