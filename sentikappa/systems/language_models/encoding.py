"""What the encoders share: how they read a text, the cache of their vectors, and their threads."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray

from sentikappa.core.corpus import Question
from sentikappa.core.systems import Advance, VectorCache

Vectors: TypeAlias = NDArray[np.float16]
InputT = TypeVar("InputT", bound=str | tuple[object, ...])

_QUESTIONS_A_STEP = 400
_LINK = re.compile(r"https?://[!-~]*")


def readable(text: str) -> str:
    """Without links, or the lone surrogates that tokenizers refuse."""
    return _LINK.sub("", text).encode(errors="replace").decode()


def cached_vectors(
    questions: Sequence[Question],
    read: Callable[[Question], InputT],
    encode: Callable[[list[InputT], ThreadPoolExecutor], Iterable[Vectors]],
    *,
    width: int,
    namespace: str,
    cache: VectorCache | None,
    advance: Advance,
) -> Vectors:
    """A vector for each question. Each step is cached as it ends, so a stopped run loses little.

    Args:
        read: Gives all that the encoder sees of a question.
        encode: Gives a vector for each of those, in order.
        namespace: All else that decides the vectors, such as the model's fingerprint.
    """
    vectors = np.empty((len(questions), width), np.float16)
    with _threads() as pool:
        for start in range(0, len(questions), _QUESTIONS_A_STEP):
            step = [read(question) for question in questions[start : start + _QUESTIONS_A_STEP]]
            keys = [_key(namespace, seen) for seen in step]
            known = {} if cache is None else cache.get(keys)
            missing = {key: seen for key, seen in zip(keys, step, strict=True) if key not in known}
            advance(len(step) - len(missing))
            new = {}
            for key, vector in zip(missing, encode(list(missing.values()), pool), strict=True):
                new[key] = _packed(vector)
                advance(1)
            if new and cache is not None:
                cache.put(new)
            packed = b"".join(new.get(key) or known[key] for key in keys)
            vectors[start : start + len(step)] = np.frombuffer(packed, "<f2").reshape(-1, width)
    return vectors


def keep_vectors(vectors: Mapping[InputT, Vectors], namespace: str, cache: VectorCache) -> None:
    """Caches vectors that other work gave as a by-product, where `cached_vectors` finds them."""
    cache.put({_key(namespace, seen): _packed(vector) for seen, vector in vectors.items()})


def _packed(vector: Vectors) -> bytes:
    return vector.astype("<f2").tobytes()


def _key(namespace: str, seen: str | tuple[object, ...]) -> str:
    text = seen if isinstance(seen, str) else json.dumps(seen)
    return hashlib.sha256((namespace + text).encode()).hexdigest()


@contextmanager
def _threads() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(cpu_count())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
