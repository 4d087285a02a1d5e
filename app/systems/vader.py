"""VADER (Hutto and Gilbert, 2014), with the library's exact scores.

The library lower-cases the whole text again for each rated word, so its time is quadratic. Here
its own rules run on the few neighbours that they look at. They are internals, hence the exact pin
in pyproject.toml; the tests hold the scores equal to `polarity_scores`.
"""

from functools import cache
from string import punctuation
from typing import Any, NamedTuple

from vaderSentiment.vaderSentiment import (
    BOOSTER_DICT,
    SentimentIntensityAnalyzer,
    allcap_differential,
)

from app.systems.definition import Definition, Options
from app.systems.lexicon import CHARACTERS_READ, Lexicon

_WORDS_BEFORE = 3
_WORDS_AFTER = 2


class _Neighbourhood(NamedTuple):
    """The fields of the library's `SentiText` that its rules read."""

    words_and_emoticons: list[str]
    is_cap_diff: bool


def compound(text: str) -> float:
    """VADER's overall score of the text's start, in [−1, 1]."""
    analyzer = _analyzer()
    text = _spell_out_emoji(text[:CHARACTERS_READ], analyzer.emojis)
    # What has under three characters without its punctuation may be an emoticon, and keeps it.
    words = [bare if len(bare := word.strip(punctuation)) > 2 else word for word in text.split()]
    lowered = [word.lower() for word in words]
    some_capitals = allcap_differential(words)

    # Unrated words add nothing; only "but" must keep its place among the rated ones.
    rated = _rated_words()
    places = [place for place, word in enumerate(lowered) if word in rated or word == "but"]
    valences: list[float] = []
    for place in places:
        if lowered[place : place + 2] == ["kind", "of"]:
            valences.append(0)
            continue
        start = max(0, place - _WORDS_BEFORE)
        near = _Neighbourhood(words[start : place + _WORDS_AFTER + 1], some_capitals)
        analyzer.sentiment_valence(0, near, words[place], place - start, valences)
    valences = analyzer._but_check([lowered[place] for place in places], valences)
    return float(analyzer.score_valence(valences, text)["compound"])


def _spell_out_emoji(text: str, descriptions: dict[str, str]) -> str:
    if not text.isascii():
        for emoji in descriptions.keys() & set(text):
            text = text.replace(emoji, f" {descriptions[emoji]}")
    return text


@cache
def _analyzer() -> Any:
    return SentimentIntensityAnalyzer()


@cache
def _rated_words() -> frozenset[str]:
    return frozenset(_analyzer().lexicon.keys() - BOOSTER_DICT.keys())


VADER = Definition(
    name="vader",
    kind="pretrained",
    description="VADER, a word list with rules for social media. English only; ignores the target.",
    options=Options,
    build=lambda options, context: Lexicon(compound, threshold=0.05),
    languages=("en",),
    lexicon=True,
    warm_up=_rated_words,
)
