"""What the pages call the service's fields and states."""

from sentikappa.errors import FieldNames, InvalidFields, SentikappaError
from sentikappa.pipelines.jobs.timing import rough_time as rough_time

KINDS = {"trained": "Trained on your labels", "pretrained": "Ready-made"}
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
    "group": "Kind of texts",
    "each_target": "A row for each of these targets",
    "rows_from": "A row for each item of",
    "label_columns": "A column for each labeller",
    "labeller_column": "Labeller column",
    "labelled_at_random": "The labelled rows were picked at random from this file",
    "keep_columns": "Other columns to keep",
    "drop_labels": "Leave out",
    "label_map": "Rename",
    "ordered": "These labels have no order",
    "where_column": "Keep only rows where",
    "limit": "Keep only the first rows",
    "date_order": "Order of the dates",
    "delimiter": "Separator",
    "header_row": "Header line",
    "labels_file": "Where are the labels?",
    "analyses": "Further questions",
    "slice_by": "Compare the systems within each value of",
    "metric": "Judge by",
    "baseline": "System to replace",
    "margin": "Loss that you would accept",
    "repeats": "Splits",
    "test_size": "Share of rows to test on",
    "test_where": "Test only on rows where",
    "test_dataset_id": "Test on another dataset",
    "split_by": "Keep together rows with the same",
    "informed_by": "Also learn from",
    "strip": "Remove from the texts first",
    "unanswered": "Rows that a system leaves unanswered",
}
"""Any other field is labelled by its name, as in "Text column"."""

_DEMANDS = {
    "missing": "is needed",
    "int_parsing": "must be a whole number",
    "int_from_float": "must be a whole number",
    "float_parsing": "must be a number",
    "finite_number": "must be a number",
    "string_too_long": "is too long",
    "string_pattern_mismatch": "holds a character that is not allowed",
}
"""By pydantic's name for what is wrong, where its own message is for programmers."""

_LANGUAGES = {
    "ar": "Arabic",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "hi": "Hindi",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
    "th": "Thai",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "vi": "Vietnamese",
    "zh": "Chinese",
}


def field_label(name: str) -> str:
    return FIELDS.get(name) or name.replace("_", " ").capitalize()


def quoted(label: FieldNames = field_label) -> FieldNames:
    return lambda name: f"“{label(name)}”"


def explain(error: SentikappaError, label: FieldNames = field_label) -> str:
    """The error's cause, with any fields named as the form labels them."""
    names = quoted(label)
    if isinstance(error, InvalidFields) and error.field and error.kinds[0] in _DEMANDS:
        return f"{names(error.field)} {_DEMANDS[error.kinds[0]]}."
    return error.describe(names, advice="")


def language(code: str) -> str:
    return _LANGUAGES.get(code, f"language “{code}”")


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.01 else "less than $0.01"
