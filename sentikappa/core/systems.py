"""The two kinds of system, and what they may ask of the layers above."""

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, runtime_checkable

from numpy.typing import NDArray

from sentikappa.core.arrays import Floats, Labels, Rows
from sentikappa.core.corpus import Question, Texts
from sentikappa.core.teamwork import Team

Kind: TypeAlias = Literal["trained", "pretrained"]

Advance: TypeAlias = Callable[[int], None]
"""Told how many more items are done. It raises to stop the work."""


def no_progress(done: int) -> None:
    """The `Advance` of a caller that shows no progress."""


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
        """Answer without having seen any label.

        Args:
            questions: Any number, none included. A text may be empty or very long.
            advance: To be told of each question once, as it is done.

        Returns:
            One answer for each question, in order. An answer depends on its own question alone.

        Raises:
            UpstreamFailure: For a fault that may pass. Such a fault is never an answer.
        """


def answers_by_row(
    system: PretrainedSystem, inputs: Texts, advance: Advance = no_progress
) -> list[Answer]:
    """Asks each distinct question once. `advance` counts rows."""
    questions, places = inputs.distinct_questions()
    answers = system.answer(questions, advance)
    advance(len(inputs) - len(questions))
    return [answers[place] for place in places.tolist()]


@runtime_checkable
class WindowedSystem(Protocol):
    """A system, trained or pretrained, that reads only the start of a long text."""

    def count_cut(self, inputs: Texts) -> int:
        """How many of these rows it does not read to the end. Makes no paid call."""


def count_cut(system: object, inputs: Texts) -> int:
    """How many of these rows any system does not read to the end."""
    return system.count_cut(inputs) if isinstance(system, WindowedSystem) else 0


class Prediction(NamedTuple):
    labels: Labels
    probabilities: Floats
    """One row for each text, one column for each label of the whole scale."""


class Fit(Protocol):
    """What was learnt from some rows of a prepared corpus."""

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


class FittedModel(Protocol):
    """A fit that stands on its own, without its corpus."""

    def predict(self, inputs: Texts, advance: Advance = no_progress) -> Prediction:
        """Predict new texts. A row's answer does not depend on the other rows.

        Args:
            inputs: Any number of texts.
            advance: Counts up to `len(inputs)`. A slow model calls it often, since it is also
                how a request that nobody waits for is stopped. A quick one need not call it.
        """

    def telling_words(self, count: int) -> list[list[tuple[str, float]]]:
        """For each label, the words that pull hardest toward it, with their weights."""


@runtime_checkable
class TrainedSystem(Protocol):
    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> Prepared:
        """Do once all the work that needs no label, such as counting words.

        Args:
            inputs: The training and test rows of every split. Whatever looks across rows, such as
                a vocabulary or a scaling, must wait for `Prepared.fit`.
            advance: Counts up to `len(inputs)`. A quick system need not call it.
        """

    def load(self, arrays: Arrays) -> FittedModel:
        """The model that `Fit.export` gave, in this or any earlier release.

        Raises:
            Conflict: If it would answer differently under the present settings.
        """


class VectorCache(Protocol):
    """Embeddings of the dataset in hand, under hashes of encoder and text. Deleted with it."""

    @property
    def team(self) -> Team | None:
        """Shares the reading among the processes that use this cache. None if it is alone."""

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Those that are stored."""

    def put(self, vectors: Mapping[str, bytes]) -> None:
        """A key always comes with the same value."""


class MemoryVectors:
    """A `VectorCache` that lasts for one run, in which systems then share their work."""

    team = None

    def __init__(self) -> None:
        self.stored: MutableMapping[str, bytes] = {}

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        return {key: self.stored[key] for key in keys if key in self.stored}

    def put(self, vectors: Mapping[str, bytes]) -> None:
        self.stored.update(vectors)
