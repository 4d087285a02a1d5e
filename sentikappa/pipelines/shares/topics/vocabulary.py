"""The words of some texts that could name a subject, with the forms of one word taken together."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex
from scipy import sparse

from sentikappa.core.arrays import Floats
from sentikappa.core.word_lists import is_mentioned
from sentikappa.pipelines.shares.topics.opinion_words import is_opinion
from sentikappa.systems.tokens import plain

_LONGEST_TEXT = 1_500
_EVERYDAY = 450e-6
"""A word that makes up more of everyday speech, as "help" and "time" do, names no subject."""
_RARE = 2e-6
"""How common a word is taken to be at least, also if no dictionary has it."""
_STOP_WORD_DISCOUNT = 6
"""Lists of stop words also hold "bill" and "website", which count if they stand out enough."""

_UNSPACED = r"\p{Han}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_NOT_WORDS = regex.compile(r"https?://\S*|www\.\S+|@\w+|&\w+;|<[^<>]{1,20}>")
_WORD = regex.compile(
    rf"(?V1)\b[[\p{{L}}\p{{M}}]--[{_UNSPACED}\p{{Hiragana}}]]{{2,30}}(?:'\p{{L}}+)?\b"
)
_UNSPACED_PAIR = regex.compile(rf"[{_UNSPACED}]{{2}}")
_IRREGULAR_FORMS = {
    "es": "iba iban ibas ido fui fuimos vaya vas ves vi visto digo diga digan dices dije dicen "
    "dijeron hice hicimos hiciera haga hagan pude pudo pueda puedes quiero quieres quiere quieren "
    "quise pongo pone puse pusieron salgo sale salga vengo viene vienen vino doy den dieron "
    "siento sientes siente entiendo entiende pienso piensa sigo sigue siguen vuelvo vuelve "
    "empiezo empieza encuentro recuerdo sepa sabes"
}
"""Of everyday verbs. The dictionaries lack them, and no stem leads from them to their verb."""
_STEMMERS = {
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "es": "spanish", "eu": "basque", "fi": "finnish", "fr": "french",
    "hi": "hindi", "hu": "hungarian", "id": "indonesian", "it": "italian", "nl": "dutch",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish",
    "tr": "turkish",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Each term is a stem. Arrays have a place for each."""

    forms: list[list[str]]
    """The ways in which each is written, the commonest first."""
    occurs: sparse.csr_array
    """A row for each text, with 1 for each term that it has."""
    keyness: Floats
    """How many times commoner it is here than in everyday speech. NaN where that is not known."""
    word_counts: Counter[str]
    """Of all words, also those that are no term."""


def read_vocabulary(
    texts: Sequence[str], language: str, left_out: Sequence[str] = ()
) -> Vocabulary:
    """Leaves out everyday words, bare opinions such as "awful", and the words in `left_out`."""
    words = [_words(text) for text in texts]
    counts = Counter(word for text in words for word in text)
    stem, everyday = _stemmer(language), _everyday_shares(language)
    families = defaultdict(list)
    for word, count in counts.most_common():
        if count > 1 and "'" not in word and not word.startswith("http"):
            families[_unaccented(stem(word))].append(word)
    names = _words(" ".join(left_out).replace("@", ""))
    prefixes = tuple(word for word in left_out if word.endswith("*"))
    stop_words = _stop_words(language)
    # The dictionaries lack some of the commonest words, such as conjugated verbs.
    unwanted = (stop_words - everyday.keys()) | set(map(_unaccented, names))
    forms, keyness, total = [], [], counts.total()
    for root, family in families.items():
        bare = {_unaccented(word) for word in family}
        usual = [everyday.get(word, 0) for word in bare]
        if not any(usual):  # A dictionary may have only a verb's infinitive.
            usual = [_shares_of_common_stems(language).get(root, 0)]
        is_short = len(family[0]) < 3 and not _UNSPACED_PAIR.match(family[0])
        if is_short or max(usual) > _EVERYDAY or unwanted & bare:
            continue
        if is_opinion(_unaccented(family[0]), language) or is_mentioned(family[0], prefixes):
            continue
        forms.append(family)
        here = sum(counts[word] for word in family) / total
        if _unaccented(family[0]) in stop_words:
            here /= _STOP_WORD_DISCOUNT
        keyness.append(here / max(sum(usual), _RARE) if everyday else np.nan)
    places = {word: place for place, family in enumerate(forms) for word in family}
    terms = [sorted({places[word] for word in text if word in places}) for text in words]
    starts = np.cumsum([0, *map(len, terms)])
    columns = np.array([term for text in terms for term in text], np.intp)
    occurs = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(texts), len(forms)))
    return Vocabulary(forms, occurs, np.array(keyness), counts)


def _words(text: str) -> list[str]:
    """In a script without spaces, each two neighbouring characters stand in for a word."""
    text = _NOT_WORDS.sub(" ", plain(text[:_LONGEST_TEXT]))
    pairs = [] if text.isascii() else _UNSPACED_PAIR.findall(text, overlapped=True)
    return [*_WORD.findall(text), *pairs]


def _unaccented(word: str) -> str:
    """As people type in haste: without accents or an apostrophe."""
    if not word.isascii():
        word = regex.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return word.replace("'", "")


def _stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer

    return snowballstemmer.stemmer(_STEMMERS[language]).stemWord if language in _STEMMERS else str


@cache
def _everyday_shares(language: str) -> dict[str, float]:
    """Each word's share of everyday speech, if the language has a spelling dictionary."""
    from spellchecker import SpellChecker

    shares = defaultdict[str, float](float)
    if language in SpellChecker.languages():
        frequency = SpellChecker(language=language).word_frequency
        for word, count in frequency.dictionary.items():
            if count > _RARE * frequency.total_words:
                shares[_unaccented(word)] += count / frequency.total_words
    return dict(shares)


@cache
def _shares_of_common_stems(language: str) -> dict[str, float]:
    stem, shares = _stemmer(language), defaultdict[str, float](float)
    for word, share in _everyday_shares(language).items():
        if share > _EVERYDAY / 20:
            shares[stem(word)] += share
    return dict(shares)


@cache
def _stop_words(language: str) -> frozenset[str]:
    from stop_words import safe_get_stop_words

    words = [*safe_get_stop_words(language), *_IRREGULAR_FORMS.get(language, "").split()]
    return frozenset(map(_unaccented, words))
