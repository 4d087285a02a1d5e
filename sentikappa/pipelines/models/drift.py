"""Whether new texts are like a model's training texts, judged without keeping any of those.

Each text is a unit vector of its hashed words. The two mean vectors are compared by Chen and Qin's
(2010) test, which is the maximum mean discrepancy with a linear kernel.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from pydantic import Field
from scipy import sparse, special

from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.results import Document
from sentikappa.core.scale import POLARITIES
from sentikappa.systems.stored import checked
from sentikappa.systems.thesis import STOP_WORDS
from sentikappa.systems.tokens import words

_CHARACTERS_READ = 1_000
"""Of each text. Stored profiles rely on this and on the next."""
_BUCKETS = 2**13

_MOST_TEXTS, _MOST_FOR_SPREAD, _LEAST_TEXTS = 3_000, 600, 20
_SIGNIFICANCE = 0.01
_ALIKE = 0.9
"""Large files always differ a little. From this similarity up, that is not called drift."""
_LEAST_GAIN, _MOST_NEW_WORDS = 8, 5


class Drift(Document):
    detected: bool | None = Field(
        None, description="Whether the texts are unlike the training texts. Null if not tested."
    )
    similarity: float | None = Field(
        None, description="From 0 for no word in common, to 1 for the same use of words."
    )
    p_value: float | None = Field(None, description="Of such a difference between like texts.")
    new_words: list[str] = Field([], description="With drift: common here, and rare in training.")
    reason: str | None = Field(None, description="Why it was not tested.")


class WordProfile(NamedTuple):
    """All that the test needs of the training texts."""

    mean: Floats
    text_count: Any
    traces: Floats
    """Of the square and of the cube of the texts' covariance matrix."""

    def check(self) -> None:
        """For a profile from a file. Raises `ValueError`."""
        checked(self.mean, _BUCKETS)
        checked(self.text_count)
        checked(self.traces, 2)


def word_profile(texts: Sequence[str]) -> WordProfile | None:
    """None for too few different texts."""
    vectors = _vectors(_bags([texts[row] for row in _sampled_rows(len(texts)).tolist()]))
    count = vectors.shape[0]
    if count < _LEAST_TEXTS:
        return None
    size = min(count, _MOST_FOR_SPREAD)
    some = vectors[np.linspace(0, count - 1, size).astype(np.intp)]
    products = (some @ some.T).toarray()
    products -= products.mean(0)
    products -= products.mean(1, keepdims=True)
    # Pairs of different texts, centred again now that each text's product with itself is gone.
    np.fill_diagonal(products, np.nan)
    products = np.nan_to_num(products - np.nanmean(products))
    pairs = size * (size - 1)
    traces = [(products**2).sum() / pairs, (products @ products * products).sum() / pairs / size]
    return WordProfile(vectors.mean(0), np.array(count), np.array(traces))


class DriftTest:
    """Tests a random sample of a table's texts, which each of its parts adds to."""

    def __init__(self, profile: WordProfile | None, row_count: int) -> None:
        self._profile, self._rows = profile, _sampled_rows(row_count)

    def wanted(self, first: int, count: int) -> list[int]:
        """The places, in a part of `count` rows from row `first`, of the sampled texts."""
        start, end = self._rows.searchsorted([first, first + count])
        return [row - first for row in self._rows[start:end].tolist()]

    def as_read(self, texts: Sequence[str]) -> list[str]:
        """As much of each as the test reads."""
        return [text[:_CHARACTERS_READ] for text in texts]

    def result(self, sample: Sequence[str]) -> Drift:
        if self._profile is None:
            return Drift(reason="The model had too few texts, or was made before this test was.")
        return measure_drift(self._profile, sample)


def measure_drift(profile: WordProfile, sample: Sequence[str]) -> Drift:
    bags = _bags(sample)
    if len(bags) < _LEAST_TEXTS:
        return Drift(reason=f"The test needs at least {_LEAST_TEXTS} different texts.")
    mean, old_count = _vectors(bags).mean(0), int(profile.text_count)
    # The mean cosine between two different texts: among the new, among the old, and across.
    new, old = _among(mean, len(bags)), _among(profile.mean, old_count)
    across = float(mean @ profile.mean)
    squared, cubed = np.maximum(profile.traces, 1e-12)
    spread = np.sqrt(2 * squared) * (1 / len(bags) + 1 / old_count)
    # A chi-squared law with the statistic's skew, where the normal one would raise false alarms.
    freedom = np.clip(squared**3 / cubed**2, 1, 100)
    statistic = freedom + (new + old - 2 * across) / spread * np.sqrt(2 * freedom)
    p_value = float(special.chdtrc(freedom, max(statistic, 0)))
    similarity = min(across / max(new * old, 1e-12) ** 0.5, 1)
    detected = p_value < _SIGNIFICANCE and similarity < _ALIKE
    new_words = _new_words(bags, mean, profile.mean) if detected else []
    return Drift(detected=detected, similarity=similarity, p_value=p_value, new_words=new_words)


def _sampled_rows(row_count: int) -> Rows:
    """Those of a file's rows that are worth reading, in order."""
    random = np.random.default_rng(0)
    return np.sort(random.choice(row_count, min(row_count, _MOST_TEXTS), replace=False))


def _bags(texts: Sequence[str]) -> list[set[str]]:
    """The words of each text that has any. Copies count once, as they are no further evidence."""
    starts = [text[:_CHARACTERS_READ] for text in texts]
    distinct = Corpus(Texts(starts), np.zeros(len(starts), np.int8), POLARITIES).first_rows
    return [bag for row in distinct.tolist() if (bag := set(words(starts[row])))]


def _bucket(word: str) -> int:
    return crc32(word.encode(errors="replace")) % _BUCKETS


def _vectors(bags: list[set[str]]) -> Any:
    buckets = [sorted({*map(_bucket, bag)}) for bag in bags]
    sizes = np.array([*map(len, buckets)], np.intp)
    columns = [bucket for own in buckets for bucket in own]
    matrix = (sizes**-0.5).repeat(sizes), columns, np.concatenate([[0], sizes.cumsum()])
    return sparse.csr_array(matrix, shape=(len(bags), _BUCKETS))


def _among(mean: Floats, count: int) -> float:
    return max(float(mean @ mean * count - 1) / (count - 1), 0)


def _new_words(bags: list[set[str]], new: Floats, old: Floats) -> list[str]:
    """Words that the training texts hardly had, commonest first. `new` and `old` are mean vectors.

    The largest gains alone would be words such as "the", which any longer text has more of.
    """
    counts = Counter(word for bag in bags for word in sorted(bag))
    commonest = {_bucket(word): word for word, _ in reversed(counts.most_common())}
    gained = np.flatnonzero(new > _LEAST_GAIN * old)
    found = (commonest[bucket] for bucket in gained[np.argsort(-new[gained])].tolist())
    telling = (
        x for x in found if counts[x] > 2 and x not in STOP_WORDS and any(map(str.isalpha, x))
    )
    return list(islice(telling, _MOST_NEW_WORDS))
