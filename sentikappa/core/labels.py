"""From labels as people write them to positions on an ordered scale."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from sentikappa.core.arrays import Labels
from sentikappa.core.scale import Scale
from sentikappa.errors import InvalidInput

RawLabel = str | int | float | bool

# A comma before three digits may group thousands, so it is no decimal mark.
_NUMBER = re.compile(
    r"([+-]?(?:\d{1,30}(?:\.\d{0,30}|,\d\d?)?|\.\d{1,30})(?:e[+-]?\d\d?)?)"
    r"(?:(?: out of \d+)? ?(?:stars?|estrellas?))?",
    re.ASCII,
)
_FAMILIES: tuple[Mapping[int, str], ...] = (
    {
        -2: "very negative,very neg,extremely negative,strongly negative,muy negativo,muy negativa,"
        "n+,--,very bad,terrible,awful,muy malo",
        -1: "negative,neg,n,negativo,negativa,-,bad,poor,malo,mala",
        0: "neutral,neu,neut,neutro,neutra,ok,okay,average,regular",
        1: "positive,pos,p,positivo,positiva,+,good,bueno,buena",
        2: "very positive,very pos,extremely positive,strongly positive,muy positivo,muy positiva,"
        "p+,++,very good,excellent,great,muy bueno",
    },
    {-1: "against,en contra", 0: "none,neutral,neither", 1: "favor,favour,in favor,a favor"},
    {-1: "false", 1: "true"},
    {-1: "no", 1: "yes"},
)
_MEANINGS = tuple(
    {word: rank for rank, words in family.items() for word in words.split(",")}
    for family in _FAMILIES
)
_SHOWN_LABELS = 20
_SHOWN_CHARACTERS = 40


class LabelOutsideScale(InvalidInput):
    """Says at which position the first such value stands, so that a reader can name its line."""

    def __init__(self, label: str, position: int, scale: Scale, counts: Mapping[str, int]) -> None:
        super().__init__(
            f"The label '{label[:_SHOWN_CHARACTERS]}' is not among `labels` "
            f"({', '.join(scale.labels)}). Add it there.",
            field="labels",
            label=label[:_SHOWN_CHARACTERS],
            label_counts=_commonest(counts),
        )
        self.position = position


def folded(text: str) -> str:
    """Without what case, spacing and Unicode's variant forms tell apart."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def label_key(value: RawLabel) -> str:
    """A label's identity: `1`, `1.0` and `" +1"` are one label, as are `Good` and `good`."""
    word = folded(str(value))
    number = _NUMBER.fullmatch(word.replace("−", "-").replace("–", "-"))
    if number is None:
        return word
    amount = Decimal(number[1].replace(",", "."))
    return format(amount.normalize(), "f") if amount else "0"


def is_number(key: str) -> bool:
    return _NUMBER.fullmatch(key) is not None


def word_rank(key: str) -> int | None:
    """Where a well-known word stands, from −2 (very negative) to 2."""
    return next((ranks[_word(key)] for ranks in _MEANINGS if _word(key) in ranks), None)


def encode(
    values: Sequence[RawLabel],
    labels: Sequence[RawLabel] | None,
    *,
    max_labels: int,
    dropped: Collection[RawLabel] = (),
) -> tuple[Scale, Labels]:
    """The scale, as given in `labels` or else inferred, and each value's position on it.

    `dropped` are labels whose rows were left out: they do not come back as gaps.
    """
    if bool in set(map(type, values)):
        values = [str(value) for value in values]  # In a dict, True and 1 are one key.
    keys: dict[RawLabel, str] = {}
    counts: Counter[str] = Counter()
    for value, count in Counter(values).items():
        keys[value] = label_key(value)
        counts[keys[value]] += count
    if labels is None:
        scale = _infer(counts, max_labels, {label_key(label) for label in dropped})
    else:
        scale = _given(labels, max_labels)
    places = {label: place for place, label in enumerate(scale.labels)}
    for value, key in keys.items():
        if key not in places:
            raise LabelOutsideScale(key, values.index(value), scale, counts)
    place_of = {value: places[key] for value, key in keys.items()}
    return scale, np.fromiter(map(place_of.__getitem__, values), np.int8, len(values))


def _given(labels: Sequence[RawLabel], max_labels: int) -> Scale:
    if not 0 < len(labels) <= max_labels:
        raise InvalidInput(
            f"`labels` lists {len(labels):,} labels; a scale has up to {max_labels}.",
            field="labels",
        )
    keys = tuple(map(label_key, labels))
    if "" in keys or len(set(keys)) < len(keys):
        raise InvalidInput("`labels` must name each label once, and none blank.", field="labels")
    return Scale(keys)


def _infer(counts: Mapping[str, int], max_labels: int, dropped: Collection[str]) -> Scale:
    if len(counts) > max_labels:
        raise _refusal(f"There are {len(counts):,} labels; the limit is {max_labels}", counts)
    if "" in counts:
        raise _refusal("Some labels are blank", counts)
    if len(counts) < 2:
        return Scale(tuple(counts))
    if all(map(is_number, counts)):
        return _numeric_scale(counts, max_labels, dropped)
    for ranks in _MEANINGS:
        if all(_word(key) in ranks for key in counts):
            by_rank = {ranks[_word(key)]: key for key in counts}
            if len(by_rank) < len(counts):
                raise _refusal("Some labels seem to mean the same", counts)
            return Scale(tuple(by_rank[rank] for rank in sorted(by_rank)))
    raise _refusal("The labels have no evident order", counts)


def _numeric_scale(counts: Mapping[str, int], max_labels: int, dropped: Collection[str]) -> Scale:
    points = sorted(map(Fraction, counts))
    low, high = points[0], points[-1]
    if low < 0 and high != -low:
        raise _refusal(
            "The labels go below zero but not equally far above, so one may be a code such as "
            "'mixed'",
            counts,
        )
    unit = math.lcm(*(point.denominator for point in points))
    step = Fraction(math.gcd(*(int((point - low) * unit) for point in points)), unit)
    steps = int((high - low) / step)
    if steps < max_labels + len(dropped):
        filled = (low + step * place for place in range(steps + 1))
        keys = (label_key(str(Decimal(point.numerator) / point.denominator)) for point in filled)
        scale = Scale(tuple(key for key in keys if key in counts or key not in dropped))
        if len(scale) <= max_labels:
            return scale
    raise _refusal(f"With its gaps filled the scale has over {max_labels} points", counts)


def _word(key: str) -> str:
    return re.sub(r"(?<=\w)[_-](?=\w)", " ", key)


def _commonest(counts: Mapping[str, int]) -> dict[str, int]:
    """Whole, so that a page can send them back in order."""
    return dict(Counter(counts).most_common(_SHOWN_LABELS))


def _refusal(cause: str, counts: Mapping[str, int]) -> InvalidInput:
    shown = _commonest(counts)
    found = ", ".join(f"'{label[:_SHOWN_CHARACTERS]}' ({n:,})" for label, n in shown.items())
    return InvalidInput(
        f"{cause}. Found: {found}{', …' if len(counts) > len(shown) else ''}. Give the scale, "
        "lowest first, in `labels`.",
        field="labels",
        label_counts=shown,
    )
