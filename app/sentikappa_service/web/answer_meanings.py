"""The controls that say what another tool's answers mean, in a file or in a dataset's column."""

from dataclasses import dataclass
from typing import Any

from starlette.datastructures import FormData

from sentikappa.core.scale import POLARITY_WORDS
from sentikappa_service.services.datasets.datasets import Dataset
from sentikappa_service.web.forms import texts_of
from sentikappa_service.web.rendering import FormState

IN_THE_FILE = ""
"""In place of a column's name, for answers that come in a file of their own."""

ADVICE = {
    "unknown_answer": "Say which of your labels each answer stands for.",
    "needs_cuts": "Check where the scores are cut, and go on.",
}


@dataclass(frozen=True)
class Questions:
    """What a form has had to ask so far. Its hidden fields remember that."""

    answers: list[tuple[str, str]]
    """Each beside its column. The control for the nth is `means_n`."""
    cuts: dict[str, str]
    """By column, the suggested cuts. The control for the nth is `cuts_n`."""
    labels: list[str]
    """What an answer may stand for."""


def questions(sent: FormState, dataset: Dataset) -> Questions:
    answers = _answers(sent.values)
    cuts = dict.fromkeys(_scored_columns(sent.values), "")
    facts = sent.refusal.facts if sent.refusal else {}
    column = facts.get("column", IN_THE_FILE)
    if not any(asked == column for asked, _ in answers):
        # All of them: where 2 is unknown, 0 and 1 may not be the dataset's 0 and 1 either.
        answers += [(column, answer) for answer in facts.get("answers", ())]
    if "suggested_cuts" in facts:
        cuts[column] = facts["suggested_cuts"]
    polarities = POLARITY_WORDS if dataset.ordered and len(dataset.labels) != 3 else ()
    return Questions(answers, cuts, list(dict.fromkeys([*dataset.labels, *polarities])))


def options(form: FormData, column: str) -> dict[str, Any]:
    """The `label_map` and the `cuts` that the form gives for this column, if any."""
    meanings = {
        answer: meaning
        for place, (asked, answer) in enumerate(_answers(form))
        if asked == column and (meaning := form.get(f"means_{place}"))
    }
    scored = _scored_columns(form)
    cuts = form.get(f"cuts_{scored.index(column)}") if column in scored else None
    return {name: value for name, value in (("label_map", meanings), ("cuts", cuts)) if value}


def _answers(form: FormData) -> list[tuple[str, str]]:
    return list(zip(texts_of(form, "answer_in"), texts_of(form, "answer"), strict=False))


def _scored_columns(form: FormData) -> list[str]:
    return list(dict.fromkeys(texts_of(form, "scores_in")))
