"""TextBlob's default sentiment analyzer, with the library's exact scores.

The tests hold them equal to `TextBlob(text).polarity`.
"""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

from sentikappa.systems.definition import Definition, Options
from sentikappa.systems.lexicons.lexicon import CHARACTERS_READ, Lexicon


def polarity(text: str) -> float:
    """TextBlob's polarity of the text's start, in [−1, 1]."""
    analyzer, meaningful = _analyzer()
    # A plain unrated word only ends the reach of a "not" or "very", so one of a run is enough.
    kept: list[str] = []
    in_run = False
    for word in text[:CHARACTERS_READ].split(" "):
        plain = len(word) > 2 and word.isalpha() and word.lower() not in meaningful
        if plain and in_run:
            kept[-1] = word
        else:
            kept.append(word)
        in_run = plain
    return float(analyzer(" ".join(kept))[0])


@cache
def _analyzer() -> tuple[Any, frozenset[str]]:
    """The analyzer, loaded whole before any thread sees it, and the words that it reacts to."""
    english = _import_english()
    sentiment = english.sentiment

    class Loaded(english.Sentiment):  # type: ignore[misc, name-defined]
        # The library's own look-ups ask each time whether the list has been read yet.
        __contains__ = dict.__contains__
        __getitem__ = dict.__getitem__

    analyzer = Loaded(sentiment.path, tokenizer=sentiment.tokenizer, negations=sentiment.negations)
    analyzer.load()
    return analyzer, frozenset([*analyzer, *analyzer.negations])


def _import_english() -> ModuleType:
    """`textblob.en` alone. The package around it imports NLTK and scikit-learn: over a second."""
    if "textblob" in sys.modules or not (package := find_spec("textblob")):
        return import_module("textblob.en")
    sys.modules["textblob"] = module_from_spec(package)
    try:
        return import_module("textblob.en")
    finally:
        del sys.modules["textblob"]


TEXTBLOB = Definition(
    name="textblob",
    kind="pretrained",
    description="TextBlob, a list of rated adjectives. English only; ignores the target.",
    options=Options,
    build=lambda options, context: Lexicon(polarity, threshold=0),
    languages=("en",),
    lexicon=True,
    warm_up=_analyzer,
)
