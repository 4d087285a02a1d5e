"""The list of a dataset's added files and returned sheets, and taking one back."""

from fastapi import APIRouter, Request, Response

from sentikappa.errors import Conflict
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.changes import changes, taking_back
from sentikappa_service.services.datasets import datasets
from sentikappa_service.web.listings import Paged, PageNumber, page_window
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
    found = changes.newest(context, id, window := page_window(page))
    return render(
        request,
        "changes/list.html",
        dataset=datasets.get(context, id),
        changes=Paged(found.items, found.total, window),
        done=done,
        batch=batch if batch.isalnum() else "",
    )


@router.get("/{change_id}/take-back")
def confirm_taking_back(context: Service, request: Request, id: str, change_id: str) -> Response:
    dataset, change = datasets.get(context, id), changes.get(context, id, change_id)
    sent, effect = FormState("take-back"), None
    try:
        effect = taking_back.consequences(context, id, change_id)
    except Conflict as error:
        sent.refusal = error
    values = {"dataset": dataset, "change": change, "effect": effect}
    return render(request, "changes/take_back.html", sent, **values)


@router.post("/{change_id}/take-back")
def take_back(context: Service, request: Request, id: str, change_id: str) -> Response:
    taking_back.take_back(context, id, change_id)
    return go_to(request, f"/ui/datasets/{id}/changes")
