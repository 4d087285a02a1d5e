"""Sentence embeddings from an ONNX model."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray

from sentikappa.core.systems import VectorCache
from sentikappa.errors import UpstreamFailure

Vectors: TypeAlias = NDArray[np.float16]

FILES = ("onnx/model.onnx", "tokenizer.json")
TOKENS_READ = 256
_CHARACTERS_READ = 20 * TOKENS_READ
_TOKENS_A_BATCH = 512
_TEXTS_A_STEP = 2000
_LINK = re.compile(r"https?://[!-~]*")


class Encoder:
    """Gives a text the mean of its tokens' vectors, at unit length."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when the library is imported.
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Batches run side by side instead.
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(TOKENS_READ)
        digest = hashlib.sha256()
        for path in (model, tokenizer):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        self.fingerprint = digest.hexdigest()
        self.width = self._run([self._tokenize("a")]).shape[1]

    def embed(self, texts: Sequence[str], cache: VectorCache | None = None) -> Vectors:
        """Each step is cached as it ends, so that an interrupted run loses little."""
        vectors = np.empty((len(texts), self.width), np.float16)
        for start in range(0, len(texts), _TEXTS_A_STEP):
            step = [_readable(text) for text in texts[start : start + _TEXTS_A_STEP]]
            keys = [hashlib.sha256((self.fingerprint + text).encode()).hexdigest() for text in step]
            known = {} if cache is None else cache.get(keys)
            new = self._encode({k: t for k, t in zip(keys, step, strict=True) if k not in known})
            if new and cache is not None:
                cache.put(new)
            packed = b"".join(new.get(key) or known[key] for key in keys)
            vectors[start : start + len(step)] = np.frombuffer(packed, "<f2").reshape(len(step), -1)
        return vectors

    def _encode(self, texts: dict[str, str]) -> dict[str, bytes]:
        """Only texts of one length share a batch. Without padding, no text affects another."""
        tokens = {key: self._tokenize(text) for key, text in texts.items()}
        by_length = defaultdict(list)
        for key, numbers in tokens.items():
            by_length[len(numbers)].append(key)
        batches = [
            keys[start : start + _TOKENS_A_BATCH // length]
            for length, keys in by_length.items()
            for start in range(0, len(keys), _TOKENS_A_BATCH // length)
        ]
        with ThreadPoolExecutor(cpu_count()) as pool:
            results = pool.map(self._run, ([tokens[key] for key in keys] for keys in batches))
            return {
                key: vector.tobytes()
                for keys, vectors in zip(batches, results, strict=True)
                for key, vector in zip(keys, vectors, strict=True)
            }

    def _tokenize(self, text: str) -> list[int]:
        numbers: list[int] = self._tokenizer.encode(text).ids
        return numbers

    def _run(self, batch: list[list[int]]) -> Vectors:
        tokens = np.array(batch, np.int64)
        offered = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        wanted = {port.name: offered[port.name] for port in self._session.get_inputs()}
        means = self._session.run(None, wanted)[0].mean(axis=1)
        vectors: Vectors = (means / np.linalg.norm(means, axis=1, keepdims=True)).astype("<f2")
        return vectors


def _readable(text: str) -> str:
    """The start of the text, without links or the lone surrogates that the tokenizer refuses."""
    return _LINK.sub("", text[:_CHARACTERS_READ]).encode(errors="replace").decode()


@lru_cache(maxsize=2)
def open_encoder(source: str, setting: str) -> Encoder:
    """`source` is a folder, or a model on Hugging Face, which is fetched on first use only."""
    folder = Path(source).expanduser()
    try:
        return Encoder(*(folder / f if folder.is_dir() else _fetch(source, f) for f in FILES))
    except Exception as error:
        failure = "could not be read"
        if not folder.is_dir():
            failure = "is no folder here, and could not be fetched from Hugging Face"
        raise UpstreamFailure(
            f"The sentence encoder {source} {failure} ({type(error).__name__}). "
            f"Set {setting} to a local folder that holds {' and '.join(FILES)}, "
            "or leave out `hybrid`.",
            field="systems",
        ) from error


def _fetch(model: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    stored = try_to_load_from_cache(model, file)
    return Path(stored if isinstance(stored, str) else hf_hub_download(model, file))
