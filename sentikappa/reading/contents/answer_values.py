"""What another tool's answers mean: labels of the dataset, polarities, or scores to be cut."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels
from sentikappa.core.labels import label_key, label_number, word_rank
from sentikappa.core.mapping import as_three_way
from sentikappa.core.scale import Scale
from sentikappa.datasets.read_as import ReadAs
from sentikappa.errors import InvalidInput
from sentikappa.reading.contents.dataset_words import DatasetWords, dataset_words
from sentikappa.reading.formats.reply_cells import holds_reply
from sentikappa.reading.tables import names

_MOST_CODES, _SHOWN_ANSWERS = 11, 30
_NEUTRAL_BAND = 0.05
"""VADER's, and the commonest for scores from −1 to 1."""


def encode_answers(
    cells: Sequence[str],
    scale: Scale,
    renames: Mapping[str, str] | None = None,
    cuts: Sequence[float] | None = None,
    place: Callable[[int], str] = lambda row: f"Row {row + 1:,}",
    read_as: ReadAs | None = None,
) -> tuple[Labels, bool]:
    """Answers as places on the scale or, where the second value is true, as polarities 0, 1, 2.

    A tool that says only negative, neutral and positive, or −1, 0 and 1, gives polarities on any
    longer scale, even one that has those very labels. With `cuts`, the answers are scores.
    `read_as` is the dataset's: a word that it renames is renamed here too, after `renames`.
    """
    known = dataset_words(read_as, scale, renames or ()) if read_as else DatasetWords()
    keys = {cell: names.label_of(cell) for cell in set(cells)}
    keys = {cell: (renames or {}).get(key, key) for cell, key in keys.items()}
    places = {label_key(label): at for at, label in enumerate(scale.labels)}
    places = {label_number(label) or label: at for label, at in places.items()} | places
    # A word that the dataset left out is no answer, unless it has a polarity as `neutral` does.
    left_out = {word for word in known.dropped if not scale.ordered or word_rank(word) is None}
    blanks = {*names.NO_VALUE, "none", *left_out} - {*places, *known.places}
    answers = set(keys.values()) - blanks
    if not answers:
        raise InvalidInput("Every answer is blank.", "Check $label_column.", field="label_column")
    scores = {key: score for key in answers if (score := _score(key)) is not None}
    if cuts:
        if words := answers - scores.keys():
            row, word = next((at, keys[x]) for at, x in enumerate(cells) if keys[x] in words)
            cause = f"{place(row)} has the answer '{word[:60]}', which is no score."
            raise InvalidInput(cause, "Leave out $cuts, or choose another column.", field="cuts")
        bands, as_polarity = _by_cuts(scores, scale, cuts), len(cuts) != len(scale) - 1
        return _coded(cells, keys, _leaning(bands, known) if as_polarity else bands), as_polarity
    ranks = {key: rank for key in answers if (rank := word_rank(key)) is not None}
    # Renaming `negative` to the second of five stars does not give a tool more than three answers.
    if not (scale.ordered and len(scale) > 3 and all(ranks.get(x) in (-1, 0, 1) for x in answers)):
        places |= known.places
    if answers <= places.keys():
        labels = _coded(cells, keys, places)
        three_way = as_three_way(labels, scale)
        return (labels, False) if three_way is None else (three_way, True)
    # Beside the labels 0 and 1, a −1 may as well mean no answer.
    if "-1" in answers and (len(scale) > 3 or "1" not in places):
        ranks |= {key: int(key) for key in answers & {"-1", "0", "1"}}
    signs = {key: int(np.sign(rank)) + 1 for key, rank in ranks.items()}
    polarities = {**_leaning(signs, known), **known.polarities} if scale.ordered else {}
    if answers <= polarities.keys():
        return _coded(cells, keys, polarities), True
    if len(scores) == len(answers) and _are_scores(scores.values(), scale):
        raise _needs_cuts(scores.values(), scale)
    strays = answers - set(places) - set(polarities) or answers - set(places)
    row, stray = next((at, keys[cell]) for at, cell in enumerate(cells) if keys[cell] in strays)
    if holds_reply(cells[row]):
        raise InvalidInput(
            f"{place(row)} has a whole reply of Watson's, where only its label should be.",
            "Leave out $label_column, or name the key in it: COLUMN.sentiment.document.label.",
            field="label_column",
        )
    raise InvalidInput(
        f"{place(row)} has the answer '{stray[:60]}'. Answers must all be the dataset's labels "
        f"({', '.join(scale.labels)}){', or all be polarities such as negative' * scale.ordered}.",
        "$label_map renames them.",
        code="unknown_answer",
        field="label_map",
        unknown_answers=sorted(strays)[:_SHOWN_ANSWERS],
        answers=sorted(answers if len(answers) <= _SHOWN_ANSWERS else strays)[:_SHOWN_ANSWERS],
    )


def _coded(cells: Sequence[str], keys: Mapping[str, str], meanings: Mapping[str, int]) -> Labels:
    codes = {cell: meanings.get(key, UNANSWERED) for cell, key in keys.items()}
    return np.fromiter(map(codes.__getitem__, cells), np.int8, len(cells))


def _leaning(polarities: Mapping[str, int], known: DatasetWords) -> dict[str, int]:
    return {key: known.neutral if side == 1 else side for key, side in polarities.items()}


def _score(key: str) -> float | None:
    try:
        score = float(key.replace(",", "."))
    except ValueError:
        return None
    return score if math.isfinite(score) else None


def _by_cuts(scores: Mapping[str, float], scale: Scale, cuts: Sequence[float]) -> dict[str, int]:
    """Each score's band. One that lies on a cut goes toward the middle, so 0,0 makes 0 neutral."""
    if not scale.ordered or len(cuts) not in (2, len(scale) - 1):
        advice = (
            f"Give $cuts {len(scale) - 1} numbers, or 2 for negative, neutral and positive."
            if scale.ordered
            else "Labels with no order cannot come from scores, so leave out $cuts."
        )
        cause = f"There are {len(scale)} labels, and {len(cuts)} cuts between them."
        raise InvalidInput(cause, advice, code="needs_cuts", field="cuts")
    values = [*scores.values()]
    below, above = np.searchsorted(cuts, values, "left"), np.searchsorted(cuts, values, "right")
    return dict(zip(scores, np.clip(len(cuts) // 2, below, above).tolist(), strict=True))


def _are_scores(values: Collection[float], scale: Scale) -> bool:
    """Rather than a few codes, which can each be given a meaning."""
    are_whole = all(value.is_integer() for value in values)
    return scale.ordered and len(values) > (_MOST_CODES if are_whole else len(scale))


def _needs_cuts(values: Collection[float], scale: Scale) -> InvalidInput:
    """Where the neutral band lies moves a tool's result, so it is suggested and never assumed."""
    low, high = min(values), max(values)
    ends = (-1.0 if low < 0 else 0.0, 1.0) if low >= -1 and high <= 1 else (low, high)
    cuts = np.linspace(*ends, len(scale) + 1)[1:-1].round(2).tolist()
    if ends == (-1, 1) and len(scale) == 3:
        cuts = [-_NEUTRAL_BAND, _NEUTRAL_BAND]
    suggested = ", ".join(f"{cut:zg}" for cut in cuts)
    return InvalidInput(
        f"The answers are scores, from {low:g} to {high:g}. For the labels "
        f"({', '.join(scale.labels)}) they could be cut at {suggested}.",
        "Give the scores at which one label ends and the next begins, in $cuts.",
        code="needs_cuts",
        field="cuts",
        suggested_cuts=suggested,
    )
