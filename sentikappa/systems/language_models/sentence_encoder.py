"""Sentence embeddings from an ONNX model."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import Advance, VectorCache
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.encoding import Vectors, cached_vectors, readable
from sentikappa.systems.language_models.fetching import (
    ModelFiles,
    checksum,
    model_folder,
    reading_model,
)
from sentikappa.systems.language_models.onnx_session import open_session
from sentikappa.systems.language_models.quantising import quantise_model

FILES = ModelFiles(("onnx/model.onnx", "tokenizer.json"))
_TOKENS_READ = 256
_CHARACTERS_READ = 20 * _TOKENS_READ
_TOKENS_A_BATCH = 512


class SentenceEncoder:
    """Gives a text the mean of its tokens' vectors, at unit length. Ignores the target.

    With `quantised` it multiplies in 8-bit integers, which is three times as fast.
    """

    def __init__(self, source: ModelSource, quantised: bool = False) -> None:
        from tokenizers import Tokenizer

        folder = model_folder(source, FILES)
        model, tokenizer = (folder / name for name in FILES.needed)
        with reading_model(source):
            self._session = open_session(quantise_model(model) if quantised else model)
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_TOKENS_READ)
            self._width = self._run([self._tokenizer.encode("a").ids]).shape[1]
        self.checksum = checksum(model, tokenizer)
        self._source, self._quantised = source, quantised

    def features(
        self, questions: Sequence[Question], cache: VectorCache | None, advance: Advance
    ) -> Vectors:
        return cached_vectors(
            questions,
            lambda question: readable(question.text[:_CHARACTERS_READ]),
            self._encode,
            width=self._width,
            namespace=f"{self.checksum} in 8 bits" if self._quantised else self.checksum,
            task={"source": list(self._source), "quantised": self._quantised},
            cache=cache,
            advance=advance,
        )

    def count_cut(self, inputs: Texts) -> int:
        return sum(
            len(text) > _CHARACTERS_READ or bool(self._tokenizer.encode(readable(text)).overflowing)
            for text in inputs.texts
        )

    def _encode(self, texts: list[str], pool: ThreadPoolExecutor) -> Vectors:
        """No text may affect another. So only texts of one length share a batch, with no padding,
        and in 8 bits, where a batch is rounded as one, each text is read alone."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        by_length = defaultdict(list)
        for row, numbers in enumerate(tokens):
            by_length[len(numbers)].append(row)
        batches = []
        for length, rows in by_length.items():
            size = 1 if self._quantised else _TOKENS_A_BATCH // length
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        vectors = np.empty((len(texts), self._width), np.float16)
        results = pool.map(self._run, ([tokens[row] for row in rows] for rows in batches))
        for rows, result in zip(batches, results, strict=True):
            vectors[rows] = result
        return vectors

    def _run(self, batch: list[list[int]]) -> Vectors:
        tokens = np.array(batch, np.int64)
        offered = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        wanted = {port.name: offered[port.name] for port in self._session.get_inputs()}
        means = self._session.run(None, wanted)[0].mean(axis=1)
        vectors: Vectors = (means / np.linalg.norm(means, axis=1, keepdims=True)).astype(np.float16)
        return vectors


open_sentence_encoder = lru_cache(maxsize=2)(SentenceEncoder)
