"""What can be counted in each text, measured once for all the studies that want it."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from sentikappa.core.arrays import Floats
from sentikappa.core.corpus import Texts
from sentikappa.core.elements import MARKS, strip_elements
from sentikappa.studies import reading_ease

ENGLISH_ONLY = "This measure is defined for English only."


class Traits:
    def __init__(self, inputs: Texts) -> None:
        self.texts = inputs.texts
        # The target's handle goes too: it is no word, and would count as a long misspelled one.
        self.bare_texts = strip_elements(Texts(inputs.texts), list(MARKS)).texts
        self.english = inputs.language == "en"

    @cached_property
    def lengths(self) -> Floats:
        return np.array([len(text.split()) for text in self.texts], np.float64)

    @cached_property
    def bare_ease(self) -> reading_ease.Ease:
        return reading_ease.ease(self.bare_texts)

    @cached_property
    def misspelled(self) -> Floats:
        return reading_ease.misspelled_shares(self.bare_texts)


_KNOWN: WeakKeyDictionary[Texts, Traits] = WeakKeyDictionary()


def traits_of(inputs: Texts) -> Traits:
    if inputs not in _KNOWN:
        _KNOWN[inputs] = Traits(inputs)
    return _KNOWN[inputs]
