"""TextBlob's default sentiment analyzer, with the library's exact scores.

The tests hold them equal to `TextBlob(text).polarity`.
"""

import builtins
from functools import cache, reduce
from importlib.metadata import distribution
from importlib.util import module_from_spec, spec_from_file_location
from operator import add
from pathlib import Path
from types import ModuleType
from typing import Any

from sentikappa.systems.definition import Definition
from sentikappa.systems.lexicons.lexicon import Lexicon, LexiconOptions, pieces


def polarity(text: str) -> float:
    """TextBlob's polarity of the text, in [−1, 1]: the mean over its rated phrases."""
    ratings = [rating for piece in pieces(text) for rating in _ratings(piece)]
    return reduce(add, ratings, 0.0) / (len(ratings) or 1)  # `sum` rounds otherwise from 3.12 on.


def word_polarities() -> dict[str, float]:
    """Each rated word's polarity, as the mean over its senses."""
    analyzer, _ = _analyzer()
    return {word: senses[None][0] for word, senses in dict.items(analyzer)}


def _ratings(text: str) -> list[float]:
    analyzer, meaningful = _analyzer()
    # A plain unrated word only ends the reach of a "not" or "very", so one of a run is enough.
    kept: list[str] = []
    in_run = False
    for word in text.split(" "):
        plain = len(word) > 2 and word.isalpha() and word.lower() not in meaningful
        if plain and in_run:
            kept[-1] = word
        else:
            kept.append(word)
        in_run = plain
    return [assessment[1] for assessment in analyzer(" ".join(kept)).assessments]


@cache
def _analyzer() -> tuple[Any, frozenset[str]]:
    """The analyzer, loaded whole before any thread sees it, and the words that it reacts to."""
    english = _load_english()
    sentiment = english.sentiment

    class Loaded(english.Sentiment):  # type: ignore[misc, name-defined]
        # The library's own look-ups ask each time whether the list has been read yet.
        __contains__ = dict.__contains__
        __getitem__ = dict.__getitem__

    analyzer = Loaded(sentiment.path, tokenizer=sentiment.tokenizer, negations=sentiment.negations)
    analyzer.load()
    return analyzer, frozenset([*analyzer, *analyzer.negations])


def _load_english() -> ModuleType:
    """A private `textblob.en`: its package takes over a second to import NLTK."""
    folder = Path(str(distribution("textblob").locate_file("textblob")))
    loaded: dict[str, ModuleType] = {}

    def importing(name: str, *details: Any) -> ModuleType:
        return loaded.get(name) or __import__(name, *details)

    for name, file in {"textblob._text": "_text.py", "textblob.en": "en/__init__.py"}.items():
        spec = spec_from_file_location(name, folder / file)
        assert spec and spec.loader
        loaded[name] = module_from_spec(spec)
        vars(loaded[name])["__builtins__"] = vars(builtins) | {"__import__": importing}
        spec.loader.exec_module(loaded[name])
    return loaded["textblob.en"]


TEXTBLOB = Definition(
    name="textblob",
    kind="pretrained",
    description="TextBlob, a list of rated adjectives. English only; ignores the target.",
    options=LexiconOptions,
    build=lambda options, context: Lexicon(polarity, 0, options.straighten_quotes),
    languages=("en",),
    lexicon=True,
    title="TextBlob",
    summary="A list of rated adjectives.",
    needs_order=True,
    warm_up=_analyzer,
)
