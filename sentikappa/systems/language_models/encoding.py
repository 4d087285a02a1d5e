"""What the encoders share: how they read a text, the cache of their vectors, and their threads."""

import hashlib
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray
from pydantic import JsonValue

from sentikappa.core.corpus import Question
from sentikappa.core.systems import Advance, VectorCache
from sentikappa.core.teamwork import SharedWork

Vectors: TypeAlias = NDArray[np.float16]
InputT = TypeVar("InputT", bound=str | tuple[object, ...])

ByProduct: TypeAlias = tuple[str, tuple[object, ...], Vectors]
"""A vector that a pass gives besides its own: its namespace, what was seen, and the vector."""

_QUESTIONS_A_STEP = 400
_FEWEST_QUESTIONS_A_CORE = 32
_QUESTIONS_A_CHUNK = 10_000
_SECONDS_BETWEEN_SAVES = 1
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
    task: Mapping[str, JsonValue],
    by_products: list[ByProduct] | None = None,
) -> Vectors:
    """A vector for each question. A stopped run loses about a second of its reading.

    Where the cache has a team, each text is read by only one of its processes.

    Args:
        read: Gives all that the encoder sees of a question.
        encode: Gives a vector for each of those, in order.
        namespace: All else that decides the vectors, such as the model's checksum.
        task: What `shared_reading.read_chunk` needs to make the same call in another process.
        by_products: Where `encode` puts further vectors, which are cached along with its own.
    """
    vectors = np.empty((len(questions), width), np.float16)
    rows_by_key: dict[str, list[int]] = defaultdict(list)
    for row, question in enumerate(questions):
        rows_by_key[_key(namespace, read(question))].append(row)

    def place(found: Mapping[str, bytes]) -> None:
        for key, packed in found.items():
            vectors[rows_by_key[key]] = np.frombuffer(packed, "<f2")
        advance(sum(len(rows_by_key[key]) for key in found))

    def collect(keys: Sequence[str]) -> Collection[str]:
        found = {} if cache is None else cache.get(keys)
        place(found)
        return found

    missing: list[str] = []
    for keys in _in_steps(list(rows_by_key)):
        known = collect(keys)
        missing += (key for key in keys if key not in known)

    def question_of(key: str) -> Question:
        return questions[rows_by_key[key][0]]

    def do(keys: Sequence[str]) -> None:
        step = [read(question_of(key)) for key in keys]
        with _saving(cache, [] if by_products is None else by_products) as save:
            for key, vector in zip(keys, encode(step, pool), strict=True):
                packed = _packed(vector)
                save(key, packed)
                place({key: packed})

    def chunks() -> Iterator[bytes]:
        for keys in _in_steps(missing, _QUESTIONS_A_CHUNK):
            yield json.dumps([question_of(key) for key in keys]).encode()

    with _threads() as pool:
        if cache is None or cache.team is None:
            for keys in _in_steps(missing):
                do(keys)
        elif missing:
            task = {"kind": "reading", **task}
            cache.team.work_through(SharedWork(_shrinking(missing), do, collect, task, chunks))
    return vectors


def _in_steps(keys: Sequence[str], size: int = _QUESTIONS_A_STEP) -> Iterator[Sequence[str]]:
    return (keys[start : start + size] for start in range(0, len(keys), size))


def _shrinking(keys: Sequence[str]) -> list[Sequence[str]]:
    """Steps that get shorter toward the end, so that no process is left with a long one."""
    steps, start = [], 0
    while start < len(keys):
        size = max((len(keys) - start) // 16, _FEWEST_QUESTIONS_A_CORE * cpu_count())
        steps.append(keys[start : start + min(size, _QUESTIONS_A_STEP)])
        start += len(steps[-1])
    return steps


@contextmanager
def _saving(
    cache: VectorCache | None, by_products: list[ByProduct]
) -> Iterator[Callable[[str, bytes], None]]:
    """Gives a function that takes new vectors. They are cached each second, and however it ends."""
    unsaved: dict[str, bytes] = {}
    due = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def flush() -> None:
        nonlocal due, unsaved
        # First, since whoever finds the others goes on to look for these.
        further = {_key(namespace, seen): _packed(x) for namespace, seen, x in by_products}
        by_products.clear()
        for vectors in further, unsaved:
            if vectors and cache is not None:
                cache.put(vectors)
        due, unsaved = time.monotonic() + _SECONDS_BETWEEN_SAVES, {}

    def save(key: str, packed: bytes) -> None:
        unsaved[key] = packed
        if time.monotonic() > due:
            flush()

    try:
        yield save
    finally:
        flush()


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
