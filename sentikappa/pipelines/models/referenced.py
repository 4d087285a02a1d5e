"""The model that `model:ID` or `model:PATH` refers to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sentikappa.core.arrays import Mask
from sentikappa.core.copies import Sketches, group_copies
from sentikappa.pipelines.models.predictor import Predictor
from sentikappa.pipelines.models.training import SavedModel
from sentikappa.systems.definition import SystemContext


@dataclass(frozen=True)
class ReferencedModel:
    """A model that was made earlier, for a job whose rows may be among those that it learnt."""

    saved: SavedModel
    context: SystemContext
    """What it is loaded with."""
    training_texts: Callable[[], Sequence[str]] | None = None
    """Gives the texts that it learnt from. A file has only their sketches."""
    is_of_this_dataset: bool = False
    """Whether it is known to have learnt all the labels that the job's own dataset once had."""
    max_calls: int | None = None
    """A cap on its paid calls, in place of its own."""

    @property
    def knows_its_texts(self) -> bool:
        """False for a trained model in a file from before 0.3.0."""
        learnt_none = self.saved.info.kind != "trained"
        return learnt_none or bool(self.training_texts or self.saved.part(Sketches))

    def predictor(self, job_context: SystemContext) -> Predictor:
        """Loads the model. Its calls count as those of the job, and fall under that agreement.

        What it reads is cached with the job's dataset.
        """
        context = replace(self.context, budget=job_context.budget)
        return Predictor(self.saved, context, self.max_calls, job_context.vectors)

    def is_unseen(self, texts: Sequence[str]) -> Mask:
        """For each text, whether it is no copy of one that the model learnt from."""
        if self.training_texts is None:
            sketches = self.saved.part(Sketches)
            return ~sketches.knows(texts) if sketches else np.ones(len(texts), np.bool_)
        known = self.training_texts()
        groups = group_copies([*known, *texts])
        return np.isin(groups[len(known) :], groups[: len(known)], invert=True)
