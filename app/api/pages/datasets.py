"""A dataset's page: what it holds, and the form that starts an experiment on it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api.dependencies import Service
from app.api.forms import read_form
from app.api.pages import choices
from app.api.pages.listings import Paged, PageNumber, page_window, paged_experiments, paged_models
from app.api.pages.rendering import FormState, Posted, go_to, render
from app.api.routes.uploads import PredictionsForm
from app.errors import Conflict, InvalidInput, QueueFull
from app.services import analyses, datasets, uploads
from app.services.contract import Window
from app.services.runtime import Runtime

router = APIRouter(prefix="/ui/datasets/{id}")


@router.get("")
def show_dataset(runtime: Service, request: Request, id: str, page: PageNumber = 1) -> Response:
    return _page(runtime, request, id, page=page)


@router.get("/rows")
def show_rows(runtime: Service, request: Request, id: str, page: PageNumber = 1) -> Response:
    window = page_window(page, size=50)
    found = datasets.rows(runtime, id, window)
    rows = Paged(found.items, found.total, window)
    return render(request, "rows.html", dataset=datasets.get(runtime, id), rows=rows)


@router.post("/experiments")
def start_experiment(runtime: Service, request: Request, id: str, form: Posted) -> Response:
    try:
        outcome = choices.start_or_bill(runtime, id, form)
    except (InvalidInput, QueueFull) as error:
        return _page(runtime, request, id, FormState("experiment", form, error))
    if isinstance(outcome, choices.Bill):
        return _page(runtime, request, id, FormState("experiment", form), bill=outcome)
    return go_to(request, f"/ui/experiments/{outcome.id}")


@router.post("/answers")
async def add_answers(runtime: Service, request: Request, id: str, form: Posted) -> Response:
    try:
        fields, files = await read_form(request, PredictionsForm)
        await run_in_threadpool(uploads.create, runtime, id, fields.name, files["file"][0], fields)
    except (InvalidInput, Conflict) as error:
        return await run_in_threadpool(
            _page, runtime, request, id, FormState("answers", form, error)
        )
    return go_to(request, f"/ui/datasets/{id}")


@router.get("/answers/delete")
def confirm_deleting_answers(runtime: Service, request: Request, id: str, name: str) -> Response:
    answers = uploads.get(runtime, id, name)
    return render(request, "delete/answers.html", answers=answers)


@router.post("/answers/delete")
def delete_answers(runtime: Service, request: Request, id: str, name: str) -> Response:
    uploads.delete(runtime, id, name)
    return go_to(request, f"/ui/datasets/{id}")


@router.get("/delete")
def confirm_deleting_dataset(runtime: Service, request: Request, id: str) -> Response:
    dataset, count_only = datasets.get(runtime, id), Window(limit=0)
    return render(
        request,
        "delete/dataset.html",
        dataset=dataset,
        experiments=paged_experiments(runtime, count_only, dataset.id).total,
        models=paged_models(runtime, count_only, dataset.id).total,
        answers=uploads.listed(runtime, id, count_only).total,
    )


@router.post("/delete")
def delete_dataset(
    runtime: Service, request: Request, id: str, purge_answers: Annotated[bool, Form()] = False
) -> Response:
    datasets.delete(runtime, id, purge_answers)
    return go_to(request, "/ui/datasets")


def _page(
    runtime: Runtime,
    request: Request,
    id: str,
    sent: FormState | None = None,
    *,
    page: int = 1,
    **context: object,
) -> Response:
    dataset = datasets.get(runtime, id)
    return render(
        request,
        "dataset.html",
        sent,
        dataset=dataset,
        offers=choices.offers(runtime, dataset),
        studies=analyses.catalogue(),
        answers=uploads.listed(runtime, id, Window()).items,
        experiments=paged_experiments(runtime, page_window(page, size=10), dataset.id),
        **{"bill": None} | context,
    )
