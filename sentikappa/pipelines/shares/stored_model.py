"""A model that was trained earlier, as the source of the rows' probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sentikappa.billing.charges import Charge
from sentikappa.core.arrays import Floats, Mask
from sentikappa.core.corpus import Corpus, Question, Texts
from sentikappa.core.polarity import polarities
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Advance
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.pipelines.models.predictor import Predictor
from sentikappa.pipelines.models.referenced import ReferencedModel
from sentikappa.systems.choosing import ChosenSystem
from sentikappa.systems.definition import SystemContext


@dataclass(frozen=True, eq=False)
class StoredModel:
    chosen: ChosenSystem
    model: ReferencedModel
    context: SystemContext
    """The job's. Its `scale` is that of the shares."""

    @cached_property
    def built_system(self) -> ComparedSystem:
        """Raises `InvalidInput` if the model cannot serve for these shares."""
        plan, _ = self._predictor.plan, self._to_scale
        return ComparedSystem(
            self.chosen.name,
            self.chosen.system,
            "trained",
            self._predictor.system,
            model=plan.model,
            involved=plan.involved,
            charge=self._charge,
        )

    def learnt_rows(self, rows: Corpus) -> Mask:
        """The rows that it learnt from, and their copies."""
        seen = ~self.model.is_unseen(rows.inputs.texts)
        return np.isin(rows.groups, rows.groups[seen])

    def probabilities(self, inputs: Texts, advance: Advance) -> Floats:
        """On the scale of the shares. A row that it cannot read gets all labels alike."""
        questions, places = inputs.distinct_questions()
        found = self._predictor.predict(*_columns(questions), advance=advance).probabilities
        advance(len(inputs) - len(questions))
        return np.nan_to_num(found @ self._to_scale, nan=1 / len(self.context.scale))[places]

    @cached_property
    def _predictor(self) -> Predictor:
        info = self.model.saved.info
        if info.kind != "trained":
            raise InvalidInput(
                f"That model serves {info.name}, which is pretrained and gives no probabilities.",
                "Give $system a trained model.",
                code="not_a_trained_system",
                field="system",
            )
        if not self.model.knows_its_texts:
            raise InvalidInput(
                "That model file is too old to say which texts it learnt from, and those would "
                "hide its errors.",
                "Train the model again, or give $system a system to train now.",
                code="training_texts_unknown",
                field="system",
            )
        return self.model.predictor(self.context)

    @cached_property
    def _to_scale(self) -> Floats:
        """For each of the model's labels, how its probability is shared out over the scale's.

        A rough match will do, since the sample corrects it.
        """
        own, scale = self._predictor.plan.label_scale, self.context.scale
        if set(own.labels) <= set(scale.labels) and not (own.ordered and scale.ordered):
            return np.equal.outer(own.labels, scale.labels).astype(np.float64)
        if not (own.ordered and scale.ordered):
            raise _labels_differ(own, scale)
        if len(own) == len(scale):
            return np.eye(len(own))
        distances = abs(np.subtract.outer(polarities(own), polarities(scale)))
        nearest = distances == distances.min(1, keepdims=True)
        return np.asarray(nearest / nearest.sum(1, keepdims=True))

    def _charge(self, questions: Sequence[Question], billed: set[str]) -> Charge:
        return self._predictor.charge([self._predictor.plan.inputs(*_columns(questions))], billed)


def _columns(questions: Sequence[Question]) -> tuple[list[str], list[tuple[str, ...]]]:
    return [x.text for x in questions], [x.aliases for x in questions]


def _labels_differ(own: Scale, scale: Scale) -> InvalidInput:
    return InvalidInput(
        f"The model answers with {', '.join(own.labels)}, and the dataset's labels are "
        f"{', '.join(scale.labels)}. Labels with no order must match by name.",
        "Choose another $system.",
        code="labels_differ",
        field="system",
    )
