"""TextBlob's default sentiment analyzer, with the library's exact scores."""

from functools import cache
from typing import Any

from app.systems.definition import Definition, Options
from app.systems.lexicon import CHARACTERS_READ, Lexicon


def polarity(text: str) -> float:
    """What `TextBlob(text).polarity` gives for the text's start, in [−1, 1]."""
    return float(_analyzer()(text[:CHARACTERS_READ])[0])


@cache
def _analyzer() -> Any:
    from textblob.en import sentiment

    return sentiment


TEXTBLOB = Definition(
    name="textblob",
    kind="pretrained",
    description="TextBlob, a list of rated adjectives. English only; ignores the target.",
    options=Options,
    build=lambda options, context: Lexicon(polarity, threshold=0),
    languages=("en",),
    lexicon=True,
    warm_up=lambda: polarity("good"),
)
