"""Small corpora made on the spot."""

import numpy as np

from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.scale import Scale


def corpus_of(texts, labels, label_count=3, **inputs):
    scale = Scale(tuple(map(str, range(label_count))))
    return Corpus(Texts(list(texts), **inputs), np.array(labels, np.int8), scale)


def jargon(count, label_count=3, signal=0.8, seed=0):
    """(text, label) pairs in which made-up words carry the label, so only training can learn it."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, label_count, count)
    hints = np.where(random.random(count) < signal, labels, random.integers(0, label_count, count))
    return [
        (
            " ".join(
                [f"zork{'abcdefghijk'[hint] * 3}", *(f"w{n}" for n in random.integers(0, 300, 6))]
            ),
            label,
        )
        for hint, label in zip(hints.tolist(), labels.tolist(), strict=True)
    ]
