"""Given answers: those that came in a file, as `uploaded:NAME` and `column:NAME` name them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import JsonValue

from sentikappa.core.arrays import UNANSWERED, Labels, Rows
from sentikappa.core.rescaling import places_by_name, relabel
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Answer
from sentikappa.errors import InvalidInput, redirecting
from sentikappa.evaluation.compared_systems import GivenAnswers
from sentikappa.pipelines.sources.columns import find_column
from sentikappa.pipelines.sources.datasets import DatasetSource
from sentikappa.reading import PredictionOptions, encode_answers
from sentikappa.schemas import validated
from sentikappa.systems.references import SystemReference


def column_options(reference: SystemReference, given: Mapping[str, Any]) -> dict[str, JsonValue]:
    """What a request says of such a system. Only a column has options, for what its cells mean."""
    allowed = {"label_map", "cuts"} if reference.origin == "column" else set()
    if given.keys() - allowed:
        takes = "only the options label_map and cuts" if allowed else "no options"
        raise InvalidInput(f"{reference} takes {takes}.", field="systems")
    options = validated(PredictionOptions, given, "systems")
    with redirecting("label_map", to="systems"):
        meanings: dict[str, Any] = {"label_map": options.renames(), "cuts": options.cuts}
    return {name: value for name, value in meanings.items() if value}


def given_answers(
    reference: SystemReference,
    dataset: DatasetSource,
    rows: Rows,
    scale: Scale,
    options: Mapping[str, JsonValue] = {},
) -> GivenAnswers:
    """The answers for these rows of the dataset, as polarities or as labels of `scale`.

    `options` are those of a column, from `column_options`.
    """
    if reference.origin == "uploaded":
        given = dataset.uploaded(reference.name, rows)
        if given.as_polarity:
            return given
        return replace(given, labels=on_scale(given.labels, dataset.description.scale, scale))
    column = find_column(reference.name, dataset.description.columns, "systems")
    cells = dataset.corpus(rows, [column]).columns[column]
    meanings, read_as = PredictionOptions.model_validate(options), dataset.description.read_as
    try:
        answers = encode_answers(cells, scale, meanings.renames(), meanings.cuts, read_as=read_as)
    except InvalidInput as error:
        option = "cuts" if error.field == "cuts" else "label_map"
        advice = f"In $systems, give that column as an object, with a `name` and `{option}`."
        raise InvalidInput(
            f"In the column '{column[:50]}': {error.cause}",
            advice if error.field == option else "",
            code=error.code,
            field="systems",
            column=column,
            **error.facts,
        ) from None
    return GivenAnswers(*answers, reason="left blank in the column")


def as_answers(given: GivenAnswers) -> list[Answer]:
    """As a pretrained system would give them, for a system that learns from them."""
    labels: list[int] = given.labels.tolist()
    answers = {x: Answer(x - 1) if given.as_polarity else Answer(0, label=x) for x in set(labels)}
    answers[UNANSWERED] = Answer(None, reason=given.reason)
    return [answers[label] for label in labels]


def on_scale(labels: Labels, own: Scale, scale: Scale) -> Labels:
    """A test dataset's labels as positions on the scale of the dataset that is trained on."""
    used = [own.labels[at] for at in np.unique(labels[labels != UNANSWERED]).tolist()]
    if strangers := [label for label in used if label not in scale.labels]:
        raise InvalidInput(
            f"The test dataset has labels that the other lacks: {', '.join(strangers)}. The scale "
            f"is {', '.join(scale.labels)}.",
            "Read one of them again with $label_map or $labels, so that both have one scale.",
            code="scales_differ",
            field="test_dataset_id",
        )
    return relabel(labels, places_by_name(own, scale))
