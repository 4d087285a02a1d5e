"""Finding the column that a request names."""

from collections.abc import Sequence

from sentikappa.core.values import value_key
from sentikappa.errors import InvalidInput


def find_column(name: str, columns: Sequence[str], field: str) -> str:
    """As the dataset spells it. Case and spacing do not count."""
    for column in sorted(columns, key=lambda column: column != name):
        if value_key(column) == value_key(name):
            return column
    raise InvalidInput(
        f"The dataset has no other column '{name[:50]}'. It has: "
        f"{', '.join(column[:50] for column in columns[:30]) or 'none'}.",
        f"Check ${field}.",
        code="unknown_column",
        field=field,
        candidates=columns[:30],
    )
