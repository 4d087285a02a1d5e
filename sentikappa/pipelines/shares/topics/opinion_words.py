"""Words that say how good something is, and not what it is. They make no topic."""

import re
from functools import cache

from sentikappa.systems.lexicons.textblob import word_polarities

_STRONG = 0.4
"""Of TextBlob's polarity."""
_ADJECTIVE_ENDINGS = ("able", "ible", "ous", "ful", "less", "ly", "est")

_LAUGHTER = re.compile(r"a?([hj][aei])\1+[hj]?")
_SPANISH_ADJECTIVES = (
    "absurdo agradable agradecido alegre amable asqueroso bello bonito bueno contento "
    "decepcionado decepcionante desagradable desastroso divino encantado enfadado enojado "
    "espantoso espectacular estupendo estupido excelente fantastico fatal feliz feo genial "
    "guapo harto hermoso horrible horroroso impresentable inaceptable increible indignante "
    "insoportable inutil jodido lamentable lindo magnifico maldito malo maravilloso molesto "
    "nefasto patetico penoso perfecto pesimo precioso ridiculo satisfecho terrible tonto triste "
    "vergonzoso"
)
_SPANISH_OTHERS = (
    "adoro alegria amo amor asco decepcion desastre encanta encantan encanto felices felicidad "
    "felicidades gracias gusta gustan gustaria joder lastima mierda odio pena puta puto rabia "
    "recomiendo tristeza verguenza"
)


def is_opinion(word: str, language: str) -> bool:
    """`word` is in lower case, without accents. Laughter counts in any language."""
    known = {"en": _english, "es": _spanish}.get(language)
    return bool(_LAUGHTER.fullmatch(word)) or (known is not None and word in known())


@cache
def _english() -> frozenset[str]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    rated = {word for word, polarity in word_polarities().items() if abs(polarity) >= _STRONG}
    lexicon = SentimentIntensityAnalyzer().lexicon
    return frozenset(rated | {word for word in lexicon if word.endswith(_ADJECTIVE_ENDINGS)})


@cache
def _spanish() -> frozenset[str]:
    words = set(_SPANISH_OTHERS.split())
    for word in _SPANISH_ADJECTIVES.split():
        if word.endswith("o"):
            words |= {word[:-1] + end for end in ("o", "a", "os", "as", "isimo", "isima")}
        else:
            words |= {word, f"{word.removesuffix('e')}es"}
    return frozenset(words)
