"""Whole files, scored by a model."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from app.api.dependencies import IdempotencyKey, Paging, PathId, Service
from app.api.forms import FILE, form_content, read_form
from app.api.routes.jobs import add_job_routes
from app.services.models import scorings
from app.services.models.scorings import Scoring, ScoringOptions
from app.services.schemas import Page

router = APIRouter(tags=["Scoring files"])

_BODY = form_content(ScoringOptions, file={**FILE, "description": "A table, or one text a line."})


@router.post(
    "/models/{id}/scorings",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def start_scoring(
    context: Service,
    id: PathId,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Scoring:
    """Labels every text of a file with this model.

    Follow it with `GET /scorings/{id}?wait=60`, then download `GET /scorings/{id}/predictions`.
    """
    form, files = await read_form(request, ScoringOptions)
    scoring = await run_in_threadpool(
        scorings.start, context, id, files["file"][0], form, idempotency_key
    )
    response.headers["Location"] = f"/scorings/{scoring.id}"
    return scoring


@router.get("/models/{id}/scorings")
def list_scorings_of_model(context: Service, id: PathId, window: Paging) -> Page[Scoring]:
    """Newest first."""
    return scorings.of_model(context, id, window)


_jobs = APIRouter(prefix="/scorings")
add_job_routes(_jobs, scorings.KIND, Scoring, scorings.view)
router.include_router(_jobs)


@router.get(
    "/scorings/{id}/predictions",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def download_scoring(context: Service, id: PathId) -> StreamingResponse:
    """A CSV with every row of the file, in order. 409 until the scoring has succeeded."""
    headers = {"Content-Disposition": 'attachment; filename="predictions.csv"'}
    return StreamingResponse(scorings.download(context, id), media_type="text/csv", headers=headers)
