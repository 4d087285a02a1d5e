"""The key that gives each label on the labelling screen."""

import string
from collections.abc import Sequence

from sentikappa.core.labels import label_number

_LETTERS = [letter for letter in string.ascii_lowercase if letter not in "su"]
"""S skips, and U undoes."""


def label_keys(scale: Sequence[str]) -> list[str]:
    """A key for each label, or "" once they run out. A digit never gives another number.

    Words get 1, 2, 3 and so on. Where labels are numbers or carry them, as `1 - poor` does, a digit
    is the key of its own number, `-` is that of a lone negative one, and the rest get letters.
    """
    numbers = [label_number(label) or "" for label in scale]
    spare = iter(_LETTERS if any(numbers) else [*"1234567890", *_LETTERS])
    negatives = [number for number in numbers if number.startswith("-")]
    keys = []
    for number in numbers:
        if len(number) == 1 and number not in keys:
            keys.append(number)
        elif negatives == [number]:
            keys.append("-")
        else:
            keys.append(next(spare, ""))
    return keys
