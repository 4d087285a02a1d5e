"""The example files. Their texts are invented, and were written and labelled by a model."""

import csv
from pathlib import Path

# A wheel carries the files inside the package; a checkout has them beside it.
_PACKAGED = Path(__file__).with_name("example_files")
_FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[1] / "examples"

EXAMPLE = _FOLDER / "bus-comments.csv"
"""Comments on a bus service, all labelled."""

SHARES_EXAMPLE = _FOLDER / "grocery-feedback.csv"
"""Feedback to a grocery delivery service, by `date` and `depot`. A new app goes wrong in April."""
SHARES_EXAMPLE_OPTIONS = {"labelled_at_random": True}
"""How to read it."""


def example_rows() -> list[dict[str, str]]:
    with EXAMPLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
