"""The service's terms in plain words."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from markupsafe import Markup

from sentikappa.errors import FieldNames, SentikappaError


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


UPLOAD_FOLDS = {
    "Name and target": ["name", "target", "target_column", "group"],
    "Choose rows and merge labels": ["labels", "drop_labels", "label_map", "where", "limit"],
    "How the file is read": [
        *("encoding", "delimiter", "header_row", "id_column", "labels_file", "file_labels")
    ],
}

_REPHRASED = {
    r"Send `sheet` with one of:": "Choose one of:",
    r"Name one in `\w+`, by header or by position": "Choose one",
    r"(labels; the limit is \d+\.) Found: .*": r"\1 Check `label_column`, or use `label_map`.",
    r"(seem to mean the same)(?=\. Found: )": r"\1 (`label_map` merges them)",
    r"^([^.]*\.) Found: .* Give the scale, lowest first.*": r"\1 Put them in order with the "
    "arrows, and leave out any that do not belong.",
    r"\b([Ss])end(?: its)? (?=`)": r"\1et ",
    r"`: (?:Input|String|Value) should": "` must",
    r"(?<=` must be )greater than or equal to": "at least",
    r"(?<=` must be )less than or equal to": "at most",
    r"(?<=` must be )a valid integer[^.]*": "a whole number",
    r"(?<=` must be )a valid number[^.]*": "a number",
    r"(?<=`language` must )match pattern '[^']*'": "be two letters",
    r"(?<=` must )match pattern '[^']*'": "hold no control characters",
}


def plain(message: str, folded: bool = False, beside: str | None = None) -> Markup:
    """A service's message in the page's terms, naming each field as the page labels it.

    With `folded`, it says where the upload form keeps a field, unless it stands `beside` it.
    """
    for pattern, phrase in _REPHRASED.items():
        message = re.sub(pattern, phrase, message)
    places = {x: fold for fold, names in UPLOAD_FOLDS.items() for x in names if x != beside}
    parts = re.split(r"`([^`]+)`", message)
    parts[1::2] = [_term(term, places if folded else {}) for term in parts[1::2]]
    return Markup().join(parts)


def _term(term: str, places: dict[str, str]) -> str:
    field, equals, value = term.partition("=")
    if field not in FIELDS:
        return Markup("<code>{}</code>").format(term)
    place = f" under “{places[field]}”" if field in places else ""
    return f"“{FIELDS[field]}”{place}{f' to {value}' if equals else ''}"


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.01 else "less than $0.01"


def field_label(name: str) -> str:
    return FIELDS.get(name) or name.replace("_", " ").capitalize()


def explain(error: SentikappaError, label: FieldNames, advice: Mapping[str, str]) -> str:
    """The error with its fields named as the form labels them."""
    return error.describe(lambda name: f"“{label(name)}”", advice.get(error.code))
