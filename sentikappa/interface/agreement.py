"""`sentikappa.agreement`."""

from collections.abc import Iterable, Sequence

from sentikappa.errors import InvalidInput
from sentikappa.interface.arguments import Label, as_request, plain
from sentikappa.interface.frames import labels_in_order, matrix_on_scale, refuse_doubtful_pairing
from sentikappa.pipelines.experiments.agreement import Agreement, AgreementRequest, measure
from sentikappa.settings import Settings


def agreement(
    y_true: Iterable[Label] | None = None,
    y_pred: Iterable[Label] | None = None,
    *,
    confusion_matrix: Iterable[Iterable[float]] | None = None,
    labels: Sequence[Label] | None = None,
    beta: float = 1,
) -> Agreement:
    """κ, wκ, pκ and the other metrics of predictions that you have, each with a 95% interval.

    >>> agreement([-1, 0, 1, 1], [-1, 0, 0, 0]).kappa.value
    0.33333333333333337

    Args:
        y_true: The true labels: a list, an array, or a pandas or Polars series.
        y_pred: The predicted ones, in the same order.
        confusion_matrix: In place of both. Rows are true labels, lowest first. A frame, as
            from `pandas.crosstab`, is read by the names of its rows and columns.
        labels: The whole scale, lowest first. It is taken from an ordered Categorical or a Polars
            Enum, or else inferred from numbers and well-known words.
        beta: For `fbeta`, how many times as much recall counts as precision.

    Raises:
        InvalidInput: If the labels have no evident order, the lengths differ, or two
            pandas series have one index in different orders, or share only part of it.
    """
    given = {name: plain(value) for name, value in locals().items()}
    settings = Settings.from_environment()
    refuse_doubtful_pairing(y_true, y_pred)
    if hasattr(confusion_matrix, "columns"):
        on_scale = matrix_on_scale(confusion_matrix, given["labels"], settings.max_labels)
        given["confusion_matrix"], given["labels"] = on_scale
    elif labels is None:
        given["labels"] = labels_in_order(y_true, y_pred)
    for field in ("y_true", "y_pred"):
        for place, label in enumerate(given[field] or ()):
            if not isinstance(label, Label) or label != label:
                cause = f"Item {place:,} is missing, or is no label."
                raise InvalidInput(cause, f"Leave that pair out, or mend ${field}.", field=field)
    return measure(as_request(AgreementRequest, given), settings)
