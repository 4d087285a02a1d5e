"""How hard English texts are to read, and how they are spelled.

The formulas and the ways of counting words and sentences are textstat's. That library itself needs
a pronouncing dictionary which it downloads or takes from a GPL package, so here syllables are
counted by rule.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from readability.langdata import LANGDATA
from spellchecker import SpellChecker

from sentikappa.core.arrays import Floats
from sentikappa.systems.parallel import map_in_processes
from sentikappa.systems.tokens import Lists, number_words, plain

_PUNCTUATION = re.compile(r"[^\w\s']|'(?![tsd]|ve|ll|re)")
_SENTENCE_END = re.compile(r"[.!?]+")
_PUNCTUATION_WITHIN_SENTENCE = re.compile(r"[^\w\s.!?]")
_SPELLED_WORD = re.compile(r"(?<![\w'])[a-z]+(?:'[a-z]+)?(?!\w)")
_SILENT_ENDING = re.compile(r"(?<=[^aeioutd])ed$|(?<=[^aeiouscxzghl])es$")
_LONGEST_WORD = 40
_GRADE_BY_EASE = np.array([13, 13, 13, 12, 11, 10, 8, 7, 6, 5, 13])
"""By tens of Flesch's score. textstat gives 13 to whatever is off the scale, at either end."""


class Ease(NamedTuple):
    """By text, NaN for one without words."""

    flesch_reading_ease: Floats
    dale_chall: Floats
    consensus_grade: Floats


def ease(texts: Sequence[str]) -> Ease:
    vocabulary, lists = number_words(texts, lambda text: _PUNCTUATION.sub("", plain(text)).split())
    by_word = np.array([_syllables(word) for word in vocabulary])
    easy = LANGDATA["en"]["basicwords"]
    unfamiliar = np.array([word not in easy for word in vocabulary], np.bool_)

    words = np.diff(lists.starts).astype(np.float64)
    words[words == 0] = np.nan
    sentences, token_lengths = np.hstack([*map_in_processes(_shapes, texts)])
    length = words / sentences
    syllables = _totals(by_word, lists) / words
    long_words = _totals(by_word >= 3, lists)
    hard = 100 * _totals(unfamiliar, lists) / words
    letters = _totals(np.array([len(word.replace("'", "")) for word in vocabulary]), lists) / words

    flesch = 206.835 - 1.015 * length - 84.6 * syllables
    dale_chall = 0.1579 * hard + 0.0496 * length + 3.6365 * (hard > 5)
    linsear = (words + 2 * long_words) / sentences
    grades = [
        0.39 * length + 11.8 * syllables - 15.59,  # Flesch–Kincaid
        1.043 * np.sqrt(30 * long_words / sentences) + 3.1291,  # SMOG
        5.8 * letters - 29.6 / length - 15.8,  # Coleman–Liau
        4.71 * token_lengths + 0.5 * length - 21.43,  # automated readability index
        dale_chall,
        linsear / 2 - (linsear <= 20),
        0.4 * (length + 100 * _totals(unfamiliar & (by_word >= 3), lists) / words),  # Gunning fog
    ]
    return Ease(flesch, dale_chall, _consensus(grades, flesch))


def misspelled_shares(texts: Sequence[str]) -> Floats:
    """By text, the share of its words that the dictionary lacks; NaN without words."""
    vocabulary, lists = number_words(texts, lambda text: _SPELLED_WORD.findall(plain(text)))
    dictionary, words = _dictionary(), np.diff(lists.starts)
    unknown = np.array([word not in dictionary for word in vocabulary], np.bool_)
    shares: Floats = _totals(unknown, lists) / np.where(words, words, np.nan)
    return shares


def _shapes(texts: Sequence[str]) -> Floats:
    """Each text's number of sentences, and the mean length of what stands between its spaces."""
    return np.array([[*map(_sentences, texts)], [_mean_length(text.split()) for text in texts]])


def _consensus(grades: list[Floats], flesch: Floats) -> Floats:
    """Each formula votes for the grades around its own; the first of the commonest wins."""
    tens = np.clip(np.nan_to_num(flesch) // 10, 0, 10).astype(np.intp)
    by_ease = _GRADE_BY_EASE[tens]
    votes = [rounded(grade) for grade in grades for rounded in (np.floor, np.ceil, np.round)]
    votes[3:3] = [by_ease, np.where(by_ease == 8, 9, np.nan)]
    ballots = np.array(votes, np.float32)
    support = np.stack([(ballots == ballot).sum(0, dtype=np.int8) for ballot in ballots])
    return np.where(np.isnan(flesch), np.nan, ballots[support.argmax(0), np.arange(len(flesch))])


def _totals(by_word: np.ndarray, lists: Lists) -> Floats:
    running = np.concatenate([[0], np.cumsum(by_word[lists.items], dtype=np.float64)])
    return np.diff(running[lists.starts])


def _sentences(text: str) -> int:
    """Fragments of one or two words do not count."""
    parts = _SENTENCE_END.split(_PUNCTUATION_WITHIN_SENTENCE.sub("", text))
    return max(1, sum(len(part.split(maxsplit=2)) > 2 for part in parts))


def _syllables(word: str) -> int:
    spoken = _SILENT_ENDING.sub("", word[:_LONGEST_WORD])
    return max(1, int(LANGDATA["en"]["syllables"](spoken)))


def _mean_length(tokens: list[str]) -> float:
    return sum(map(len, tokens)) / (len(tokens) or 1)


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker(language="en")
