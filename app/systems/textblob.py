"""TextBlob's default sentiment analyzer, with the library's exact scores.

The tests hold them equal to `TextBlob(text).polarity`.
"""

from functools import cache
from typing import Any

from app.systems.definition import Definition, Options
from app.systems.lexicon import CHARACTERS_READ, Lexicon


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
    from textblob.en import Sentiment, sentiment

    class Loaded(Sentiment):  # type: ignore[misc]
        # The library's own look-ups ask each time whether the list has been read yet.
        __contains__ = dict.__contains__
        __getitem__ = dict.__getitem__

    analyzer = Loaded(sentiment.path, tokenizer=sentiment.tokenizer, negations=sentiment.negations)
    analyzer.load()
    return analyzer, frozenset([*analyzer, *analyzer.negations])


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
