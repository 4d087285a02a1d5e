"""Texts that state their own label, such as a review that begins with `Five Stars`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.labels import is_number, label_key

_SAMPLE = 600
_FEWEST_TEXTS = 20
_LEAST_SHARE = 0.03
_LEAST_RIGHT = 0.9
"""Of the texts that seem to state a label. Words that merely suit a label are right less often."""
_SPELT = (
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
    ["cero", "una", "dos", "tres", "cuatro", "cinco", "seis", "siete", "ocho", "nueve", "diez"],
)


class StatedLabels(NamedTuple):
    inputs: Texts
    """With the labels taken out."""
    rows: int
    example: str


def find_stated_labels(corpus: Corpus, inputs: Texts) -> StatedLabels | None:
    """None unless some way of writing a label is common and nearly always gives the true one."""
    names = _names(corpus.scale.labels)
    rows = np.random.default_rng(0).permutation(corpus.first_rows)[:_SAMPLE]
    sample = [(inputs.texts[row], corpus.labels[row]) for row in rows.tolist()]
    texts, wordings = inputs.texts, Counter[str]()
    for form in _forms(corpus.scale.labels, names):
        found = [(match, label) for text, label in sample if (match := form.search(text))]
        right = [(x[0], label) for x, label in found if names.get(x[1].lower()) == label]
        enough = max(_FEWEST_TEXTS, _LEAST_SHARE * len(sample), _LEAST_RIGHT * len(found))
        if len(right) >= enough and len({label for _, label in right}) > 1:
            wordings.update(wording.strip() for wording, _ in right)
            texts = [form.sub(" ", text) for text in texts]
            sample = [(form.sub(" ", text), label) for text, label in sample]
    if not wordings:
        return None
    changed = sum(before != after for before, after in zip(inputs.texts, texts, strict=True))
    return StatedLabels(replace(inputs, texts=texts), changed, wordings.most_common(1)[0][0])


def _names(labels: Sequence[str]) -> dict[str, int]:
    """Each way to write a label, in lower case, with its position on the scale."""
    names = {label.lower(): place for place, label in enumerate(labels)}
    short = Counter(label[:3] for label in names)
    for label, place in list(names.items()):
        if label.isalpha() and short[label[:3]] == 1:  # As in [NEG].
            names[label[:3]] = place
        if label.isdecimal() and int(label) <= 10:
            count = int(label)
            ways = [*(words[count] for words in _SPELT), f"{count}.0", "★" * count, "⭐" * count]
            names |= dict.fromkeys(filter(None, ways), place)
    return names


def _forms(labels: Sequence[str], names: dict[str, int]) -> Iterator[re.Pattern[str]]:
    """Patterns whose first group is a label's name."""

    def either(ways: Sequence[str]) -> str:
        longest_first = sorted(ways, key=len, reverse=True)
        return rf"(?<![\w★⭐-])({'|'.join(map(re.escape, longest_first))})(?![\w★⭐])"

    name = either(list(names))
    forms = [rf"\A\W{{0,3}}?{name}", rf"{name}\W{{0,3}}\Z"]
    if all(is_number(label_key(label)) for label in labels):
        unit = r"(?: ?(?:/|out of|de) ?(?:\d+|five|ten)(?: stars?)?|[ -]?(?:stars?|estrellas?))\b"
        named = r"(?:rating|rated|score|stars|label|sentiment)\W{1,3}?"
        forms = [name + unit, named + name, r"([★⭐]+)☆*", *forms]
    else:
        forms.append(name)
    return (re.compile(form, re.IGNORECASE) for form in forms)
