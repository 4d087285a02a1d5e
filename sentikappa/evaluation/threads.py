"""One BLAS thread a fit: more would crowd the cores, and change the order of the sums."""

from contextlib import AbstractContextManager

import numpy  # noqa: F401  (Its BLAS must be loaded to be found.)
from threadpoolctl import ThreadpoolController

# Found once, since the search takes longer than a small fit.
_LIBRARIES = ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = _LIBRARIES.limit(limits=1, user_api="blas")
    return limit
