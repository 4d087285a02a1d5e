"""The pages for labelling: a dataset's tab, a batch, and the screen that shows one text."""

import string
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from sentikappa.core.snapshot import FINAL
from sentikappa.errors import Conflict, InvalidInput
from sentikappa.reading.options import split_list
from sentikappa.schemas import validated
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.labels import batches, labels, reviews, screen
from sentikappa_service.services.labels.batches import MOST_ROWS, BatchRequest, BatchSelection
from sentikappa_service.services.labels.labels import Labeller
from sentikappa_service.services.schemas import Window
from sentikappa_service.web.forms import filled
from sentikappa_service.web.rendering import FormState, Posted, go_to, render

router = APIRouter(prefix="/ui")

_FIELDS = {
    "size": "How many texts",
    "by": "Sample equally from each",
    "labellers": "Who will label",
    "overlap": "Texts that all of them label",
    "experiment_id": "Comparison",
}
_KEYS = "1234567890" + "".join(x for x in string.ascii_lowercase if x not in "su")
"""S skips, and U undoes."""


@router.get("/datasets/{id}/labelling")
def labelling(context: Service, request: Request, id: str) -> Response:
    return _tab(context, request, id)


@router.post("/datasets/{id}/batches")
def draw(context: Service, request: Request, id: str, form: Posted) -> Response:
    kind = str(form.get("kind", "sample"))
    fields = filled(form)
    try:
        fields["labellers"] = split_list(fields.get("labellers"))
        if kind == "disputes":
            fields["size"] = MOST_ROWS
        if len(fields["labellers"]) < 2:
            fields.pop("overlap", None)
        batch = batches.draw(context, id, validated(BatchRequest, fields))
    except (InvalidInput, Conflict) as error:
        return _tab(context, request, id, FormState(kind, form, error, _FIELDS))
    return go_to(request, f"/ui/batches/{batch.id}" + ("" if kind == "sample" else "/label"))


@router.get("/batches/{id}")
def show_batch(context: Service, request: Request, id: str) -> Response:
    batch = batches.get(context, id)
    dataset = datasets.get(context, batch.dataset_id)
    return render(request, "labelling/batch.html", dataset=dataset, batch=batch)


@router.get("/batches/{id}/label")
def show_screen(
    context: Service,
    request: Request,
    id: str,
    labeller: Annotated[Labeller | None, Query()] = None,
) -> Response:
    batch = batches.get(context, id)
    labeller = labeller if batch.kind == "sample" else FINAL
    if labeller is None:
        return go_to(request, f"/ui/batches/{id}")
    batches.page(context, id, BatchSelection(labeller=labeller, limit=0))  # Refuses a stranger.
    dataset = datasets.get(context, batch.dataset_id)
    values = {"batch": batch, "dataset": dataset, "keys": _keys(dataset.labels)}
    return render(request, "labelling/screen.html", None, labeller=labeller, **values)


@router.post("/batches/{id}/step")
def take_step(context: Service, id: str, sent: screen.Step) -> screen.Next:
    return screen.step(context, id, sent)


def _keys(scale: Sequence[str]) -> list[str]:
    """A label that is one digit is its own key. Past the last key, labels have none."""
    own = all(len(label) == 1 and label in string.digits for label in scale)
    return list(scale) if own else [_KEYS[place : place + 1] for place in range(len(scale))]


def _tab(context: AppContext, request: Request, id: str, sent: FormState | None = None) -> Response:
    dataset = datasets.get(context, id)
    recent, _ = jobs.newest(context, experiments.KIND, Window(limit=10), dataset_id=id)
    finished = (job for job in recent if job.status == "succeeded")
    judges = (job for job in finished if reviews.judge(experiments.results(context, job.id)))
    return render(
        request,
        "labelling/tab.html",
        sent,
        dataset=dataset,
        batches=batches.newest(context, id, Window(limit=20)).items,
        agreement=labels.agreement(context, id) if len(dataset.labellers) > 1 else None,
        experiment=next(judges, None),
        names=_FIELDS,
    )
