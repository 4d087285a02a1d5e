"""From labels as people write them to positions on an ordered scale."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from sentikappa.core.arrays import Labels
from sentikappa.core.scale import Scale
from sentikappa.core.values import folded, value_key
from sentikappa.errors import InvalidInput

RawLabel = str | int | float | bool

# A comma before three digits may group thousands, so it is no decimal mark.
_NUMBER = re.compile(
    r"([+-]?(?:\d{1,30}(?:\.\d{0,30}|,\d\d?)?|\.\d{1,30})(?:e[+-]?\d\d?)?)"
    r"(?:(?: out of \d+)? ?(?:stars?|estrellas?))?",
    re.ASCII,
)
_DECORATED = re.compile(
    r"(?:(?:label|sentiment): )?([*_`\"']*)[“‘]?(\w(?:.*\w)?)\.?[”’]?\1\.?", re.DOTALL
)
_NUMBERED = re.compile(
    r"(?:label_)?(?P<first>[+-]?\d\d?)(?: ?[-–:=.)] ?(?P<name>\D+)| \((?P<bracketed>\D+)\)|/\d\d?)?"
    r"|(?P<before>\D+) \((?P<last>[+-]?\d\d?)\)"
)
_FAMILIES: tuple[Mapping[float, str], ...] = (
    {
        -2.5: "terrible,awful,pesimo,pesima",
        -2: "n+,--",
        -1: "negative,neg,n,negativo,negativa,-,bad,poor,malo,mala,mal,dissatisfied,unsatisfied,"
        "insatisfecho,insatisfecha,unhappy,unfavorable,unfavourable,disagree,unlikely,detractor",
        0: "neutral,neu,neut,neutro,neutra,ok,okay,average,regular,fair,passive",
        1: "positive,pos,p,positivo,positiva,+,good,bueno,buena,bien,satisfied,satisfecho,"
        "satisfecha,happy,favorable,favourable,agree,likely,promoter",
        2: "p+,++",
        2.25: "great",
        2.5: "excellent,excelente",
    },
    {-1: "against,en contra", 0: "none,neutral,neither", 1: "favor,favour,in favor,a favor"},
    {-1: "false", 1: "true"},
    {-1: "no", 1: "yes"},
)
_DEGREES = {
    **dict.fromkeys(["somewhat", "slightly", "algo"], 0.5),
    **dict.fromkeys(["very", "strongly", "highly", "muy"], 2),
    **dict.fromkeys(["extremely", "completely", "totalmente"], 3),
}
_JOINT = re.compile(r"[_-](?<=\w.)(?=\w)")
_NEITHER = re.compile(r"neither \w+ n?or \w+|ni \w+ ni \w+")
_MEANINGS = tuple(
    {word: rank for rank, words in family.items() for word in words.split(",")}
    for family in _FAMILIES
)
_NO_ANSWER_CODES = {8, 9, 77, 88, 97, 98, 99, 999}
_LONGEST_DECORATED = 100
_SHOWN_LABELS, _QUOTED_LABELS = 50, 12
_SHOWN_CHARACTERS = 40


class LabelOutsideScale(InvalidInput):
    """Says at which position the first such value stands, so that a reader can name its line."""

    def __init__(self, label: str, position: int, scale: Scale, counts: Mapping[str, int]) -> None:
        super().__init__(
            f"The label '{label[:_SHOWN_CHARACTERS]}' is not on the scale "
            f"({', '.join(scale.labels)}).",
            "Add it to $labels.",
            code="label_outside_scale",
            field="labels",
            label=label[:_SHOWN_CHARACTERS],
            label_counts=commonest(counts),
        )
        self.position = position


def label_key(value: RawLabel) -> str:
    """A label's identity: `1`, `1.0` and `" +1"` are one label, as are `good` and `**Good.**`."""
    word = folded(str(value))
    if len(word) < _LONGEST_DECORATED and (decorated := _DECORATED.fullmatch(word)):
        word = decorated[2]
    number = _NUMBER.fullmatch(word.replace("−", "-").replace("–", "-"))
    if number is None:
        return word
    amount = Decimal(number[1].replace(",", "."))
    return format(amount.normalize(), "f") if amount else "0"


