"""One logistic regression on n-grams, language models' vectors and other systems' answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Floats, Labels, Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.progress import Progress
from sentikappa.core.systems import Advance, Arrays, Prediction, count_cut, no_progress
from sentikappa.errors import Conflict
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.hybrid.encoders import KINDS, Encoder, Role, reopen
from sentikappa.systems.hybrid.informants import Informant
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.encoding import Vectors
from sentikappa.systems.language_models.entailment import SENTIMENTS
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

STRENGTHS = {"entailment": 1.0, "embedding": 3.0}
"""scikit-learn's C, by the main encoder."""
VARIANCES = {"log_odds": 0.1, "states": 2.0, "embedding": 0.64, "lexicons": 0.1, "informant": 1.0}
"""Each block's total over the training rows, once scaled. A block of n-grams has about 1."""

_WORK = {"informant": 4, "entailment": 4, "embedding": 1}
_ROWS_A_PRODUCT = 256


class Block(NamedTuple):
    kind: str
    vectors: Vectors
    places: Rows
    """For each row, the place of its vector."""


@dataclass(frozen=True)
class Hybrid:
    context: SystemContext
    sources: Mapping[Role, ModelSource]
    informants: Sequence[Informant]

    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> "HybridFeatures":
        encoders = self._encoders()
        provenance = {
            "encoder": [encoder.fingerprint for encoder in encoders.values()],
            "encoder_roles": list(map(str, self.sources)),
            "encoder_names": [source.public_name for source in self.sources.values()],
            "informants": [informant.name for informant in self.informants],
        }
        return HybridFeatures(
            self.blocks(inputs, encoders, advance),
            Linear(self.context.balanced).prepare(inputs),
            STRENGTHS[next(iter(encoders))],
            {name: pack_strings(strings) for name, strings in provenance.items()},
        )

    def load(self, arrays: Arrays) -> "HybridModel":
        def strings(name: str, in_first_release: list[str]) -> list[str]:
            return unpack_strings(arrays[name]) if name in arrays else in_first_release

        then, now = strings("informants", []), [informant.name for informant in self.informants]
        if then != now:
            raise Conflict(
                f"This model learnt from {', '.join(then)}, but the settings now give "
                f"{', '.join(now)}, which would answer differently.",
                "Set them back, or train the model again.",
                code="model_changed",
            )
        roles = cast(list[Role], strings("encoder_roles", ["embedding"]))
        stored = zip(roles, strings("encoder_names", [""]), strings("encoder", []), strict=True)
        encoders = {role: reopen(role, name, mark, self.context) for role, name, mark in stored}
        return HybridModel(self, encoders, Linear().load(arrays), arrays["feature_weights"])

    def count_cut(self, inputs: Texts) -> int:
        """By the main encoder. The n-grams come from the whole text."""
        return count_cut(next(iter(self._encoders().values())), inputs)

    def blocks(
        self, inputs: Texts, encoders: Mapping[Role, Encoder], advance: Advance
    ) -> list[Block]:
        """All features but the n-grams, in the order of a stored model's weights."""
        work = [_WORK[kind] for kind in [*["informant"] * len(self.informants), *encoders]]
        parts = iter(_shared(advance, len(inputs), work))
        # Informants come first in time: a paid one may refuse, and should do so early.
        answers = [x.features(inputs, next(parts).stage("", len(inputs))) for x in self.informants]
        questions, places = inputs.distinct_questions()
        found: list[tuple[str, Vectors]] = []
        for role, encoder in encoders.items():
            step = next(parts).stage("", len(questions))
            vectors = encoder.features(questions, self.context.vectors, step)
            if role == "entailment":
                odds, states = np.hsplit(vectors, [len(SENTIMENTS)])
                found += [("log_odds", odds), ("states", states)]
            else:
                found.append((role, vectors))
        found.append(("lexicons", self._lexicons([question.text for question in questions])))
        by_row = [Block("informant", vectors, np.arange(len(inputs))) for vectors in answers]
        return [Block(kind, vectors, places) for kind, vectors in found] + by_row

    def _encoders(self) -> dict[Role, Encoder]:
        return {role: KINDS[role].open(source) for role, source in self.sources.items()}

    def _lexicons(self, texts: Sequence[str]) -> Vectors:
        """How positive each lexicon finds a text, then how negative."""
        scores = np.zeros((len(texts), 2), np.float16)
        if self.context.language == "en":
            scores[:] = np.concatenate([*in_parts(_lexicon_scores, texts)])
        return np.hstack([scores.clip(min=0), (-scores).clip(min=0)])


