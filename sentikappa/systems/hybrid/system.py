"""One logistic regression on n-grams, language models' vectors and other systems' answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Floats, Labels, Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.progress import Progress
from sentikappa.core.systems import Advance, Arrays, Prediction, no_progress
from sentikappa.errors import Conflict
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.hybrid.asked import AskedSystem
from sentikappa.systems.hybrid.encoders import (
    Encoder,
    HybridArchitecture,
    Role,
    encoder_changed,
    open_encoders,
    stored_source,
)
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.encoding import Vectors
from sentikappa.systems.language_models.entailment import EntailmentEncoder
from sentikappa.systems.lexicons import textblob, vader
from sentikappa.systems.lexicons.lexicon import straightened
from sentikappa.systems.linear.logistic import Lessons
from sentikappa.systems.linear.system import (
    Linear,
    LinearFit,
    LinearModel,
    NgramCounts,
    from_scores,
)
from sentikappa.systems.parallel import map_in_processes
from sentikappa.systems.stored import checked, pack_strings, unpack_strings

STRENGTHS = {"entailment": 1.0, "embedding": 3.0}
"""scikit-learn's C, by the main encoder."""
VARIANCES = {"log_odds": 0.1, "states": 2.0, "embedding": 0.64, "lexicons": 0.1, "answers": 1.0}
"""Each block's total over the training rows, once scaled. A block of n-grams has about 1."""
POOL_WEIGHTS = {"text": 1, "hypothesis": 1, "target": 2}
"""How the hidden states share their variance."""
TARGET_GROWTH = 1.5
"""The target's states get so many times more where every text also names another target."""

_WORK = {"answers": 4, "entailment": 4, "embedding": 1}
_ASKED_SYSTEMS = "informants"
"""The name of the stored array that lists them."""
_ROWS_A_PRODUCT = 256


class Block(NamedTuple):
    vectors: Vectors
    places: Rows
    """For each row, the place of its vector."""
    variance: float
    standardised: bool = False
    """Whether each column gets the same share of that. A few hidden units vary far more than the
    rest, and tell no more."""
    growth: float = 0


