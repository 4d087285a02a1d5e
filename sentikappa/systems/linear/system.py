"""Logistic regression on TF-IDF of n-grams, and on any further numbers that describe a text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Floats, Labels, Mask, Rows
from sentikappa.core.corpus import Texts
from sentikappa.core.systems import Advance, Arrays, Prediction, no_progress
from sentikappa.systems.linear import gram, tfidf
from sentikappa.systems.linear.logistic import Lessons, fit_logistic
from sentikappa.systems.linear.ngrams import (
    Block,
    Keys,
    Ngrams,
    count_ngrams,
    hash_words,
    sieve_for,
)
from sentikappa.systems.linear.windows import Rivals, clause_terms, find_rivals, window_terms
from sentikappa.systems.stored import (
    checked,
    most_probable,
    pack_strings,
    strongest,
    unpack_strings,
)
from sentikappa.systems.tokens import without_shared_target

MoreScores: TypeAlias = Callable[[Ngrams], NDArray[np.floating[Any]]]
"""Gives scores to add to those of the n-grams, from the same counts."""

STRENGTH = 1.5
_PLAIN_BLOCKS, _TARGET_BLOCK = 3, 2
_CHARACTERS_A_RUN = 500_000


@dataclass(frozen=True)
class Linear:
    window: int
    clause: int
    """Both are numbers of words on each side of a mention. 0 leaves that block out."""
    balanced: bool = True

    def prepare(self, inputs: Texts, advance: Advance = no_progress) -> "NgramCounts":
        inputs = without_shared_target(inputs)
        further = self.around_mentions(inputs)
        ngrams = count_ngrams(inputs, further=further)
        rivals = find_rivals(inputs, ngrams.words, ngrams.words_by_text) if further else None
        return NgramCounts(ngrams, rivals, self.balanced)

    def around_mentions(self, inputs: Texts) -> list[Iterable[list[str]]]:
        """Further blocks of terms. Around a target that all rows share, they were of no help."""
        if inputs.row_targets is None:
            return []
        readers = [(window_terms, self.window), (clause_terms, self.clause)]
        return [read(inputs, size) for read, size in readers if size]

    def load(self, arrays: Arrays) -> "LinearModel":
        intercepts = checked(arrays["intercepts"], None, finite=False)
        if not np.isfinite(intercepts.max()):
            raise ValueError("no label can be predicted")
        block_count = int(checked(arrays["block_count"]))
        if block_count not in (
            _PLAIN_BLOCKS,
            _PLAIN_BLOCKS + bool(self.window) + bool(self.clause),
        ):
            raise ValueError("the model has other blocks than its architecture gives")
        terms = [_Terms.load(arrays, block, len(intercepts)) for block in range(block_count)]
        words = unpack_strings(arrays["words"])
        return LinearModel(self, terms, intercepts, words)


@dataclass(frozen=True, eq=False)
class NgramCounts:
    ngrams: Ngrams
    rivals: Rivals | None
    balanced: bool

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> "LinearFit":
        lessons = Lessons.of_labels(labels, label_count, self.balanced)
        return self.fit_beside(np.empty((len(rows), 0)), rows, lessons, STRENGTH)[0]

    def rival_share(self, rows: Rows) -> float:
        """How far, from 0 to 1, these rows' texts speak of several targets."""
        return self.rivals.share(rows) if self.rivals else 0

    def fit_beside(
        self, features: NDArray[np.floating[Any]], rows: Rows, lessons: Lessons, strength: float
    ) -> tuple["LinearFit", Floats]:
        """Fit together with further features of the rows, and give their weights too."""
        blocks, unweighted = self.ngrams.blocks, np.empty((0, 0))
        lengths = np.ones(len(blocks))
        lengths[_PLAIN_BLOCKS:] = np.sqrt(self.rival_share(rows))
        idfs = [tfidf.learn_idf(block, rows) for block in blocks]
        grams = [
            gram.restrict(block, rows, idf, length * tfidf.score(block, rows, idf, unweighted)[1])
            for block, idf, length in zip(blocks, idfs, lengths, strict=True)
        ]

        # With few rows and many features, their Gram matrix is the smaller thing to multiply by.
        factors = (
            [features @ features.T] if len(rows) < features.shape[1] else [features, features.T]
        )

        def times_gram(vector: Floats) -> Floats:
            total: Floats = reduce(np.matmul, factors, vector.astype(features.dtype)).astype(float)
            for one in grams:
                gram.add_product(one, vector, total)
            return total

        dual, intercepts = fit_logistic(times_gram, lessons, strength)
        weights = [
            gram.term_weights(one, block, idf, length * dual)
            for one, block, idf, length in zip(grams, blocks, idfs, lengths, strict=True)
        ]
        feature_weights = (dual.astype(features.dtype) @ features).astype(float)
        return LinearFit(self.ngrams, idfs, weights, intercepts), feature_weights


