"""What trained systems share once fitted: their stored form, and how they answer."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentikappa.core.arrays import Floats
from sentikappa.core.systems import Prediction


def checked(array: NDArray[Any], *shape: int | None, finite: bool = True) -> NDArray[Any]:
    """A stored array, if it has this shape, in which None is any length.

    NumPy would stretch or clip a wrong one, and the model would give wrong labels with no error.

    Raises:
        ValueError: If the shape is another or, with `finite`, a number is infinite.
    """
    wanted = tuple(has if x is None else x for has, x in zip(array.shape, shape, strict=True))
    if array.shape != wanted:
        raise ValueError(f"an array has the shape {array.shape}, not {wanted}")
    if finite and not np.isfinite(array).all():
        raise ValueError("an array holds a number that is not finite")
    return array


def pack_strings(strings: Sequence[str]) -> NDArray[np.uint8]:
    """NumPy's own string arrays pad every item to the longest, and lose trailing NULs."""
    return np.frombuffer(json.dumps(strings).encode(), np.uint8)


def unpack_strings(packed: NDArray[Any]) -> list[str]:
    strings: list[str] = json.loads(packed.tobytes())
    return strings


def most_probable(probabilities: Floats) -> Prediction:
    """Ties go to the lowest label."""
    return Prediction(probabilities.argmax(axis=1).astype(np.int8), probabilities)


def strongest(words: Sequence[str], pulls: Floats, count: int) -> list[list[tuple[str, float]]]:
    """For each column of `pulls`, the words with the largest positive values."""
    return [
        [
            (words[i], float(pull[i]))
            for i in np.argsort(-pull, kind="stable")[:count]
            if pull[i] > 0
        ]
        for pull in pulls.T
    ]
