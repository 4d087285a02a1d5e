"""Given answers: those that came in a file, as `uploaded:NAME` and `column:NAME` name them."""

from dataclasses import replace

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Labels, Rows
from sentikappa.core.rescaling import places_by_name, relabel
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Answer
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import GivenAnswers
from sentikappa.pipelines.sources.columns import find_column
from sentikappa.pipelines.sources.datasets import DatasetSource
from sentikappa.reading import encode_answers
from sentikappa.systems.references import SystemReference


def given_answers(
    reference: SystemReference, dataset: DatasetSource, rows: Rows, scale: Scale
) -> GivenAnswers:
    """The answers for these rows of the dataset, as polarities or as labels of `scale`."""
    if reference.origin == "uploaded":
        given = dataset.uploaded(reference.name, rows)
        if given.as_polarity:
            return given
        return replace(given, labels=on_scale(given.labels, dataset.description.scale, scale))
    column = find_column(reference.name, dataset.description.columns, "systems")
    cells = dataset.corpus(rows, [column]).columns[column]
    try:
        return GivenAnswers(*encode_answers(cells, scale), reason="left blank in the column")
    except InvalidInput as error:
        raise InvalidInput(
            f"In the column '{column[:50]}': {error.cause}", code=error.code, field="systems"
        ) from None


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
