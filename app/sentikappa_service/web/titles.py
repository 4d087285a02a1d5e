"""Naming an experiment or a model."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from sentikappa.schemas import validated
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import models
from sentikappa_service.web.rendering import Posted, go_to

router = APIRouter(prefix="/ui")

_KINDS = {"experiments": experiments.KIND, "models": models.KIND}


@router.post("/{collection}/{id}/title")
def rename(
    context: Service,
    request: Request,
    collection: Literal["experiments", "models"],
    id: str,
    form: Posted,
) -> Response:
    """A blank takes the name away."""
    title = " ".join(str(form.get("title", "")).split()) or None
    jobs.set_title(context, _KINDS[collection], id, validated(jobs.Titling, {"title": title}))
    return go_to(request, f"/ui/{collection}/{id}")
