"""The mean of a language model's embeddings of a text's words, which is only a lookup.

It tells a student which words are alike, also those that no training text has.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.systems import Arrays
from sentikappa.systems.language_models.entailment import EntailmentEncoder
from sentikappa.systems.linear.ngrams import Keys, Ngrams, hash_words
from sentikappa.systems.stored import checked

_WORD_START = "▁"
_WORDS_A_PRODUCT = 4_096


class WordTable(NamedTuple):
    """A row of numbers for each word that a language model knows."""

    keys: Keys
    """The words' hashes, ascending."""
    values: NDArray[np.floating[Any]]

    @classmethod
    def load(cls, arrays: Arrays, width: int) -> "WordTable":
        keys = checked(arrays["word_keys"], None)
        if keys.dtype != np.uint64 or (keys[1:] <= keys[:-1]).any():
            raise ValueError("the words' hashes do not ascend")
        return cls(keys, checked(arrays["word_scores"], len(keys), width))

    def export(self) -> Arrays:
        return {"word_keys": self.keys, "word_scores": self.values}

    def within(self, ngrams: Ngrams) -> "WordTable":
        """Of the words of these texts alone."""
        used = np.isin(self.keys, ngrams.word_keys)
        return WordTable(self.keys[used], self.values[used])

    def times(self, weights: Floats) -> "WordTable":
        """Each word's score for each row of `weights`. A mean of scores is the mean's score."""
        weights32 = np.ascontiguousarray(weights, np.float32)
        scores = np.empty((len(self.keys), len(weights)), np.float32)
        for start in range(0, len(scores), _WORDS_A_PRODUCT):
            part = slice(start, start + _WORDS_A_PRODUCT)
            vectors = self.values[part].astype(np.float32)
            # Unlike a BLAS product, this rounds a word the same way whatever words are beside it.
            scores[part] = np.column_stack([np.einsum("ij,j->i", vectors, x) for x in weights32])
        return WordTable(self.keys, scores)

    def means(self, ngrams: Ngrams) -> NDArray[np.float32]:
        """By text, the mean over its different words that the table has."""
        starts, words = ngrams.words_by_text
        places = self.keys.searchsorted(ngrams.word_keys)
        known = places < len(self.keys)
        known[known] = self.keys[places[known]] == ngrams.word_keys[known]
        values = np.zeros((len(known), self.values.shape[1]), np.float32)
        values[known] = self.values[places[known]]
        shape = len(starts) - 1, len(known)
        held = sparse.csr_array((known[words].astype(np.float32), words, starts), shape)
        counts = held @ np.ones(len(known), np.float32)
        means: NDArray[np.float32] = (held @ values) / counts.clip(min=1)[:, None]
        return means


NO_WORDS = WordTable(np.empty(0, np.uint64), np.empty((0, 0), np.float16))


@lru_cache(maxsize=1)
def word_vectors(encoder: EntailmentEncoder) -> WordTable:
    """The embedding of each word that is one token of the model."""
    vocabulary, embeddings = encoder.word_embeddings()
    keys, tokens = _token_of_each_word(vocabulary)
    return WordTable(keys, embeddings[tokens])


def _token_of_each_word(vocabulary: Mapping[str, int]) -> tuple[Keys, Rows]:
    """Of a word's spellings, one that starts a word comes first, then one in lower case."""
    pieces = sorted(vocabulary, key=lambda x: (x[:1] != _WORD_START, x != x.lower(), vocabulary[x]))
    hashes = hash_words([piece.removeprefix(_WORD_START).lower() for piece in pieces])
    keys, firsts = np.unique(hashes, return_index=True)
    return keys, np.array([vocabulary[piece] for piece in pieces])[firsts]