def _lexicon_scores(texts: Sequence[str]) -> Floats:
    return np.reshape([(vader.compound(text), textblob.polarity(text)) for text in texts], (-1, 2))


def _shared(advance: Advance, total: int, weights: Sequence[float]) -> list[Progress]:
    """Parts that between them bring `advance` to `total`."""
    done = 0

    def report(fraction: float, stage: str) -> None:
        nonlocal done
        before, done = done, max(done, round(fraction * total))
        advance(done - before)

    return Progress(report).parts(*weights)


@dataclass(frozen=True, eq=False)
class HybridFeatures:
    blocks: list[Block]
    counts: NgramCounts
    strength: float
    provenance: Arrays

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> "HybridFit":
        training = _matrix(self.blocks, rows)
        mean = training.mean(axis=0, dtype=np.float64).astype(np.float32)
        training -= mean
        variances = np.einsum("ij,ij->j", training, training) / len(rows)
        edges = np.cumsum([block.vectors.shape[1] for block in self.blocks])
        by_block = zip(self.blocks, np.split(variances, edges[:-1]), strict=True)
        scales = np.concatenate([_scales(block.kind, own) for block, own in by_block])
        training *= scales
        linear, weights = self.counts.fit_beside(training, rows, labels, label_count, self.strength)
        weights *= scales
        return HybridFit(
            self, replace(linear, intercepts=linear.intercepts - weights @ mean), weights
        )


def _scales(kind: str, variances: NDArray[np.float32]) -> NDArray[np.float32]:
    if not variances.any():
        return variances
    # A few hidden units vary far more than the rest, and tell no more. The sum spares a unit that
    # happens to be nearly constant in a few rows.
    squares = (
        1 / (variances + variances.mean() / 100) if kind == "states" else np.ones_like(variances)
    )
    scales: NDArray[np.float32] = np.sqrt(squares * VARIANCES[kind] / (squares @ variances))
    return scales


@dataclass(frozen=True, eq=False)
class HybridFit:
    corpus: HybridFeatures
    linear: LinearFit
    weights: Floats

    def predict(self, rows: Rows) -> Prediction:
        return _predict(self.linear.scores(rows), self.corpus.blocks, rows, self.weights)

    def export(self) -> Arrays:
        return {**self.linear.export(), **self.corpus.provenance, "feature_weights": self.weights}


@dataclass(frozen=True, eq=False)
class HybridModel:
    system: Hybrid
    encoders: Mapping[Role, Encoder]
    linear: LinearModel
    weights: Floats

    def predict(self, inputs: Texts) -> Prediction:
        for informant in self.system.informants:
            informant.require_any_text()
        blocks = self.system.blocks(inputs, self.encoders, no_progress)
        return _predict(self.linear.scores(inputs), blocks, np.arange(len(inputs)), self.weights)

    def telling_words(self, count: int) -> list[list[tuple[str, float]]]:
        """By the n-grams' weights alone."""
        return self.linear.telling_words(count)


def _matrix(blocks: Sequence[Block], rows: Rows) -> NDArray[np.float32]:
    return np.hstack([block.vectors[block.places[rows]] for block in blocks], dtype=np.float32)


def _predict(scores: Floats, blocks: Sequence[Block], rows: Rows, weights: Floats) -> Prediction:
    """`scores` are those of the n-grams."""
    weights = np.ascontiguousarray(weights)
    for start in range(0, len(rows), _ROWS_A_PRODUCT):
        part = slice(start, start + _ROWS_A_PRODUCT)
        features = _matrix(blocks, rows[part]).astype(np.float64)
        # Unlike a BLAS product, this rounds a row the same way whatever rows are beside it.
        scores[part] += np.column_stack([np.einsum("ij,j->i", features, x) for x in weights])
    return from_scores(scores)
