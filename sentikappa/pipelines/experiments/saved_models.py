"""A model that was trained earlier, judged on a dataset that may share rows with its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from sentikappa.billing.charges import Charge, MeteredSystem
from sentikappa.core.copies import group_copies
from sentikappa.core.corpus import Question
from sentikappa.core.systems import Advance, Answer, PretrainedSystem
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.pipelines.experiments.sources import SavedModel

_KNOWN = Answer(None, reason="a copy of one of the model's training rows")


def without_training_copies(model: SavedModel) -> ComparedSystem:
    """It leaves those rows unanswered, since it may know their labels by heart."""
    metered = isinstance(model.compared.runner, MeteredSystem)
    return replace(model.compared, runner=(_MeteredUnseen if metered else _Unseen)(model))


@dataclass(frozen=True)
class _Unseen:
    model: SavedModel

    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        system, unseen = self.model.compared.runner, self._unseen(questions)
        assert isinstance(system, PretrainedSystem)
        advance(unseen.count(False))
        answers = iter(
            system.answer([*compress(questions, unseen)], advance) if any(unseen) else ()
        )
        return [next(answers) if asked else _KNOWN for asked in unseen]

    def _unseen(self, questions: Sequence[Question]) -> list[bool]:
        known = self.model.training_texts().texts
        groups = group_copies([*known, *(question.text for question in questions)])
        return list(np.isin(groups[len(known) :], groups[: len(known)], invert=True).tolist())


@dataclass(frozen=True)
class _MeteredUnseen(_Unseen):
    def check(self, questions: Sequence[Question], billed: set[str] | None = None) -> Charge:
        system = self.model.compared.runner
        assert isinstance(system, MeteredSystem)
        return system.check([*compress(questions, self._unseen(questions))], billed)
