"""The example files. Their texts are invented, and were written and labelled by a model."""

import csv
from pathlib import Path

EXAMPLE = Path(__file__).with_name("bus-comments.csv")
"""Comments on a bus service, all labelled."""

SHARES_EXAMPLE = Path(__file__).with_name("grocery-feedback.csv")
"""Feedback to a grocery delivery service, by `date` and `depot`. A new app goes wrong in April."""
SHARES_EXAMPLE_OPTIONS = {"labelled_at_random": True}
"""How to read it."""


def example_rows() -> list[dict[str, str]]:
    with EXAMPLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
