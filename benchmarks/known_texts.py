"""How well a model file's sketches know its training texts again, and how seldom other texts.

Half of each corpus is sketched. A match is false if `group_copies`, which has the texts, finds no
copy, and the text shares under a quarter of its pairs of words with every sketched one.
"""

import numpy as np

from sentikappa.core.copies import group_copies, sketch_texts
from sentikappa.core.copies.hashes import hash_texts
from sentikappa.core.copies.stock_phrases import NO_STOCK
from tests.support.shared import DATA, read_corpus

CORPORA = [
    "real/Tweets.csv",
    "real/All_Beauty_5.json",
    "real/twitter-2016train-CE.tsv",
    "targets/mams.csv",
]
CHANGES = {
    "signed": lambda text: f"{text} Sent from my iPhone",
    "introduced": lambda text: f"Customer wrote: {text}",
    "3 characters cut": lambda text: text[:-3],
    "halved": lambda text: text[: len(text) // 2],
}


def copies_among(learnt, texts):
    groups = group_copies([*learnt, *texts])
    return np.isin(groups[len(learnt) :], groups[: len(learnt)])


def pairs_of(texts):
    pairs = hash_texts(texts, NO_STOCK).pairs
    return [set(x.tolist()) for x in np.split(pairs.indices, pairs.indptr[1:-1])]


def measure(path):
    texts = list(dict.fromkeys(read_corpus(path).inputs.texts))
    np.random.default_rng(0).shuffle(texts)
    learnt, others = texts[::2], texts[1::2]
    sketches, known = sketch_texts(learnt), pairs_of(learnt)
    further = np.flatnonzero(sketches.knows(others) & ~copies_among(learnt, others))
    asked = pairs_of(others)
    false = sum(all(4 * len(asked[x] & y) < len(asked[x] | y) for y in known) for x in further)
    print(f"{path.name}: of {len(others):,} others, {len(further)} further matches, {false} false")
    for name, change in CHANGES.items():
        changed = [*map(change, learnt)]
        found, exactly = sketches.knows(changed).mean(), copies_among(learnt, changed).mean()
        print(f"  {name}: {found:.1%} known, and {exactly:.1%} with the texts at hand")


if __name__ == "__main__":
    for name in CORPORA:
        measure(DATA / name)
