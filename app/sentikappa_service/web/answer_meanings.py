"""The controls that say what another tool's answers mean, in a file or in a dataset's column."""

from collections.abc import Iterator, Mapping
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
    # A program's request may have given a polarity that would not be offered.
    given = (x for x in POLARITY_WORDS if _is_a_meaning(x, sent.values))
    return Questions(answers, cuts, list(dict.fromkeys([*dataset.labels, *polarities, *given])))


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


def entries(by_column: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """The entries from which `options` would give these for each column."""
    maps = ((column, given.get("label_map", {})) for column, given in by_column.items())
    meanings = [(column, *pair) for column, label_map in maps for pair in label_map.items()]
    for place, (column, answer, meaning) in enumerate(meanings):
        yield from {"answer_in": column, "answer": answer, f"means_{place}": meaning}.items()
    cuts = {column: given["cuts"] for column, given in by_column.items() if "cuts" in given}
    for place, (column, values) in enumerate(cuts.items()):
        yield from {"scores_in": column, f"cuts_{place}": ", ".join(map(str, values))}.items()


def _is_a_meaning(label: str, form: FormData) -> bool:
    return any(name.startswith("means_") and value == label for name, value in form.items())


def _answers(form: FormData) -> list[tuple[str, str]]:
    return list(zip(texts_of(form, "answer_in"), texts_of(form, "answer"), strict=False))


def _scored_columns(form: FormData) -> list[str]:
    return list(dict.fromkeys(texts_of(form, "scores_in")))
