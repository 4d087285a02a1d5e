"""The list of a dataset's added files and returned sheets, and taking one back."""

from functools import partial

from fastapi import APIRouter, Request, Response

from sentikappa.errors import Conflict
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.changes import changes, taking_back
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.web.listings import PageNumber, page_window, paged
from sentikappa_service.web.rendering import FormState, go_to, render

router = APIRouter(prefix="/ui/datasets/{id}/changes")


@router.get("")
def list_changes(
    context: Service,
    request: Request,
    id: str,
    page: PageNumber = 1,
    done: str = "",
    batch: str = "",
) -> Response:
    """`done` is a change that has just been made, and `batch` the one that its sheet came from."""
    return render(
        request,
        "changes/list.html",
        dataset=datasets.get(context, id),
        changes=paged(page_window(page), partial(changes.newest, context, id)),
        done=done,
        batch=batch if batch.isalnum() else "",
    )


@router.get("/{change_id}/take-back")
def confirm_taking_back(context: Service, request: Request, id: str, change_id: str) -> Response:
    try:
        effect = taking_back.consequences(context, id, change_id)
    except Conflict as error:
        return _confirmation(context, request, id, change_id, error)
    return _confirmation(context, request, id, change_id, effect=effect)


@router.post("/{change_id}/take-back")
def take_back(context: Service, request: Request, id: str, change_id: str) -> Response:
    try:
        taking_back.take_back(context, id, change_id)
    except Conflict as error:
        return _confirmation(context, request, id, change_id, error)
    return go_to(request, f"/ui/datasets/{id}/changes")


def _confirmation(
    context: AppContext,
    request: Request,
    id: str,
    change_id: str,
    refusal: Conflict | None = None,
    effect: taking_back.Consequences | None = None,
) -> Response:
    values = {"dataset": datasets.get(context, id), "change": changes.get(context, id, change_id)}
    sent = FormState("take-back", refusal=refusal)
    return render(request, "changes/take_back.html", sent, effect=effect, **values)
