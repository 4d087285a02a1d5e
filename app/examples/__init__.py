"""The example corpus: invented comments on a bus service, written and labelled by a model."""

import csv
from pathlib import Path

EXAMPLE = Path(__file__).with_name("bus-comments.csv")


def example_rows() -> list[dict[str, str]]:
    with EXAMPLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
