"""The one way in which this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def compiled(function: FunctionT) -> FunctionT:
    """Machine code that runs without the GIL and is kept on disk between runs."""
    return cast(FunctionT, numba.njit(nogil=True, cache=True, error_model="numpy")(function))


def inlined(function: FunctionT) -> FunctionT:
    """A step of a compiled function in the same file, too small to be worth a call."""
    return cast(FunctionT, numba.njit(inline="always", error_model="numpy")(function))
