"""A spreadsheet may close with its sum, its mean and so on, which can pass for labels."""

import re
from collections import Counter
from collections.abc import Sequence

from sentikappa.core.labels import is_number
from sentikappa.reading.names import (
    AVERAGES,
    BESIDE_A_SUMMARY,
    LONGEST_NAME,
    SUMMARIES,
    looks_like_label,
)

MOST_SUMMARIES = 10


def count_summaries(closing: Sequence[tuple[str, str]], written: Counter[str]) -> int:
    """How many of the last rows, given as text and label, sum up the others.

    `written` counts all rows' labels as the file has them, before any is renamed or left out.
    """
    for start in range(len(closing)):
        if all(_may_sum_up(*row) for row in closing[start:]):
            above = written - Counter(label for _, label in closing[start:])
            if all(_sums_up(*row, above) for row in closing[start:]):
                return len(closing) - start
    return 0


def _may_sum_up(text: str, label: str) -> bool:
    named = len(text) <= LONGEST_NAME and not SUMMARIES.isdisjoint(_words(text))
    return is_number(label) and (named or is_number(text.strip()))


def _sums_up(text: str, label: str, above: Counter[str]) -> bool:
    words, value = _words(text), float(label)
    numbers = [(float(key), count) for key, count in above.items() if is_number(key)]
    rows, total = sum(count for _, count in numbers), sum(key * count for key, count in numbers)
    off_the_mean = abs(total / rows - value) if rows else float("inf")
    if words <= SUMMARIES | BESIDE_A_SUMMARY:
        # `Average` is also a review, unless its number is the rounded mean of those above.
        return AVERAGES.isdisjoint(words) or not looks_like_label(label) or off_the_mean <= 0.5
    # `Total waste` is a review too. Only its number can show that `Total positive` is not.
    is_the_mean = off_the_mean <= 0.05 and not looks_like_label(label)
    return label not in above and rows > MOST_SUMMARIES and (value in (rows, total) or is_the_mean)


def _words(text: str) -> set[str]:
    return set(re.split(r"[\s.:]+", text.lower())) - {""}
