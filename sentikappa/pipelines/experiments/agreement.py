"""The metrics of predictions that the user already has."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from sentikappa.core.agreement import confusion_table
from sentikappa.core.arrays import Floats
from sentikappa.core.bootstrap import resample_table
from sentikappa.core.labels import RawLabel, encode
from sentikappa.core.metrics import summarise
from sentikappa.core.results import Metrics
from sentikappa.core.scale import Scale
from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.schemas import Request
from sentikappa.settings import Settings

_Label = Annotated[str, StringConstraints(max_length=1_000)] | int | float | bool


class AgreementRequest(Request):
    confusion_matrix: list[list[Annotated[float, Field(ge=0, le=1e12)]]] | None = Field(
        None, description="Square. Rows are true labels, columns predicted ones, lowest first."
    )
    y_true: list[_Label] | None = Field(None, min_length=1)
    y_pred: list[_Label] | None = Field(None, min_length=1)
    labels: list[_Label] | None = Field(
        None, description="The whole scale, lowest first. Inferred from numbers and known words."
    )
    beta: float = Field(1, gt=0, le=1_000, description="For `fbeta` and `macro_fbeta`.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = [part is not None for part in (self.confusion_matrix, self.y_true, self.y_pred)]
        if given not in ([True, False, False], [False, True, True]):
            raise ValueError("Send either `confusion_matrix`, or both `y_true` and `y_pred`")
        return self


class Agreement(Metrics):
    labels: list[str]
    row_count: int | float


def measure(request: AgreementRequest, settings: Settings) -> Agreement:
    if request.confusion_matrix is None:
        scale, table = _from_labels(request, settings)
    else:
        scale, table = _from_matrix(request.confusion_matrix, request.labels, settings)
    tables, method = resample_table(table, seed=0)
    metrics = summarise(
        tables, method, table=table, support=table.sum(1), scale=scale, beta=request.beta
    )
    total = sum(scores.support for scores in metrics.per_class)
    return Agreement(**dict(metrics), labels=list(scale.labels), row_count=total)


def _from_labels(request: AgreementRequest, settings: Settings) -> tuple[Scale, Floats]:
    truth, predicted = request.y_true or [], request.y_pred or []
    if len(truth) != len(predicted):
        raise InvalidInput(
            f"There are {len(truth):,} true labels and {len(predicted):,} predicted ones.",
            "$y_true and $y_pred must be equally long.",
            field="y_pred",
        )
    if len(truth) > settings.max_rows:
        raise TooLarge(f"The limit is {settings.max_rows:,} rows.", field="y_true")
    scale, codes = encode(truth + predicted, request.labels, max_labels=settings.max_labels)
    return scale, confusion_table(codes[: len(truth)], codes[len(truth) :], len(scale))


def _from_matrix(
    matrix: list[list[float]], labels: list[RawLabel] | None, settings: Settings
) -> tuple[Scale, Floats]:
    size = len(matrix)
    if not 0 < size <= settings.max_labels or any(len(row) != size for row in matrix):
        raise InvalidInput(
            "The matrix has the wrong shape.",
            f"$confusion_matrix must be square, with 1 to {settings.max_labels} rows.",
            field="confusion_matrix",
        )
    table = np.array(matrix, np.float64)
    if not table.any():
        raise InvalidInput("The matrix holds only zeros.", field="confusion_matrix")
    if labels is not None and len(labels) != size:
        raise InvalidInput(
            f"The matrix has {size} rows.", "$labels must name each of them.", field="labels"
        )
    return encode([], labels or range(size), max_labels=settings.max_labels)[0], table
