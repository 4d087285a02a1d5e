"""A dataset's page: what it holds, and the form that starts an experiment on it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api.dependencies import Service
from app.api.forms import read_form
from app.api.routes.external_predictions import PredictionsForm
from app.services.context import AppContext
from app.services.datasets import datasets, external_predictions
from app.services.experiments import analyses
from app.services.schemas import Window
from app.web import choices
from app.web.listings import Paged, PageNumber, page_window, paged_experiments, paged_models
from app.web.rendering import FormState, Posted, go_to, render
from sentikappa.errors import Conflict, InvalidInput, QueueFull

router = APIRouter(prefix="/ui/datasets/{id}")


@router.get("")
def show_dataset(context: Service, request: Request, id: str, page: PageNumber = 1) -> Response:
    return _page(context, request, id, page=page)


@router.get("/rows")
def show_rows(context: Service, request: Request, id: str, page: PageNumber = 1) -> Response:
    window = page_window(page, size=50)
    found = datasets.rows(context, id, window)
    rows = Paged(found.items, found.total, window)
    return render(request, "rows.html", dataset=datasets.get(context, id), rows=rows)


@router.post("/experiments")
def start_experiment(context: Service, request: Request, id: str, form: Posted) -> Response:
    try:
        outcome = choices.start_or_bill(context, id, form)
    except (InvalidInput, QueueFull) as error:
        return _page(context, request, id, FormState("experiment", form, error))
    if isinstance(outcome, choices.Bill):
        return _page(context, request, id, FormState("experiment", form), bill=outcome)
    return go_to(request, f"/ui/experiments/{outcome.id}")


@router.post("/answers")
async def add_answers(context: Service, request: Request, id: str, form: Posted) -> Response:
    try:
        fields, files = await read_form(request, PredictionsForm)
        await run_in_threadpool(
            external_predictions.create, context, id, fields.name, files["file"][0], fields
        )
    except (InvalidInput, Conflict) as error:
        return await run_in_threadpool(
            _page, context, request, id, FormState("answers", form, error)
        )
    return go_to(request, f"/ui/datasets/{id}")


@router.get("/answers/delete")
def confirm_deleting_answers(context: Service, request: Request, id: str, name: str) -> Response:
    answers = external_predictions.get(context, id, name)
    return render(request, "delete/answers.html", answers=answers)


@router.post("/answers/delete")
def delete_answers(context: Service, request: Request, id: str, name: str) -> Response:
    external_predictions.delete(context, id, name)
    return go_to(request, f"/ui/datasets/{id}")


@router.get("/delete")
def confirm_deleting_dataset(context: Service, request: Request, id: str) -> Response:
    dataset, count_only = datasets.get(context, id), Window(limit=0)
    return render(
        request,
        "delete/dataset.html",
        dataset=dataset,
        experiments=paged_experiments(context, count_only, dataset.id).total,
        models=paged_models(context, count_only, dataset.id).total,
        answers=external_predictions.listed(context, id, count_only).total,
    )


@router.post("/delete")
def delete_dataset(
    context: Service, request: Request, id: str, purge_answers: Annotated[bool, Form()] = False
) -> Response:
    datasets.delete(context, id, purge_answers)
    return go_to(request, "/ui/datasets")


def _page(
    context: AppContext,
    request: Request,
    id: str,
    sent: FormState | None = None,
    *,
    page: int = 1,
    **values: object,
) -> Response:
    dataset = datasets.get(context, id)
    return render(
        request,
        "dataset.html",
        sent,
        dataset=dataset,
        offers=choices.offers(context, dataset),
        studies=analyses.catalogue(),
        answers=external_predictions.listed(context, id, Window()).items,
        experiments=paged_experiments(context, page_window(page, size=10), dataset.id),
        **{"bill": None} | values,
    )
