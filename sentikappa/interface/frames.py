"""What a series or a frame says beyond its values: the order of its labels, and their names."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sentikappa.core.labels import RawLabel, encode, is_number, label_key, stated_order, word_rank
from sentikappa.errors import InvalidInput
from sentikappa.interface.arguments import plain
from sentikappa.reading.formats.records import ordered_categories

_SIDE = re.compile(r"^(?:true|actual|real|gold|pred|predicted)[ _:]+", re.IGNORECASE)
"""As in `true negative` beside `predicted negative`."""
_FIELD = "confusion_matrix"


class NamedMatrix(NamedTuple):
    """Counts whose rows and columns are labels, in any order, and not always the same ones."""

    rows: list[RawLabel]
    columns: list[RawLabel]
    counts: Any


def labels_in_order(*columns: object) -> list[str] | None:
    """The labels of the longest ordered Categorical or Polars Enum among these, lowest first."""
    orders = [[*map(label_key, ordered_categories(column))] for column in columns]
    longest = max(orders, key=len, default=[])
    if any([label for label in longest if label in order] != order for order in orders):
        advice = "Give the scale, lowest first, in $labels."
        raise InvalidInput("The two sides order their labels differently.", advice, field="labels")
    return stated_order(longest) if longest else None


def refuse_doubtful_pairing(y_true: object, y_pred: object) -> None:
    """For series that pandas would pair by their index, and scikit-learn otherwise, by position."""
    indexes: list[Any] = [getattr(side, "index", None) for side in (y_true, y_pred)]
    if not all(getattr(index, "is_unique", False) for index in indexes):
        return
    if indexes[0].equals(indexes[1]):
        return
    true, said = (index.tolist() for index in indexes)
    shared = set(true).intersection(said)
    if len(shared) == len(true) == len(said):
        cause = "The two series have the same index in different orders."
        by_index = "give $y_pred as `y_pred.loc[y_true.index]`"
    # An index that only counts from 0 names no rows: it is that of any new series.
    elif shared and [*range(len(true))] not in (true, said):
        cause = "The two series have only part of their index in common."
        by_index = "take $y_true and $y_pred from `y_true.align(y_pred, join='inner')`"
    else:
        return
    advice = (
        f"To pair them by index, {by_index}; to pair them by position, use `y_pred.to_numpy()`."
    )
    raise InvalidInput(cause, advice, field="y_pred")


def matrix_on_scale(
    frame: Any, labels: Sequence[RawLabel] | None, max_labels: int
) -> tuple[list[list[float]], Sequence[RawLabel] | None]:
    """A frame such as `pandas.crosstab` makes, as a square matrix beside its labels."""
    named = _named_matrix(frame)
    if named is None:
        return plain(frame), labels
    rows, columns, counts = _without_margins(named)
    keys = [*map(label_key, rows)]
    if (
        labels is not None
        and rows == columns
        and len(labels) == len(rows)
        and all(map(is_number, keys))
        and not any(is_number(label_key(label)) for label in labels)
    ):
        order = np.argsort([*map(float, keys)])  # The labels are the names of these codes.
        return counts[np.ix_(order, order)].tolist(), labels
    if labels is None:
        labels = labels_in_order(getattr(frame, "index", None), frame.columns)
    scale, places = encode([*rows, *columns], labels, max_labels=max_labels)
    matrix = np.zeros((len(scale), len(scale)))
    np.add.at(matrix, np.ix_(places[: len(rows)], places[len(rows) :]), counts)
    return matrix.tolist(), scale.labels


def _named_matrix(frame: Any) -> NamedMatrix | None:
    """None for a frame that was only given numbers, and made up its own names."""
    rows, columns = _names(getattr(frame, "index", None)), _names(frame.columns)
    cells = frame.to_numpy()
    if rows is None and columns and cells.size and _names_the_rows(cells):
        rows, columns, cells = cells[:, 0].tolist(), columns[1:], cells[:, 1:]
    if rows is None and columns is None:
        return None
    rows, columns = rows or _other_side(columns or []), columns or _other_side(rows or [])
    if cells.shape != (len(rows), len(columns)):
        raise InvalidInput("The matrix is not square, and names only one side.", field=_FIELD)
    if not all(isinstance(name, RawLabel) and name == name for name in rows + columns):
        raise InvalidInput("A row or column of the matrix is named by no label.", field=_FIELD)
    if all(isinstance(name, str) and _SIDE.match(name) for name in rows + columns):
        rows, columns = ([_SIDE.sub("", name) for name in names] for names in (rows, columns))
    try:
        # A pivot has no value where two labels never met.
        counts = np.array([[0 if _is_missing(x) else x for x in row] for row in cells], float)
    except (TypeError, ValueError):
        raise InvalidInput("The matrix holds cells that are no counts.", field=_FIELD) from None
    return NamedMatrix([*rows], [*columns], counts)


def _names(axis: Any) -> list[Any] | None:
    if axis is None:
        return None
    names: list[Any] = plain(axis)
    places = range(len(names))
    made_up = names in ([*places], [f"column_{place}" for place in places])
    return None if made_up and getattr(axis, "name", None) is None else names


def _other_side(names: list[Any]) -> list[Any]:
    """For the side that only counts from 0. Beside the same numbers reordered, those are names."""
    places = [*range(len(names))]
    return places if set(names) == set(places) else names


def _names_the_rows(cells: Any) -> bool:
    """Whether the first column does, as in a Polars pivot, which has no index."""
    return isinstance(cells[0, 0], str) or cells.shape[1] == cells.shape[0] + 1


def _without_margins(matrix: NamedMatrix) -> NamedMatrix:
    """Without the closing row and column of sums that `margins=True` adds."""
    rows, columns, counts = matrix
    last = label_key(rows[-1]) if counts.size else ""
    if (
        min(counts.shape) > 1
        and rows[-1] == columns[-1]
        and not is_number(last)
        and word_rank(last) is None
        and np.allclose(counts[-1], counts[:-1].sum(0))
        and np.allclose(counts[:, -1], counts[:, :-1].sum(1))
    ):
        return NamedMatrix(rows[:-1], columns[:-1], counts[:-1, :-1])
    return matrix


def _is_missing(cell: object) -> bool:
    return cell is None or str(cell) in ("nan", "<NA>")
