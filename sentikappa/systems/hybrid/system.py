"""One logistic regression on n-grams, a sentence embedding and two lexicons' scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sentikappa.core.arrays import Floats, Labels, Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.systems import Advance, Arrays, Prediction, VectorCache, no_progress
from sentikappa.errors import Conflict
from sentikappa.systems.hybrid.encoder import Encoder, Vectors, open_encoder
from sentikappa.systems.lexicons import textblob, vader
from sentikappa.systems.linear.system import (
    Linear,
    LinearFit,
    LinearModel,
    NgramCounts,
    from_scores,
)
from sentikappa.systems.parallel import in_parts
from sentikappa.systems.stored import pack_strings, unpack_strings

STRENGTH = 3.0
# How far from their mean the training rows lie, in each part. A block of n-grams has length 1.
EMBEDDING_SPREAD = 0.8
LEXICON_SPREAD = 0.3
_LEXICON_WIDTH = 4


@dataclass(frozen=True)
class Hybrid:
    source: str
    setting: str
    """The setting that `source` came from."""
    english: bool
    cache: VectorCache | None

    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> "Described":
        encoder = open_encoder(self.source, self.setting)
        features = self.describe(inputs.texts, encoder, self.cache)
        return Described(Linear().prepare(inputs), features, encoder.fingerprint)

    def load(self, arrays: Arrays) -> "HybridModel":
        encoder = open_encoder(self.source, self.setting)
        if unpack_strings(arrays["encoder"]) != [encoder.fingerprint]:
            raise Conflict(
                f"This model was trained with another sentence encoder than {self.source}. "
                f"Set {self.setting} back, or train the model again."
            )
        return HybridModel(self, encoder, Linear().load(arrays), arrays["feature_weights"])

    def describe(
        self, texts: Sequence[str], encoder: Encoder, cache: VectorCache | None
    ) -> Vectors:
        """Each text's embedding, then how positive and how negative each lexicon finds it."""
        numbers: dict[str, int] = {}
        rows = [numbers.setdefault(text, len(numbers)) for text in texts]
        scores = np.zeros((len(numbers), _LEXICON_WIDTH // 2), np.float16)
        if self.english:
            scores[:] = np.concatenate([*in_parts(_lexicon_scores, list(numbers))])
        parts = [encoder.embed(list(numbers), cache), scores.clip(min=0), (-scores).clip(min=0)]
        return np.hstack(parts)[rows]


def _lexicon_scores(texts: Sequence[str]) -> Floats:
    return np.reshape([(vader.compound(text), textblob.polarity(text)) for text in texts], (-1, 2))


@dataclass(frozen=True, eq=False)
class Described:
    counts: NgramCounts
    features: Vectors
    fingerprint: str

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> "HybridFit":
        training = self.features[rows].astype(np.float64)
        mean = training.mean(axis=0)
        training -= mean
        variances = np.einsum("ij,ij->j", training, training) / len(rows)
        scales = np.concatenate(
            [
                _scales(variances[:-_LEXICON_WIDTH], EMBEDDING_SPREAD),
                _scales(variances[-_LEXICON_WIDTH:], LEXICON_SPREAD),
            ]
        )
        training *= scales
        linear, weights = self.counts.fit_beside(training, rows, labels, label_count, STRENGTH)
        weights *= scales
        return HybridFit(
            self, replace(linear, intercepts=linear.intercepts - weights @ mean), weights
        )


def _scales(variances: Floats, spread: float) -> Floats:
    total = variances.sum()
    return np.full(len(variances), spread / np.sqrt(total) if total else 0.0)


@dataclass(frozen=True, eq=False)
class HybridFit:
    corpus: Described
    linear: LinearFit
    weights: Floats

    def predict(self, rows: Rows) -> Prediction:
        return _predict(self.linear.scores(rows), self.corpus.features[rows], self.weights)

    def export(self) -> Arrays:
        encoder = pack_strings([self.corpus.fingerprint])
        return {**self.linear.export(), "feature_weights": self.weights, "encoder": encoder}


@dataclass(frozen=True, eq=False)
class HybridModel:
    system: Hybrid
    encoder: Encoder
    linear: LinearModel
    weights: Floats

    def predict(self, inputs: Texts) -> Prediction:
        # The cache belongs to a dataset, and these texts do not.
        features = self.system.describe(inputs.texts, self.encoder, cache=None)
        return _predict(self.linear.scores(inputs), features, self.weights)

    def telling_words(self, count: int) -> list[list[tuple[str, float]]]:
        """By the n-grams' weights alone."""
        return self.linear.telling_words(count)


def _predict(ngram_scores: Floats, features: Vectors, weights: Floats) -> Prediction:
    # Unlike a BLAS product, this rounds a row the same way whatever rows are beside it.
    wide = features.astype(np.float64)
    by_label = [np.einsum("ij,j->i", wide, line) for line in np.ascontiguousarray(weights)]
    return from_scores(ngram_scores + np.column_stack(by_label))
