"""The two kinds of system, and what they may ask of the layers above."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, runtime_checkable

from numpy.typing import NDArray

from sentikappa.core.arrays import Floats, Labels, Rows
from sentikappa.core.corpus import Question, Texts

Kind: TypeAlias = Literal["trained", "pretrained"]

Advance: TypeAlias = Callable[[int], None]
"""Told how many more items are done. It raises to stop the work."""

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
"""A fitted model as plain arrays, fit for `numpy.savez` without pickle."""


class Answer(NamedTuple):
    polarity: int | None
    """−1, 0 or 1. None leaves the row unanswered, for `reason`."""
    score: float | None = None
    """In [−1, 1], where the system gives one."""
    reason: str | None = None
    """Never holds the user's text: answers outlive their dataset in the cache."""
    label: int | None = None
    """A position on the dataset's scale, from a system that was asked on that scale. `polarity`
    is then the label's side, or 0 if labels have no order."""


@runtime_checkable
class PretrainedSystem(Protocol):
    def answer(self, questions: Sequence[Question], advance: Advance) -> list[Answer]:
        """One answer for each question, in order. A passing fault raises; it is not an answer."""


def answers_by_row(system: PretrainedSystem, inputs: Texts) -> list[Answer]:
    """Asks each distinct question once."""
    questions, places = inputs.distinct_questions()
    answers = system.answer(questions, lambda done: None)
    return [answers[place] for place in places.tolist()]


@runtime_checkable
class WindowedSystem(Protocol):
    """A system that reads only the start of a long text."""

    def count_cut(self, inputs: Texts) -> int:
        """How many of these rows it does not read to the end."""


class Prediction(NamedTuple):
    labels: Labels
    probabilities: Floats
    """One row for each text, one column for each label of the whole scale."""


class Fit(Protocol):
    def predict(self, rows: Rows) -> Prediction:
        """Predict rows of the prepared texts."""

    def export(self) -> Arrays:
        """All that `TrainedSystem.load` needs to predict new texts exactly as `predict` would."""


class Prepared(Protocol):
    """Label-free features of a corpus, computed once for all its splits."""

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> Fit:
        """Learn from `rows` alone, whose labels are `labels`. Some labels may be missing.

        Called from several threads at once; the result depends on the arguments only.
        """


class Model(Protocol):
    def predict(self, inputs: Texts) -> Prediction: ...

    def telling_words(self, count: int) -> list[list[tuple[str, float]]]:
        """For each label, the words that pull hardest toward it, with their weights."""


@runtime_checkable
class TrainedSystem(Protocol):
    def prepare(self, inputs: Texts) -> Prepared: ...

    def load(self, arrays: Arrays) -> Model: ...


class VectorCache(Protocol):
    """Embeddings of the dataset in hand, under hashes of encoder and text. Deleted with it."""

    def get(self, keys: Sequence[str]) -> dict[str, bytes]: ...

    def put(self, vectors: Mapping[str, bytes]) -> None: ...
