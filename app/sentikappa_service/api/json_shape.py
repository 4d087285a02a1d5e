"""Refuses JSON whose parsing or checking would take far more memory than its size.

It counts brackets and commas without parsing, a piece at a time.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sentikappa.errors import InvalidInput, TooLarge

_PIECE_BYTES = 2**18
_DEEPEST = 64
_MOST_FIELDS = 1_000
_MOST_IN_AN_ITEM = 10_000
_SPARE_ITEMS = 25_000
_BYTES_A_CONTAINER = 12
"""`{"text":"a"},` is the densest that a request has reason to be. Parsed, it takes 200 bytes."""

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))


def check_shape(body: bytes, max_rows: int) -> None:
    """Only a list that is a field of the request itself may be long.

    Checking such a list stops at its first wrong item, so the errors of a body are few.
    """
    if b"\0" in body[:4]:
        raise InvalidInput("The body must be JSON in UTF-8.")
    depth = objects = in_item = fields = items = containers = 0
    for marks in _structure(body):
        braces = (marks == ord("{")).astype(np.int8) - (marks == ord("}"))
        steps = braces + (marks == ord("[")) - (marks == ord("]"))
        depths, within = depth + steps.cumsum(), objects + braces.cumsum()
        commas, nested = marks == ord(","), (depths > 2) | (within > 1)
        seen = in_item + (commas & nested).cumsum()
        sizes = seen - np.maximum.accumulate(np.where(nested, 0, seen))
        depth, objects, in_item = depths[-1], within[-1], sizes[-1]
        containers += int(np.count_nonzero(steps > 0))
        fields += int(np.count_nonzero(commas & (depths == 1) & (within == 1)))
        items += int(np.count_nonzero(commas & ~nested))
        if depths.max() > _DEEPEST:
            raise _too_much(f"is nested more than {_DEEPEST} deep")
        if fields >= _MOST_FIELDS:
            raise _too_much(f"has more than {_MOST_FIELDS:,} fields")
        if sizes.max() >= _MOST_IN_AN_ITEM:
            raise _too_much(f"has an object or an item with over {_MOST_IN_AN_ITEM:,} values")
        if containers > _SPARE_ITEMS + len(body) // _BYTES_A_CONTAINER:
            raise _too_much("holds little but empty lists and objects")
        if items > _SPARE_ITEMS + 2 * max_rows:  # Two columns, as of true and predicted labels
            raise _too_much(f"has a list of more than {max_rows:,} items (SENTIKAPPA_MAX_ROWS)")


def _structure(body: bytes) -> Iterator[NDArray[np.uint8]]:
    """The brackets and commas that stand outside strings."""
    escape, in_string = b"", False
    for start in range(0, len(body), _PIECE_BYTES):
        piece = (escape + body[start : start + _PIECE_BYTES]).replace(b"\\\\", b"")
        escape = b"\\" if piece.endswith(b"\\") else b""
        marks = np.frombuffer(piece.replace(b'\\"', b"").translate(None, _NOT_STRUCTURE), np.uint8)
        if len(marks):
            quotes = marks == ord('"')
            quoted = np.logical_xor.accumulate(quotes) ^ in_string
            in_string = quoted[-1]
            if len(outside := marks[~(quoted | quotes)]):
                yield outside


def _too_much(what: str) -> TooLarge:
    return TooLarge(f"The body {what}.", "/docs shows what each field takes.", code="json_shape")
