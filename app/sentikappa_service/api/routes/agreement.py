"""Metrics without a dataset."""

from typing import Annotated

from fastapi import APIRouter, Body

from sentikappa.pipelines.experiments import agreement
from sentikappa.pipelines.experiments.agreement import Agreement, AgreementRequest
from sentikappa_service.api.dependencies import NO_QUERY, Service

router = APIRouter(tags=["Agreement"])

AgreementBody = Annotated[
    AgreementRequest,
    Body(
        openapi_examples={
            "a table": {"value": {"confusion_matrix": [[20, 5, 3], [4, 30, 6], [2, 7, 23]]}},
            "two lists": {"value": {"y_true": [1, 2, 5, 5, 3, 4], "y_pred": [2, 1, 5, 2, 3, 4]}},
        }
    ),
]


@router.post("/agreement", dependencies=NO_QUERY)
def measure_agreement(context: Service, request: AgreementBody) -> Agreement:
    """κ, wκ, pκ and the rest, for a confusion matrix or two lists of labels. Stores nothing.

    The intervals take the rows to be independent.
    """
    return agreement.measure(request, context.settings)
