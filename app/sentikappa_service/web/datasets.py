"""A dataset's rows, what is known about it, and its deletion."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from sentikappa.datasets.description import Naming
from sentikappa.errors import InvalidInput
from sentikappa.schemas import validated
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.datasets import datasets, rows, uploaded_predictions
from sentikappa_service.services.datasets.rows import RowSelection
from sentikappa_service.services.schemas import Window
from sentikappa_service.web.forms import filled
from sentikappa_service.web.listings import (
    PageNumber,
    page_window,
    paged,
    paged_experiments,
    paged_models,
)
from sentikappa_service.web.rendering import FormState, Posted, go_to, render

router = APIRouter(prefix="/ui/datasets/{id}")


@router.get("/rows")
def show_rows(
    context: Service,
    request: Request,
    id: str,
    page: PageNumber = 1,
    which: Annotated[str, Query(alias="rows")] = "all",
    search: str = "",
) -> Response:
    query = {"rows": which, "search": search}
    found = paged(
        page_window(page, size=50),
        lambda window: rows.page(context, id, validated(RowSelection, dict(window) | query)),
    )
    return render(request, "rows.html", dataset=datasets.get(context, id), rows=found, query=query)


@router.get("/about")
def show_about(context: Service, request: Request, id: str) -> Response:
    return render(request, "about.html", dataset=datasets.audited(context, id))


@router.post("/about")
def rename(context: Service, request: Request, id: str, form: Posted) -> Response:
    try:
        datasets.rename(context, id, validated(Naming, {"group": None} | filled(form)))
    except InvalidInput as error:
        sent = FormState("naming", form, error)
        return render(request, "about.html", sent, dataset=datasets.audited(context, id))
    return go_to(request, f"/ui/datasets/{id}/about")


@router.get("/delete")
def confirm_deleting_dataset(context: Service, request: Request, id: str) -> Response:
    dataset, count_only = datasets.get(context, id), Window(limit=0)
    return render(
        request,
        "delete/dataset.html",
        dataset=dataset,
        experiments=paged_experiments(context, count_only, dataset.id).total,
        models=paged_models(context, count_only, dataset.id).total,
        answers=uploaded_predictions.listed(context, id, count_only).total,
        tested=datasets.tested_on(context, id),
    )


@router.post("/delete")
def delete_dataset(
    context: Service,
    request: Request,
    id: str,
    purge_answers: Annotated[bool, Form()] = False,
    tested_count: Annotated[int, Form()] = 0,
) -> Response:
    """If other datasets would lose more experiments than the page listed, it asks again."""
    if len(datasets.tested_on(context, id)) > tested_count:
        return confirm_deleting_dataset(context, request, id)
    datasets.delete(context, id, purge_answers, cascade=tested_count > 0)
    return go_to(request, "/ui/datasets")
