"""Keeps a large dataset's groups of copies, so that each job need not find them again.

They are stored under a hash of the texts, beside the dataset's embeddings. So a change to the rows
can never meet stale groups, and a change to labels alone keeps them.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version

import numpy as np

from sentikappa.core.copies import Copies, find_copies
from sentikappa.core.corpus import Corpus
from sentikappa.errors import StorageFull
from sentikappa_service.store.caches import StoredVectors

_FEWEST_TEXTS = 2_000
"""The copies among fewer are found about as quickly as they are fetched."""
_TEXTS_A_STEP = 10_000


@dataclass(frozen=True)
class StoredCopies:
    stored: StoredVectors

    def find(self, texts: Sequence[str]) -> Copies:
        """What `find_copies` gives."""
        if len(texts) < _FEWEST_TEXTS:
            return find_copies(texts)
        key = _key(texts)
        if packed := self.stored.get([key]).get(key):
            return Copies(*np.frombuffer(packed, "<i4").astype(np.intp).reshape(2, -1))
        copies = find_copies(texts)
        self._put(key, copies)
        return copies

    def keep(self, corpus: Corpus) -> None:
        """For a corpus whose groups have been found already."""
        if len(corpus) >= _FEWEST_TEXTS:
            self._put(_key(corpus.inputs.texts), corpus.copies)

    def _put(self, key: str, copies: Copies) -> None:
        # They only save time, so work that needs no room goes on when the disk is full.
        with suppress(StorageFull):
            self.stored.put({key: np.array(copies, "<i4").tobytes()})


def _key(texts: Sequence[str]) -> str:
    """Another release may tell copies differently."""
    digest = sha256(version("sentikappa").encode())
    for start in range(0, len(texts), _TEXTS_A_STEP):
        step = texts[start : start + _TEXTS_A_STEP]
        digest.update(np.fromiter(map(len, step), "<i8", len(step)).tobytes())
        digest.update("".join(step).encode(errors="surrogatepass"))
    return f"copies and letters {digest.hexdigest()}"
