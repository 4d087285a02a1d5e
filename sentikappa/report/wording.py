"""Plain words for what the documents hold as codes."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sentikappa.core.agreement import SYMBOLS, MetricName
from sentikappa.core.phrasing import listed
from sentikappa.core.results import Decision, Results

METRIC_NAMES: dict[MetricName, str] = {
    "kappa": "Cohen's kappa (κ)",
    "weighted_kappa": "linearly weighted kappa (wκ)",
    "quadratic_kappa": "quadratically weighted kappa",
    "penalized_kappa": "penalized kappa (pκ)",
    "accuracy": "accuracy",
    "macro_f1": "macro-averaged F1",
    "macro_recall": "macro-averaged recall",
}
METRIC_MEANINGS: dict[MetricName, str] = {
    "kappa": "κ (kappa) gives no credit for lucky guesses, and counts every miss alike.",
    "weighted_kappa": "wκ (weighted kappa) gives no credit for lucky guesses, and a far miss "
    "costs more than a near one.",
    "quadratic_kappa": "Quadratic κ (kappa) gives no credit for lucky guesses, and a far miss "
    "costs much more than a near one.",
    "penalized_kappa": "pκ (penalized kappa) counts a far miss as several misses. Guessing can "
    "score on either side of 0.",
    "accuracy": "Accuracy is the share of texts given the right label. Always answering the "
    "commonest label can already score well.",
    "macro_f1": "Macro F1 runs from 0 to 1. It is high when every label, rare or common, is found "
    "with few false alarms.",
    "macro_recall": "Macro recall runs from 0 to 1: the share of each label's texts that were "
    "found, averaged over the labels.",
}
ZERO_AT_CHANCE: tuple[MetricName, ...] = ("kappa", "weighted_kappa", "quadratic_kappa")
ELEMENTS = {
    "hashtags": "hashtags",
    "mentions": "mentions",
    "urls": "links",
    "all": "all three",
}
COUNTED_ELEMENTS = ELEMENTS | {"all": "any of the three"}
SLICINGS = ELEMENTS | {
    "readability": "readability",
    "misspelling": "misspelling",
    "length": "length",
    "target": "target",
}
CHECKS = {
    "later_rows": "Later rows of the file",
    "unseen_targets": "Targets unseen in training",
    "no_shared_phrases": "Texts that share no phrase with training",
}
USUAL_SPLITS = "The usual splits"
TWO_SCORES = (
    "A pretrained system's own score is over all the rows that it answered. Set against a trained "
    "system, it is scored on the same test parts as that one. So its score there can differ a "
    "little, and a gap need not equal the difference between the two systems' own scores."
)
STUDY_TITLES = {
    "learning_curve": "How many labels are enough?",
    "ablation": "Do hashtags, mentions and links matter?",
    "text_profile": "What are the texts like?",
    "slices": "On which texts does each side do better?",
    "robustness": "Does the result survive harder tests?",
    "context": "Which words mean something else here?",
}

_BRACKETED_FIELD = re.compile(r" \(`[a-z_]+(?:=\d+)?`\)")
_HEADLINES: dict[Decision, str] = {
    "train": "Training on your labels beats the ready-made systems",
    "pretrained": "A ready-made system beats training on your labels",
    "undecided": "No clear winner between trained and ready-made systems",
}


def headline(results: Results) -> str:
    verdict = results.verdict
    if not verdict.best:
        return "These texts and labels give no score to compare"
    if verdict.decision is not None:
        return _HEADLINES[verdict.decision]
    if len(results.systems) == 1:
        return "One system, measured against your labels"
    side = "trained" if results.systems[0].kind == "trained" else "ready-made"
    return f"{'One' if len(verdict.best) == 1 else 'No'} clear leader among the {side} systems"


def opening(results: Results) -> str:
    """The leader's score, for a reader who has not met the metric."""
    if not results.verdict.best:
        return ""
    metric, name = results.protocol.metric, results.verdict.best[0]
    score = next(system for system in results.systems if system.name == name).estimate(metric)
    floor = "0 is guessing and " if metric in ZERO_AT_CHANCE else ""
    return (
        f"The system “{name}” scores {score.value:z.2f} for agreement with your labels, on a scale "
        f"called {SYMBOLS[metric]} where {floor}1 is perfect."
    )


def selection(read_as: Mapping[str, Any]) -> Iterator[str]:
    """How the corpus was made from the file's rows, in the order that the steps apply."""
    if read_as["where"]:
        column, _, value = map(str.strip, read_as["where"].partition("="))
        yield f"Only rows with “{value}” in the column “{column}” were used."
    if renames := [f"“{old}” as “{new}”" for old, new in read_as["label_map"].items()]:
        yield f"Labels were recoded: {listed(renames)}."
    if dropped := [f"“{label}”" for label in read_as["drop_labels"]]:
        yield f"Rows labelled {listed(dropped)} were left out."
    if read_as["limit"]:
        first = counted(read_as["limit"], "usable row")
        yield f"The corpus was limited to the first {first}, in the order of the file."


def without_fields(message: str) -> str:
    """An audit's message, for a reader who has no upload to correct."""
    return _BRACKETED_FIELD.sub("", message)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
