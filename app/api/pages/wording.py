"""The service's terms in plain words."""

import re
from typing import NamedTuple

from markupsafe import Markup


class Blurb(NamedTuple):
    text: str
    caution: str | None = None
    """What leaves the machine or comes onto it. Such a system is never ticked for the user."""
    suggested: bool = False


_DOWNLOADS = "Downloads a model on first use"

SYSTEMS = {
    "random_forest": Blurb("Decision trees that vote on the words of a text."),
    "linear": Blurb("Weighs words and parts of words. Quick, and hard to beat."),
    "hybrid": Blurb(
        "Adds a sense of meaning to linear. Usually the strongest.", _DOWNLOADS, suggested=True
    ),
    "calibrated": Blurb("VADER's scores, with the borders between labels fitted to your rows."),
    "vader": Blurb("A word list with rules for social media."),
    "textblob": Blurb("A list of rated adjectives."),
    "watson": Blurb("IBM's sentiment service.", "Paid; sends your texts to IBM", suggested=True),
    "llm": Blurb(
        "The chat model that this service is set up with.",
        "May cost money; sends your texts to its provider",
        suggested=True,
    ),
    "transformer": Blurb(
        "A neural network that already knows sentiment. Slow on large files.",
        _DOWNLOADS,
        suggested=True,
    ),
    "zero_shot": Blurb("A neural network that is asked about your target. Slow.", _DOWNLOADS),
}

KINDS = {"trained": "Trained on your labels", "pretrained": "Ready-made (pretrained)"}
DECISIONS = {
    "train": "Train your own",
    "pretrained": "Use a ready-made one",
    "undecided": "No clear winner",
    None: "Only one kind ran",
}
STATUSES = {
    "queued": "Waiting",
    "running": "Running",
    "failed": "Failed",
    "cancelled": "Cancelled",
}

FIELDS = {
    "name": "Name",
    "group": "Group",
    "text_column": "Text column",
    "label_column": "Label column",
    "target_column": "Target column",
    "id_column": "Id column",
    "target": "Target",
    "language": "Language",
    "labels": "Label order",
    "drop_labels": "Labels to leave out",
    "label_map": "Rename or merge labels",
    "where": "Keep only rows where",
    "limit": "Keep only the first rows",
    "encoding": "Encoding",
    "delimiter": "Separator",
    "sheet": "Sheet",
    "header_row": "Header line",
    "labels_file": "File of labels",
    "file_labels": "Label of each file",
    "metric": "Judge by",
    "repeats": "Splits",
    "test_size": "Share of rows to test on",
    "seed": "Seed",
    "scale": "Scale",
    "unanswered": "Rows that a system leaves unanswered",
    "preset": "Protocol",
}


def plain(message: str) -> Markup:
    """A service's message, naming each field as the page labels it."""
    parts = re.split(r"`([^`]+)`", message)
    return Markup().join(_term(part) if place % 2 else part for place, part in enumerate(parts))


def _term(term: str) -> str:
    field, equals, value = term.partition("=")
    if field not in FIELDS:
        return Markup("<code>{}</code>").format(term)
    return f"“{FIELDS[field]}” as {value}" if equals else f"“{FIELDS[field]}”"


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.01 else "less than $0.01"