def is_number(key: str) -> bool:
    return _NUMBER.fullmatch(key) is not None


def label_number(key: str) -> str | None:
    """The number that a label is or carries, as `1 - very poor` and `good (4)` do."""
    if is_number(key):
        return key
    parts = _NUMBERED.fullmatch(key)
    return parts and str(int(parts["first"] or parts["last"]))


def word_rank(key: str) -> float | None:
    """Where a well-known word stands: negative is −1, neutral 0, and very positive 2."""
    degree, word = _degree_and_word(key)
    return next((degree * ranks[word] for ranks in _MEANINGS if word in ranks), None)


def _degree_and_word(key: str) -> tuple[float, str]:
    """`1 - very_poor` is twice `poor`."""
    if parts := _NUMBERED.fullmatch(key):
        key = parts["name"] or parts["bracketed"] or parts["before"] or ""
    words = _JOINT.sub(" ", key).replace("é", "e").removesuffix("/a").removesuffix("(a)")
    first, _, rest = words.partition(" ")
    if first in _DEGREES:
        return _DEGREES[first], rest
    return 1, "neutral" if _NEITHER.fullmatch(words) else words


def encode(
    values: Sequence[RawLabel],
    labels: Sequence[RawLabel] | None,
    *,
    max_labels: int,
    dropped: Collection[RawLabel] = (),
    ordered: bool = True,
) -> tuple[Scale, Labels]:
    """The scale, as given in `labels` or else inferred, and each value's position on it.

    `dropped` are labels whose rows were left out: they do not come back as gaps. Labels that
    are not `ordered` are listed alphabetically.
    """
    if bool in set(map(type, values)):
        values = [str(value) for value in values]  # In a dict, True and 1 are one key.
    written, counts = Counter(values), Counter[str]()
    keys = {value: label_key(value) for value in written}
    commonest_first = [keys[value] for value, _ in written.most_common()]
    spellings = commonest_first if labels is None else list(map(label_key, labels))
    present, spelling_of = set(spellings), {value_key(key): key for key in reversed(spellings)}
    for value, count in written.items():
        key = keys[value]
        if labels is None or key not in present:
            key = keys[value] = spelling_of.get(value_key(key), key)
        # In Spanish, `satisfecha` beside `satisfecho` is the same label.
        is_apart = labels is not None and key in present
        if (
            key.endswith("a")
            and f"{key[:-1]}o" in present
            and not is_apart
            and word_rank(key) is not None
        ):
            keys[value] = f"{key[:-1]}o"
        counts[keys[value]] += count
    if labels is None:
        listed = _infer(counts, max_labels, set(map(label_key, dropped)), ordered)
    else:
        listed = _given(labels, max_labels)
    scale = Scale(tuple(listed), ordered)
    places = {label: place for place, label in enumerate(scale.labels)}
    for value, key in keys.items():
        if key not in places:
            raise LabelOutsideScale(key, values.index(value), scale, counts)
    place_of = {value: places[key] for value, key in keys.items()}
    return scale, np.fromiter(map(place_of.__getitem__, values), np.int8, len(values))


def stated_order(keys: Sequence[str]) -> list[str]:
    """The scale of a column whose type lists its labels in order, as an ordered Categorical does.

    Well-known words still say which end is the negative one.
    """
    ranks = [rank for rank in map(word_rank, keys) if rank is not None]
    sides = np.sign(ranks).tolist()
    if sides == sorted(sides):
        return list(keys)
    if sides == sorted(sides, reverse=True):
        return list(keys[::-1])
    listed = ", ".join(key[:_SHOWN_CHARACTERS] for key in keys[:_QUOTED_LABELS])
    raise InvalidInput(
        f"The column's type puts the labels in an order that their words do not have: {listed}.",
        "Give the scale, lowest first, in $labels.",
        code="doubtful_scale",
        field="labels",
    )


