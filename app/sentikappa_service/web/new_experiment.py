"""A dataset's first page: the form that starts an experiment, and other tools' answers."""

from fastapi import APIRouter, Request, Response

from sentikappa.errors import Conflict, InvalidInput
from sentikappa.schemas import validated
from sentikappa.studies.registry import STUDIES
from sentikappa_service.api.dependencies import Service
from sentikappa_service.api.routes.uploaded_predictions import PredictionsForm
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets, uploaded_predictions
from sentikappa_service.services.datasets.datasets import Dataset
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.services.models import models
from sentikappa_service.services.schemas import Window
from sentikappa_service.web import answer_meanings, experiment_form
from sentikappa_service.web.forms import filled, uploads_of, values_to_offer
from sentikappa_service.web.listings import PageNumber, page_window, paged_experiments
from sentikappa_service.web.refilling import refilled
from sentikappa_service.web.rendering import FormState, Posted, go_to, render
from sentikappa_service.web.starting import start_if_agreed

router = APIRouter(prefix="/ui/datasets/{id}")

_ANSWER_FIELDS = (
    "name",
    "label_column",
    "id_column",
    "sheet",
    "encoding",
    "delimiter",
    "header_row",
    "rows_from",
)
_ANSWER_LABELS = {"label_column": "Column of answers", "cuts": "Cut the scores at"}


@router.get("")
def show_form(
    context: Service, request: Request, id: str, page: PageNumber = 1, refill: str | None = None
) -> Response:
    """`refill` is an experiment, or a model that has none to go back to."""
    blank = FormState("experiment", advice=answer_meanings.ADVICE)
    sent = refilled(context, blank, experiments.KIND, refill)
    sent = sent or refilled(context, blank, models.KIND, refill)
    return _page(context, request, id, sent, page=page)


@router.post("/experiments")
def start_experiment(context: Service, request: Request, id: str, form: Posted) -> Response:
    """A dry run, and a start whose price is not agreed yet, show the form with its quote."""
    sent = FormState("experiment", form, advice=answer_meanings.ADVICE)

    def prepare() -> NewJob:
        choices = experiment_form.read(context, datasets.get(context, id), form)
        return experiments.prepare(context, choices.request())

    if "dry_run" not in form and (job := start_if_agreed(context, sent, prepare)):
        return go_to(request, f"/ui/experiments/{job.id}")
    return _page(context, request, id, sent)


@router.post("/answers")
def add_answers(context: Service, request: Request, id: str, form: Posted) -> Response:
    meanings = answer_meanings.options(form, answer_meanings.IN_THE_FILE)
    try:
        fields = validated(PredictionsForm, filled(form, *_ANSWER_FIELDS) | meanings)
        uploaded_predictions.create(context, id, fields.name, uploads_of(form)[0], fields)
    except (InvalidInput, Conflict) as error:
        sent = FormState("answers", form, error, _ANSWER_LABELS, answer_meanings.ADVICE)
        return _page(context, request, id, sent)
    return go_to(request, f"/ui/datasets/{id}")


@router.get("/answers/delete")
def confirm_deleting_answers(context: Service, request: Request, id: str, name: str) -> Response:
    answers = uploaded_predictions.get(context, id, name)
    return render(request, "delete/answers.html", answers=answers)


@router.post("/answers/delete")
def delete_answers(context: Service, request: Request, id: str, name: str) -> Response:
    uploaded_predictions.delete(context, id, name)
    return go_to(request, f"/ui/datasets/{id}")


def _page(
    context: AppContext, request: Request, id: str, sent: FormState | None = None, page: int = 1
) -> Response:
    dataset, quote = datasets.get(context, id), None
    if not dataset.row_count:
        return render(request, "new_experiment.html", sent, dataset=dataset)
    own = sent if sent and sent.name == "experiment" else FormState("experiment")
    choices = experiment_form.read(context, dataset, own.values)
    try:
        quote = experiments.quote(context, choices.request(), uncapped=True)
    except (InvalidInput, Conflict) as error:
        own.refusal = own.refusal or error
    return render(
        request,
        "new_experiment.html",
        sent or own,
        dataset=dataset,
        choices=choices,
        quote=quote,
        test_values=_values_of(context, dataset, str(own.values.get("test_column"))),
        test_datasets=_with_the_same_labels(context, dataset),
        questions_of=lambda state: answer_meanings.questions(state, dataset),
        studies=STUDIES.values(),
        answers=uploaded_predictions.listed(context, id, Window()).items,
        experiments=paged_experiments(context, page_window(page, size=10), id),
    )


def _values_of(context: AppContext, dataset: Dataset, column: str) -> list[str]:
    if column not in dataset.columns:
        return []
    return values_to_offer(datasets.corpus(context, dataset.id, columns=[column]).columns[column])


def _with_the_same_labels(context: AppContext, dataset: Dataset) -> list[tuple[str, str]]:
    return [
        (other.id, other.name)
        for other in datasets.newest(context, Window()).items
        if other.id != dataset.id and other.row_count and other.labels == dataset.labels
    ]
