"""A linear student that learns `hybrid`'s probabilities, and passes its closest calls back to it.

That is distillation (Hinton, Vinyals and Dean 2015), followed by a cascade.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Floats, Labels, Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.elements import strip_elements
from sentikappa.core.systems import Advance, Arrays, Prediction, no_progress
from sentikappa.core.unlabelled import Unlabelled
from sentikappa.systems.distilled.word_vectors import NO_WORDS, WordTable, word_vectors
from sentikappa.systems.hybrid.encoders import open_encoders
from sentikappa.systems.hybrid.system import Hybrid, HybridFeatures, HybridFit, HybridModel
from sentikappa.systems.language_models.entailment import EntailmentEncoder
from sentikappa.systems.linear.logistic import Lessons
from sentikappa.systems.linear.system import LinearFit, LinearModel, from_scores
from sentikappa.systems.stored import checked

STRENGTH = 5.0
"""scikit-learn's C. A teacher's probabilities hold less noise than labels, so it is high."""
WORD_VARIANCE = 0.5
"""Of the word embeddings' mean over the training rows, once scaled."""

_HELD_OUT_SHARE = 0.2
_TEACHER = "teacher_"


@dataclass(frozen=True)
class Distilled:
    teacher: Hybrid
    recheck: float
    unlabelled_rows: int

    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> "DistilledFeatures":
        draw = self.teacher.context.draw_unlabelled
        unlabelled = draw(self.unlabelled_rows) if draw else Unlabelled(inputs.take(np.arange(0)))
        both = inputs.followed_by(strip_elements(unlabelled.inputs, inputs.stripped))
        features = self.teacher.prepare(both, _scaled(advance, len(both), len(inputs)))
        main, *_ = open_encoders(self.teacher.sources, self.teacher.architecture).values()
        vectors = word_vectors(main) if isinstance(main, EntailmentEncoder) else NO_WORDS
        used = vectors.within(features.counts.ngrams)
        means = used.means(features.counts.ngrams)
        return DistilledFeatures(features, unlabelled, vectors, used, means, self.recheck)

    def load(self, arrays: Arrays) -> "DistilledModel":
        student = self.teacher.linear.load(arrays)
        words = WordTable.load(arrays, len(student.intercepts))
        threshold = float(checked(arrays["recheck_below"]))
        if not self.recheck:
            return DistilledModel(student, words, None, threshold)
        own = {x.removeprefix(_TEACHER): arrays[x] for x in arrays if x.startswith(_TEACHER)}
        teacher = self.teacher.load(own)
        checked(teacher.linear.intercepts, len(student.intercepts), finite=False)
        return DistilledModel(student, words, teacher, threshold)


def _scaled(advance: Advance, count: int, total: int) -> Advance:
    """Counts up to `count`, and meanwhile brings `advance` to `total`."""
    done = 0

    def scaled(more: int) -> None:
        nonlocal done
        before, done = done, done + more
        advance(done * total // max(count, 1) - before * total // max(count, 1))

    return scaled


@dataclass(frozen=True, eq=False)
class DistilledFeatures:
    """Its rows are the prepared ones, then the unlabelled ones."""

    teacher: HybridFeatures
    unlabelled: Unlabelled
    vectors: WordTable
    used_vectors: WordTable
    """Those of the rows' words."""
    word_means: NDArray[np.float32]
    recheck: float

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> "DistilledFit":
        teacher = self.teacher.fit(rows, labels, label_count, seed)
        first_unlabelled = len(self.word_means) - len(self.unlabelled.inputs)
        answered = first_unlabelled + self.unlabelled.allowed_beside(rows)
        given = Lessons.of_labels(labels, label_count, self.teacher.counts.balanced)
        # The teacher has weighed the labels already, so its answers count equally.
        lessons = Lessons(
            np.concatenate([given.probabilities, teacher.predict(answered).probabilities]),
            np.concatenate([given.weights, np.ones(len(answered))]),
        )
        rows = np.concatenate([rows, answered])
        threshold = self._threshold(rows, lessons, seed)
        return DistilledFit(self._teach(rows, lessons), teacher, threshold)

    def _teach(self, rows: Rows, lessons: Lessons) -> "Student":
        means = self.word_means[rows]
        centre = means.mean(axis=0, dtype=np.float64).astype(np.float32)
        means -= centre
        variance = float(np.einsum("ij,ij->", means, means)) / len(rows)
        scale = np.sqrt(WORD_VARIANCE / variance) if variance else 0
        means *= scale
        linear, weights = self.teacher.counts.fit_beside(means, rows, lessons, STRENGTH)
        weights *= scale
        return Student(
            self, replace(linear, intercepts=linear.intercepts - weights @ centre), weights
        )

    def _threshold(self, rows: Rows, lessons: Lessons, seed: int) -> float:
        """The margin below which the share `recheck` of new texts falls.

        A student is surer of texts that it has learnt, so another is taught without some of them.
        """
        held_out_count = int(_HELD_OUT_SHARE * len(rows))
        if self.recheck in (0, 1) or not held_out_count:
            return 2.0 if self.recheck else 0.0
        held_out, kept = np.split(
            np.random.default_rng(seed).permutation(len(rows)), [held_out_count]
        )
        student = self._teach(
            rows[kept], Lessons(lessons.probabilities[kept], lessons.weights[kept])
        )
        return float(np.quantile(_margins(student.predict(rows[held_out])), self.recheck))


@dataclass(frozen=True, eq=False)
class Student:
    corpus: DistilledFeatures
    linear: LinearFit
    word_weights: Floats

    def predict(self, rows: Rows) -> Prediction:
        words = self.corpus.used_vectors.times(self.word_weights)
        return from_scores(self.linear.scores(rows) + words.means(self.linear.ngrams)[rows])

    def export(self) -> Arrays:
        """With each word's scores, so that labelling needs no language model."""
        return {**self.linear.export(), **self.corpus.vectors.times(self.word_weights).export()}


@dataclass(frozen=True, eq=False)
class DistilledFit:
    student: Student
    teacher: HybridFit
    threshold: float

    def predict(self, rows: Rows) -> Prediction:
        found = self.student.predict(rows)
        close = np.flatnonzero(_margins(found) < self.threshold)
        found.labels[close], found.probabilities[close] = self.teacher.predict(rows[close])
        return found

    def export(self) -> Arrays:
        teacher = self.teacher.export() if self.student.corpus.recheck else {}
        return {
            **self.student.export(),
            **{_TEACHER + name: array for name, array in teacher.items()},
            "recheck_below": np.array(self.threshold),
        }


@dataclass(frozen=True, eq=False)
class DistilledModel:
    student: LinearModel
    words: WordTable
    teacher: HybridModel | None
    threshold: float
    """Stored, so that a text's label never depends on the other texts."""

    def predict(self, inputs: Texts, advance: Advance = no_progress) -> Prediction:
        found = from_scores(self.student.scores(inputs, self.words.means))
        close = np.flatnonzero(_margins(found) < self.threshold)
        advance(len(inputs) - len(close))
        if self.teacher is not None and len(close):
            rechecked = self.teacher.predict(inputs.take(close), advance)
            found.labels[close], found.probabilities[close] = rechecked
        return found

    def telling_words(self, count: int) -> list[list[tuple[str, float]]]:
        """The student's."""
        return self.student.telling_words(count, self.words.means)


def _margins(prediction: Prediction) -> Floats:
    """How much likelier each row's label is than the next likeliest."""
    ranked = np.sort(prediction.probabilities, axis=1)
    margins: Floats = ranked[:, -1] - ranked[:, -2]
    return margins
