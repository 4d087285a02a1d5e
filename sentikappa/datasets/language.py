"""Which language a dataset's texts are in."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

_ISO_639_1 = (
    "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da "
    "de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy "
    "hz ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg "
    "li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or "
    "os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta "
    "te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu"
)
_CODES = frozenset(_ISO_639_1.split())
_SURELY_ENGLISH = re.compile(
    "the|and|you|your|this|that|with|have|not|but|are|they|was|is|it|of|for|very|what|just|"
    "good|great|love|nice|bad"
)
_NOT_LANGUAGE = re.compile(r"https?://\S*|[@#]\w+|[a-z]*\d[a-z\d]*")
_WORD = re.compile(r"[^\W\d_]+")
_TEXTS, _CHARACTERS = 200, 300
_FEWEST_WORDS = 8


def language_code(given: str) -> str:
    """The code in lower case. Raises `ValueError`, for pydantic, if no language has it."""
    code = given.strip().lower()
    if code not in _CODES:
        raise ValueError("No language has this ISO 639-1 code. Examples: en, es, zh, ar, ja")
    return code


def detect_language(texts: Sequence[str]) -> str:
    """The language of a sample of the texts; English unless there is good evidence of another.

    Single short texts mislead any detector, so it sees them joined, and only once they are known
    not to be made of English words. That also spares most files the second that it takes to load.
    """
    sample = dict.fromkeys(text[:_CHARACTERS] for text in texts[:: 1 + len(texts) // _TEXTS])
    joined = _NOT_LANGUAGE.sub(" ", "\n".join(sample).lower())
    words = _WORD.findall(joined)
    letters = "".join(words)
    if sum(letter > "\u024f" for letter in letters) > len(letters) / 4:  # Not the Latin script.
        return _likeliest(joined, besides="en")[0]
    distinct = {word for word in words if len(word) > 2}
    if len(distinct) < _FEWEST_WORDS or sum(
        map(bool, map(_SURELY_ENGLISH.fullmatch, words))
    ) > 0.1 * len(words):
        return "en"
    from spellchecker import SpellChecker

    if len(SpellChecker(language="en").known(distinct)) > 0.6 * len(distinct):
        return "en"
    code, confidence = _likeliest(joined)
    return code if confidence > 0.5 else "en"


def _likeliest(text: str, besides: str = "") -> tuple[str, float]:
    ranked: list[tuple[str, float]] = _detector().rank(text)
    return next(entry for entry in ranked if entry[0] in _CODES and entry[0] != besides)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
