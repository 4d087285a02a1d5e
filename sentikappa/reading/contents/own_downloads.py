"""The columns that sentikappa puts before a file's own, in the tables that it hands out."""

from collections.abc import Sequence
from itertools import takewhile

from sentikappa.errors import InvalidInput

OWN_TOOL = "sentikappa"
"""The `tool` of such a table, when it comes back as further rows."""

OWN_NAMES = frozenset({"index", "id", "text", "label", "target", "reason"})
LABELLER_PREFIX = "label: "
SOURCE_PREFIX = "source_"
"""Goes before a file's own header, where one of ours has the name."""

_FIRST, _IN_EITHER_ORDER = ["index", "id", "text"], {"label", "target"}


def own_headers(headers: Sequence[str]) -> list[str]:
    """Those of a download of rows, a batch's sheet or a scored file. Any other table has none."""
    if list(headers[:3]) != _FIRST or set(headers[3:5]) != _IN_EITHER_ORDER:
        return []
    by_labeller = takewhile(lambda header: header.startswith(LABELLER_PREFIX), headers[5:])
    return [*headers[:5], *by_labeller, *_about_predictions(headers)]


def has_model_labels(headers: Sequence[str]) -> bool:
    """Whether it is a scored file, whose `label` no person gave. Columns may have been deleted."""
    if own_headers(headers) and _about_predictions(headers):
        return True
    following = headers[headers.index("label") + 1 :][:2] if "label" in headers else []
    has_probabilities = sum(header.startswith("probability_") for header in following) == 2
    return has_probabilities and not {"index", "target", "reason"}.isdisjoint(headers)


def refuse_model_labels(headers: Sequence[str], label_column: str | None) -> None:
    """For a `label_column` that the user did not name.

    Saved as a person's, a model's labels would count as the truth, and show it never to err.
    """
    if label_column == "label" and has_model_labels(headers):
        raise InvalidInput(
            "This is a scored file, so the labels in its column 'label' are a model's.",
            "Choose the column that has your own labels as the $label_column. That may be 'label', "
            "if you have checked every line.",
            code="model_labels",
            field="label_column",
            columns=list(headers),
        )


def _about_predictions(headers: Sequence[str]) -> Sequence[str]:
    end = 5 + len(list(takewhile(lambda header: header.startswith("probability_"), headers[5:])))
    is_scored = headers[4] == "label" and list(headers[end : end + 1]) == ["reason"]
    return headers[5 : end + 1] if is_scored else []