def refuse_doubtful_numbers(keys: Sequence[str]) -> None:
    """Refuses numbers that are likely not the whole scale, or to hold a code for no answer."""
    counts = Counter(keys)
    numbers = {Fraction(n): key for key in counts if (n := label_number(key)) is not None}
    if len(numbers) < len(counts) or all(word_rank(key) is not None for key in counts):
        return
    codes = numbers.keys() & _NO_ANSWER_CODES
    rest = numbers.keys() - codes
    if codes and len(rest) > 1 and min(codes) > max(rest) + 1:
        cause = f"'{numbers[min(codes)]}' stands apart, and may be a code for no answer"
        raise _refusal(cause, counts, "doubtful_scale")
    if min(numbers) > 1:
        cause = f"The lowest label is '{numbers[min(numbers)]}', so the scale may start below it"
        raise _refusal(cause, counts, "doubtful_scale")


def _given(labels: Sequence[RawLabel], max_labels: int) -> list[str]:
    if not 0 < len(labels) <= max_labels:
        cause = f"The scale has {len(labels):,} labels; the limit is {max_labels}."
        raise InvalidInput(cause, "Check $labels.", field="labels")
    keys = list(map(label_key, labels))
    if "" in keys or len(set(keys)) < len(keys):
        cause = "The scale has a blank label, or one label twice."
        raise InvalidInput(cause, "Check $labels.", field="labels")
    return keys


def _infer(
    counts: Mapping[str, int], max_labels: int, dropped: Collection[str], ordered: bool
) -> list[str]:
    if len(counts) > max_labels:
        cause = f"There are {len(counts):,} labels; the limit is {max_labels}"
        raise _refusal(cause, counts, "too_many_labels")
    if "" in counts:
        raise _refusal("Some labels are blank", counts, "doubtful_scale")
    if len(counts) < 2 or not ordered:
        return sorted(counts, key=lambda key: (float(key) if is_number(key) else math.inf, key))
    words = {key: _degree_and_word(key) for key in counts}
    for ranks in _MEANINGS:
        by_rank = {degree * ranks[x]: key for key, (degree, x) in words.items() if x in ranks}
        if len(by_rank) == len(counts):
            return [by_rank[rank] for rank in sorted(by_rank)]
    by_number = {Fraction(n): key for key in counts if (n := label_number(key)) is not None}
    if len(by_number) == len(counts):
        scale = _numeric_scale(by_number, counts, max_labels, dropped)
        known = [rank for rank in map(word_rank, scale) if rank is not None]
        return scale[::-1] if known and known[0] > known[-1] else scale  # As in `1 - very good`.
    if all(word_rank(key) is not None for key in counts):
        raise _refusal("Some labels seem to mean the same", counts, "doubtful_scale")
    raise _refusal("The labels have no evident order", counts, "no_order")


def _numeric_scale(
    keys: Mapping[Fraction, str],
    counts: Mapping[str, int],
    max_labels: int,
    dropped: Collection[str],
) -> list[str]:
    low, high = min(keys), max(keys)
    if low < 0 and high != -low:
        cause = "The labels do not go equally far below and above zero, so one may be a code"
        raise _refusal(cause, counts, "doubtful_scale")
    unit = math.lcm(*(point.denominator for point in keys))
    step = Fraction(math.gcd(*(int((point - low) * unit) for point in keys)), unit)
    steps = int((high - low) / step)
    if steps < max_labels + len(dropped):
        points = (low + step * place for place in range(steps + 1))
        filled = (
            keys.get(x) or label_key(str(Decimal(x.numerator) / x.denominator)) for x in points
        )
        scale = [key for key in filled if key in counts or key not in dropped]
        if len(scale) <= max_labels:
            return scale
    cause = f"With its gaps filled the scale has over {max_labels} points"
    raise _refusal(cause, counts, "doubtful_scale")


def commonest(counts: Mapping[str, int]) -> dict[str, int]:
    """Whole, so that a page can send them back in order."""
    return dict(Counter(counts).most_common(_SHOWN_LABELS))


def _refusal(cause: str, counts: Mapping[str, int], code: str) -> InvalidInput:
    shown = Counter(counts).most_common(_QUOTED_LABELS)
    found = ", ".join(f"'{label[:_SHOWN_CHARACTERS]}' ({n:,})" for label, n in shown)
    return InvalidInput(
        f"{cause}. Found: {found}{', …' if len(counts) > len(shown) else ''}.",
        "Give the scale, lowest first, in $labels.",
        code=code,
        field="labels",
        label_counts=commonest(counts),
    )