@dataclass(frozen=True, eq=False)
class LinearFit:
    ngrams: Ngrams
    idfs: Sequence[Floats]
    weights: Sequence[Floats]
    """For each block, by its terms."""
    intercepts: Floats
    """−∞ for a label that no training row had."""

    def scores(self, rows: Rows) -> Floats:
        scores = np.tile(self.intercepts, (len(rows), 1))
        for block, idf, weights in self._parts():
            scores += tfidf.score(block, rows, idf, weights)[0]
        return scores

    def predict(self, rows: Rows) -> Prediction:
        return from_scores(self.scores(rows))

    def export(self) -> Arrays:
        terms = []
        for block, idf, weights in self._parts():
            known = np.flatnonzero(idf)
            known = known[block.keys[known].argsort()]
            terms.append(_Terms(block.keys[known], idf[known], weights[known]))
        kept = np.flatnonzero(np.isin(self.ngrams.word_keys, terms[0].keys))
        return {
            "block_count": np.array(len(terms)),
            "intercepts": self.intercepts,
            "words": pack_strings(sorted(self.ngrams.words[word] for word in kept)),
        } | {
            f"{field}{index}": array
            for index, stored in enumerate(terms)
            for field, array in stored._asdict().items()
        }

    def _parts(self) -> Iterable[tuple[Block, Floats, Floats]]:
        return zip(self.ngrams.blocks, self.idfs, self.weights, strict=True)


class _Terms(NamedTuple):
    """A block's known terms, by ascending hash."""

    keys: Keys
    idf: Floats
    weights: Floats

    @classmethod
    def load(cls, arrays: Arrays, block: int, label_count: int) -> "_Terms":
        keys = checked(arrays[f"keys{block}"], None)
        if keys.dtype != np.uint64 or (keys[1:] <= keys[:-1]).any():
            raise ValueError("the terms' hashes do not ascend")
        idf = checked(arrays[f"idf{block}"], len(keys))
        return cls(keys, idf, checked(arrays[f"weights{block}"], len(keys), label_count))

    def aligned(self, block: Block) -> tuple[Floats, Floats]:
        """The IDF and the weights of each term of the block."""
        if not len(self.keys):
            return np.zeros(len(block.keys)), np.zeros((len(block.keys), self.weights.shape[1]))
        places = self.keys.searchsorted(block.keys)
        known = self.keys.take(places, mode="clip") == block.keys
        return self.idf.take(places, mode="clip") * known, self.weights.take(places, 0, mode="clip")


@dataclass(frozen=True, eq=False)
class LinearModel:
    system: Linear
    terms: list[_Terms]
    intercepts: Floats
    words: list[str]

    @cached_property
    def sieve(self) -> Mask:
        return sieve_for(np.concatenate([terms.keys for terms in self.terms]))

    def scores(self, inputs: Texts, more: MoreScores | None = None) -> Floats:
        """In runs of texts, since counting takes many bytes for each character."""
        ends = np.fromiter(map(len, inputs.texts), np.int64, len(inputs)).cumsum()
        if not len(ends) or ends[-1] <= _CHARACTERS_A_RUN:
            return self._scores(inputs, more)
        cuts = np.flatnonzero(np.diff(ends // _CHARACTERS_A_RUN)) + 1
        runs = np.split(np.arange(len(inputs)), cuts)
        return np.concatenate([self._scores(inputs.take(rows), more) for rows in runs])

    def _scores(self, inputs: Texts, more: MoreScores | None) -> Floats:
        further = self.system.around_mentions(inputs) if len(self.terms) > _PLAIN_BLOCKS else []
        ngrams = count_ngrams(inputs, self.sieve, further, self._knows_target)
        idfs, weights = zip(*map(_Terms.aligned, self.terms, ngrams.blocks), strict=True)
        fit = LinearFit(ngrams, idfs, weights, self.intercepts)
        scores = fit.scores(np.arange(len(inputs)))
        return scores if more is None else scores + more(ngrams)

    def _knows_target(self, token: str) -> bool:
        keys, key = self.terms[_TARGET_BLOCK].keys, hash_words([token])[0]
        return bool(len(keys) and keys.take(keys.searchsorted(key), mode="clip") == key)

    def predict(self, inputs: Texts, advance: Advance = no_progress) -> Prediction:
        return from_scores(self.scores(inputs))

    def telling_words(
        self, count: int, more: MoreScores | None = None
    ) -> list[list[tuple[str, float]]]:
        """A word's pull is what it alone adds to a label's score, its character n-grams too."""
        offsets = np.where(np.isfinite(self.intercepts), self.intercepts, 0)
        return strongest(self.words, self.scores(Texts(self.words), more) - offsets, count)


def from_scores(scores: Floats) -> Prediction:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return most_probable(odds / odds.sum(axis=1, keepdims=True))
