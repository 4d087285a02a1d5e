"""Another tool's predictions for a dataset."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from sentikappa.reading import PredictionOptions
from sentikappa_service.api.dependencies import NO_QUERY, Paging, PathId, Service
from sentikappa_service.api.forms import FILE, form_content, read_form
from sentikappa_service.services.datasets import uploaded_predictions
from sentikappa_service.services.datasets.uploaded_predictions import UploadedPredictions
from sentikappa_service.services.schemas import Page

router = APIRouter(prefix="/datasets/{id}/predictions", tags=["Uploaded predictions"])

PathName = Annotated[str, Path(description="The `name` that was sent with the file.")]


class PredictionsForm(PredictionOptions):
    name: str = Field(
        max_length=100,
        pattern=r"^[^\x00-\x1f\x7f/]*[^\x00-\x1f\x7f/.][^\x00-\x1f\x7f/]*$",
        description="Experiments can then name the system `uploaded:NAME`.",
    )


_BODY = form_content(PredictionsForm, file={**FILE, "description": "A table, or one a line."})


@router.post(
    "", status_code=201, openapi_extra={"requestBody": {"required": True, "content": _BODY}}
)
async def upload_predictions(
    context: Service, id: PathId, request: Request, response: Response
) -> UploadedPredictions:
    """Any other tool's answers, in the dataset's labels or as polarity words.

    They are matched to the rows by id where both have ids, else by position.
    """
    form, files = await read_form(request, PredictionsForm)
    created = await run_in_threadpool(
        uploaded_predictions.create, context, id, form.name, files["file"][0], form
    )
    response.headers["Location"] = f"/datasets/{id}/predictions/{quote(created.name)}"
    return created


@router.get("")
def list_uploaded_predictions(
    context: Service, id: PathId, window: Paging
) -> Page[UploadedPredictions]:
    """By name."""
    return uploaded_predictions.listed(context, id, window)


@router.get("/{name}")
def get_uploaded_predictions(context: Service, id: PathId, name: PathName) -> UploadedPredictions:
    """How many rows they answer, and how they were matched."""
    return uploaded_predictions.get(context, id, name)


@router.delete("/{name}", status_code=204, dependencies=NO_QUERY)
def delete_uploaded_predictions(context: Service, id: PathId, name: PathName) -> None:
    """Finished experiments keep their results."""
    uploaded_predictions.delete(context, id, name)
