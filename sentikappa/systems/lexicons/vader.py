"""VADER (Hutto and Gilbert, 2014), with the library's exact scores.

The library lower-cases the whole text again for each rated word, so its time is quadratic. Here
its own rules run on the few neighbours that they look at, and only where one of those could set a
rule off. They are internals, hence the exact pin in pyproject.toml; the tests hold the scores equal
to `polarity_scores`.
"""

from functools import cache
from itertools import compress, count
from string import punctuation
from typing import Any, NamedTuple

from vaderSentiment.vaderSentiment import (
    BOOSTER_DICT,
    NEGATE,
    SPECIAL_CASES,
    SentimentIntensityAnalyzer,
    allcap_differential,
)

from sentikappa.systems.definition import Definition
from sentikappa.systems.lexicons.lexicon import Lexicon, LexiconOptions, pieces

_WORDS_BEFORE = 3
_WORDS_AFTER = 2
_CUES = frozenset(
    max(phrase.split(), key=len)
    for phrase in (*NEGATE, *BOOSTER_DICT, *SPECIAL_CASES, "no", "least", "so", "this")
)
"""No rule changes a word's rating without one of these nearby, an "n't", or capitals."""


class _Neighbourhood(NamedTuple):
    """The fields of the library's `SentiText` that its rules read."""

    words_and_emoticons: list[str]
    is_cap_diff: bool


def compound(text: str) -> float:
    """VADER's overall score of the text, in [−1, 1]."""
    valences = [valence for piece in pieces(text) for valence in _valences(piece)]
    return float(_analyzer().score_valence(valences, text)["compound"])


def _valences(text: str) -> list[float]:
    analyzer = _analyzer()
    text = _spell_out_emoji(text, analyzer.emojis)
    # What has under three characters without its punctuation may be an emoticon, and keeps it.
    words = [bare if len(bare := word.strip(punctuation)) > 2 else word for word in text.split()]
    lowered = [*map(str.lower, words)]

    # Unrated words add nothing; only "but" must keep its place among the rated ones.
    places = [*compress(count(), map(_rated_words().__contains__, lowered))]
    valences: list[float] = []
    some_capitals = allcap_differential(words)
    for place in places:
        span = slice(max(0, place - _WORDS_BEFORE), place + _WORDS_AFTER + 1)
        near, word = lowered[span], words[place]
        if _CUES.isdisjoint(near) and "n't" not in " ".join(near) and not word.isupper():
            valences.append(analyzer.lexicon.get(lowered[place], 0))
        elif lowered[place : place + 2] == ["kind", "of"]:
            valences.append(0)
        else:
            around = _Neighbourhood(words[span], some_capitals)
            analyzer.sentiment_valence(0, around, word, place - span.start, valences)
    return list(analyzer._but_check([lowered[place] for place in places], valences))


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
    return frozenset(_analyzer().lexicon.keys() - BOOSTER_DICT.keys() | {"but"})


VADER = Definition(
    name="vader",
    kind="pretrained",
    description="VADER, a word list with rules for social media. English only; ignores the target.",
    options=LexiconOptions,
    build=lambda options, context: Lexicon(compound, 0.05, options.straighten_quotes),
    languages=("en",),
    lexicon=True,
    title="VADER",
    summary="A word list with rules for social media.",
    needs_order=True,
    warm_up=_rated_words,
)
