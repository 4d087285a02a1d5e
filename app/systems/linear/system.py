"""Logistic regression on TF-IDF of n-grams, and on any further numbers that describe a text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.core.arrays import Floats, Labels, Rows
from app.core.corpus import Texts
from app.core.systems import Arrays, Prediction
from app.systems.linear import tfidf
from app.systems.linear.logistic import fit_logistic
from app.systems.linear.ngrams import Block, Keys, Ngrams, count_ngrams
from app.systems.stored import most_probable, pack_strings, strongest, unpack_strings
from app.systems.tokens import without_shared_target

STRENGTH = 1.5


class Linear:
    def prepare(self, inputs: Texts) -> "NgramCounts":
        return NgramCounts(count_ngrams(without_shared_target(inputs)))

    def load(self, arrays: Arrays) -> "LinearModel":
        terms = [
            _Terms(*(arrays[f"{field}{index}"] for field in _Terms._fields))
            for index in range(arrays["block_count"])
        ]
        words = unpack_strings(arrays["words"])
        return LinearModel(terms, arrays["intercepts"], words)


@dataclass(frozen=True, eq=False)
class NgramCounts:
    ngrams: Ngrams

    def fit(self, rows: Rows, labels: Labels, label_count: int, seed: int) -> "LinearFit":
        return self.fit_beside(np.empty((len(rows), 0)), rows, labels, label_count, STRENGTH)[0]

    def fit_beside(
        self, features: Floats, rows: Rows, labels: Labels, label_count: int, strength: float
    ) -> tuple["LinearFit", Floats]:
        """Fit together with further features of the rows, and give their weights too."""
        blocks = self.ngrams.blocks
        vocabularies = [tfidf.learn_vocabulary(block, rows) for block in blocks]
        matrix = [
            tfidf.factors(block, rows, vocabulary)
            for block, vocabulary in zip(blocks, vocabularies, strict=True)
        ]
        weights, intercepts = fit_logistic([*matrix, [features]], labels, label_count, strength)
        return LinearFit(self.ngrams, vocabularies, weights[:-1], intercepts), weights[-1]


@dataclass(frozen=True, eq=False)
class LinearFit:
    ngrams: Ngrams
    vocabularies: list[tfidf.Vocabulary]
    weights: list[Floats]
    intercepts: Floats

    def scores(self, rows: Rows) -> Floats:
        scores = np.tile(self.intercepts, (len(rows), 1))
        for block, vocabulary, weights in self._parts():
            scores += tfidf.score(block, rows, vocabulary, weights)[0]
        return scores

    def predict(self, rows: Rows) -> Prediction:
        return from_scores(self.scores(rows))

    def export(self) -> Arrays:
        terms = []
        for block, (columns, idf), weights in self._parts():
            known = columns != tfidf.UNKNOWN
            terms.append(_Terms(block.keys[known], idf[columns[known]], weights[columns[known]]))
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

    def _parts(self) -> Iterable[tuple[Block, tfidf.Vocabulary, Floats]]:
        return zip(self.ngrams.blocks, self.vocabularies, self.weights, strict=True)


class _Terms(NamedTuple):
    """A block's known terms, by ascending hash."""

    keys: Keys
    idf: Floats
    weights: Floats

    def vocabulary(self, block: Block) -> tfidf.Vocabulary:
        columns = np.full(len(block.keys), tfidf.UNKNOWN, np.int32)
        if len(self.keys):
            places = self.keys.searchsorted(block.keys)
            np.copyto(columns, places, where=self.keys.take(places, mode="clip") == block.keys)
        return tfidf.Vocabulary(columns, self.idf)


@dataclass(frozen=True, eq=False)
class LinearModel:
    terms: list[_Terms]
    intercepts: Floats
    words: list[str]

    def scores(self, inputs: Texts) -> Floats:
        ngrams = count_ngrams(inputs)
        pairs = zip(self.terms, ngrams.blocks, strict=True)
        vocabularies = [terms.vocabulary(block) for terms, block in pairs]
        weights = [terms.weights for terms in self.terms]
        fit = LinearFit(ngrams, vocabularies, weights, self.intercepts)
        return fit.scores(np.arange(len(inputs)))

    def predict(self, inputs: Texts) -> Prediction:
        return from_scores(self.scores(inputs))

    def telling_words(self, count: int) -> list[list[tuple[str, float]]]:
        """A word's pull is what it alone adds to a label's score, its character n-grams too."""
        offsets = np.where(np.isfinite(self.intercepts), self.intercepts, 0)
        return strongest(self.words, self.scores(Texts(self.words)) - offsets, count)


def from_scores(scores: Floats) -> Prediction:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return most_probable(odds / odds.sum(axis=1, keepdims=True))
