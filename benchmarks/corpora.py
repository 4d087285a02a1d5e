"""Files of any size, made from public corpora so that their texts differ and their labels hold."""

import numpy as np

from sentikappa.report.spreadsheet import csv_text
from tests.support.shared import DATA, read_corpus

SST2 = DATA / "real" / "sst2-train.tsv"
TWEETS = DATA / "real" / "Tweets.csv"


def joined(path, rows, parts):
    """A CSV file in which each text is so many random ones of one label, end to end."""
    source, random = read_corpus(path), np.random.default_rng(0)
    texts = np.array(source.inputs.texts, object)
    labels = random.choice(source.labels, rows)
    picks = np.empty((rows, parts), np.intp)
    for label in np.unique(labels):
        shape = np.count_nonzero(labels == label), parts
        picks[labels == label] = random.choice(np.flatnonzero(source.labels == label), shape)
    lines = zip(map(" ".join, texts[picks]), labels.tolist(), strict=True)
    return csv_text([["text", "label"], *lines]).encode()


def short_texts(rows):
    return joined(SST2, rows, 2)


def long_reviews(rows):
    return joined(DATA / "thesis" / "amazon-4000.csv", rows, 10)