@dataclass(frozen=True)
class Hybrid:
    context: SystemContext
    sources: Mapping[Role, ModelSource]
    asked: Sequence[AskedSystem]
    architecture: HybridArchitecture

    @property
    def linear(self) -> Linear:
        return Linear(self.architecture.window, self.architecture.clause, self.context.balanced)

    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> "HybridFeatures":
        encoders = open_encoders(self.sources, self.architecture)
        provenance = {
            "encoder": [encoder.checksum for encoder in encoders.values()],
            "encoder_roles": list(map(str, self.sources)),
            "encoder_names": [source.public_name for source in self.sources.values()],
            _ASKED_SYSTEMS: [system.name for system in self.asked],
        }
        return HybridFeatures(
            self.blocks(inputs, encoders, advance),
            self.linear.prepare(inputs),
            STRENGTHS[next(iter(encoders))],
            {name: pack_strings(strings) for name, strings in provenance.items()},
        )

    def load(self, arrays: Arrays) -> "HybridModel":
        then, now = unpack_strings(arrays[_ASKED_SYSTEMS]), [system.name for system in self.asked]
        if then != now:
            raise Conflict(
                f"This model learnt from {', '.join(then)}, but the settings now give "
                f"{', '.join(now)}, which would answer differently.",
                "Set them back, or train the model again.",
                code="model_changed",
            )
        linear = self.linear.load(arrays)
        encoders = self._stored_encoders(arrays)
        width = sum(
            block.vectors.shape[1]
            for block in self._described(Texts([]), encoders, repeat(Progress()))
        )
        width += sum(system.width for system in self.asked)
        weights = checked(arrays["feature_weights"], len(linear.intercepts), width)
        return HybridModel(self, encoders, linear, weights)

    def count_cut(self, inputs: Texts) -> int:
        """By the main encoder. The n-grams come from the whole text."""
        main, *_ = open_encoders(self.sources, self.architecture).values()
        return main.count_cut(inputs)

    def blocks(
        self, inputs: Texts, encoders: Mapping[Role, Encoder], advance: Advance
    ) -> list[Block]:
        """All features but the n-grams, in the order of a stored model's weights."""
        work = [_WORK["answers"] for _ in self.asked] + [_WORK[role] for role in encoders]
        parts = iter(_shared(advance, len(inputs), work))
        # Other systems are asked first: a paid one may refuse, and should do so early.
        answers = [x.features(inputs, next(parts).stage("", len(inputs))) for x in self.asked]
        by_row = [Block(x, np.arange(len(inputs)), VARIANCES["answers"]) for x in answers]
        return self._described(inputs, encoders, parts) + by_row

    def _described(
        self,
        inputs: Texts,
        encoders: Mapping[Role, Encoder],
        progress: Iterable[Progress],
    ) -> list[Block]:
        """The blocks of the language models, then that of the lexicons."""
        questions, places = inputs.distinct_questions()
        blocks, cache = [], self.context.vectors
        for encoder, part in zip(encoders.values(), progress, strict=False):
            step = part.stage("", len(questions))
            if isinstance(encoder, EntailmentEncoder):
                read, architecture = questions, self.architecture
                if architecture.follows_mention:
                    read = encoder.with_mentions_in_view(questions, architecture.hypotheses)
                vectors = encoder.features(read, architecture, cache, step)
                blocks += self._entailment_blocks(vectors, places)
            else:
                vectors = encoder.features(questions, cache, step)
                blocks.append(Block(vectors, places, VARIANCES["embedding"]))
        lexicons = self._lexicons([question.text for question in questions])
        return [*blocks, Block(lexicons, places, VARIANCES["lexicons"])]

    def _entailment_blocks(self, vectors: Vectors, places: Rows) -> list[Block]:
        odds, states = np.hsplit(vectors, [len(self.architecture.hypotheses)])
        pools = self.architecture.parts
        total_weight = sum(POOL_WEIGHTS[pool] for pool in pools)
        blocks = [Block(odds, places, VARIANCES["log_odds"])]
        for part, pool in zip(np.hsplit(states, len(pools)), pools, strict=True):
            variance = VARIANCES["states"] * POOL_WEIGHTS[pool] / total_weight
            growth = TARGET_GROWTH if pool == "target" else 0
            blocks.append(Block(part, places, variance, True, growth))
        return blocks

    def _stored_encoders(self, arrays: Arrays) -> dict[Role, Encoder]:
        roles = cast(list[Role], unpack_strings(arrays["encoder_roles"]))
        names = dict(zip(roles, unpack_strings(arrays["encoder_names"]), strict=True))
        sources = {role: stored_source(role, name, self.context) for role, name in names.items()}
        encoders = open_encoders(sources, self.architecture)
        for role, checksum in zip(roles, unpack_strings(arrays["encoder"]), strict=True):
            if encoders[role].checksum != checksum:
                raise encoder_changed(sources[role], names[role])
        return encoders

    def _lexicons(self, texts: Sequence[str]) -> Vectors:
        """How positive each lexicon finds a text, then how negative."""
        scores = np.zeros((len(texts), 2), np.float16)
        if texts and self.context.language == "en":
            if self.architecture.straighten_quotes:
                texts = [straightened(text) for text in texts]
            scores[:] = np.concatenate([*map_in_processes(_lexicon_scores, texts)])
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
        rivals = self.counts.rival_share(rows)
        scales = np.concatenate([_scales(block, own, rivals) for block, own in by_block])
        training *= scales
        lessons = Lessons.of_labels(labels, label_count, self.counts.balanced)
        linear, weights = self.counts.fit_beside(training, rows, lessons, self.strength)
        weights *= scales
        return HybridFit(
            self, replace(linear, intercepts=linear.intercepts - weights @ mean), weights
        )


def _scales(block: Block, variances: NDArray[np.float32], rivals: float) -> NDArray[np.float32]:
    if not variances.any():
        return variances
    squares = np.ones_like(variances)
    if block.standardised:
        # The sum spares a unit that happens to be nearly constant in a few rows.
        squares /= variances + variances.mean() / 100
    total = block.variance * (1 + block.growth * rivals)
    scales: NDArray[np.float32] = np.sqrt(squares * total / (squares @ variances))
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

    def predict(self, inputs: Texts, advance: Advance = no_progress) -> Prediction:
        for asked in self.system.asked:
            asked.require_any_text()
        blocks = self.system.blocks(inputs, self.encoders, advance)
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
