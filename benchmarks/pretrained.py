"""Rows a second of the pretrained systems that run on this machine, in CPU time on one thread.

With no argument, the lexicons against their libraries. An argument SYSTEM=MODEL, such as
`zero_shot=cross-encoder/nli-MiniLM2-L6-H768`, measures that model instead, and fetches it.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial

from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tests.support.shared import thesis_corpus
from tests.support.systems import ask, build

MODEL_ROWS = 200


def rows_a_second(run: Callable[[list[str]], object], texts: list[str]) -> float:
    run(texts[:1])
    started = time.process_time()
    run(texts)
    return len(texts) / (time.process_time() - started)


def lexicons(tweets: list[str]) -> None:
    vader = SentimentIntensityAnalyzer()
    libraries = {
        "vader": lambda texts: [vader.polarity_scores(text) for text in texts],
        "textblob": lambda texts: [TextBlob(text).polarity for text in texts],
    }
    reviews = list(thesis_corpus("amazon-4000").inputs.texts)
    for kind, texts in (("tweets", tweets), ("reviews", reviews)):
        for name, library in libraries.items():
            ours = rows_a_second(partial(ask, build(name)), texts)
            theirs = rows_a_second(library, texts)
            print(f"{name} on {kind}: {ours:,.0f} rows a second, {ours / theirs:.1f}x the library")


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    tweets = list(thesis_corpus("aerolinea-delta").inputs.texts)
    if not sys.argv[1:]:
        lexicons(tweets)
    for argument in sys.argv[1:]:
        name, model = argument.split("=")
        system = build(name, {f"SENTIKAPPA_{name.upper()}_MODELS": model})
        rate = rows_a_second(partial(ask, system), tweets[:MODEL_ROWS])
        print(f"{name}, {model}: {rate:.1f} rows a second")


if __name__ == "__main__":
    main()
