"""Cells of a CSV file that a spreadsheet would run as formulas, made harmless and restored."""

import re

_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")
"""With any apostrophes before it, so that adding one can be undone."""
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def escape_formula(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def unescape_formula(cell: str) -> str:
    """The cell as it was before `escape_formula`."""
    return cell[1:] if cell[:1] == "'" and escape_formula(cell[1:]) == cell else cell
