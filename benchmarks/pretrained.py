"""Rows a second of the lexicons against their libraries, on one core: the best of five."""

import timeit
from collections.abc import Callable

from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tests.support.shared import thesis_corpus
from tests.support.systems import build


def rows_a_second(score: Callable[[str], object], texts: list[str]) -> float:
    return len(texts) / min(timeit.repeat(lambda: [*map(score, texts)], number=1, repeat=5))


def main() -> None:
    vader = SentimentIntensityAnalyzer()
    libraries = {"vader": vader.polarity_scores, "textblob": lambda text: TextBlob(text).polarity}
    tweets = list(thesis_corpus("aerolinea-delta").inputs.texts)
    reviews = list(thesis_corpus("amazon-4000").inputs.texts)
    for kind, texts in (("tweets", tweets), ("reviews", reviews)):
        for name, library in libraries.items():
            ours = rows_a_second(build(name).score, texts)
            theirs = rows_a_second(library, texts)
            print(f"{name} on {kind}: {ours:,.0f} rows a second, {ours / theirs:.1f}x the library")


if __name__ == "__main__":
    main()
