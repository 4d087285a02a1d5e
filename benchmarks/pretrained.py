"""Rows a second of the lexicons against their libraries, in CPU time."""

import time
from collections.abc import Callable
from functools import partial

from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tests.support.shared import thesis_corpus
from tests.support.systems import ask, build


def rows_a_second(run: Callable[[list[str]], object], texts: list[str]) -> float:
    run(texts[:1])
    started = time.process_time()
    run(texts)
    return len(texts) / (time.process_time() - started)


def main() -> None:
    vader = SentimentIntensityAnalyzer()
    libraries = {
        "vader": lambda texts: [vader.polarity_scores(text) for text in texts],
        "textblob": lambda texts: [TextBlob(text).polarity for text in texts],
    }
    tweets = list(thesis_corpus("aerolinea-delta").inputs.texts)
    reviews = list(thesis_corpus("amazon-4000").inputs.texts)
    for kind, texts in (("tweets", tweets), ("reviews", reviews)):
        for name, library in libraries.items():
            ours = rows_a_second(partial(ask, build(name)), texts)
            theirs = rows_a_second(library, texts)
            print(f"{name} on {kind}: {ours:,.0f} rows a second, {ours / theirs:.1f}x the library")


if __name__ == "__main__":
    main()
