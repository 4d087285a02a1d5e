"""A dataset's first page: the form that starts an experiment, and other tools' answers."""

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from app.api.dependencies import Service
from app.api.routes.external_predictions import PredictionsForm
from app.services.context import AppContext
from app.services.datasets import datasets, external_predictions
from app.services.experiments import experiments
from app.services.schemas import Window
from app.web import experiment_form
from app.web.forms import filled, texts_of, uploads_of, validated, values_to_offer
from app.web.listings import PageNumber, page_window, paged_experiments
from app.web.rendering import FormState, Posted, go_to, render
from sentikappa.errors import Conflict, InvalidInput, QueueFull
from sentikappa.studies.registry import STUDIES

router = APIRouter(prefix="/ui/datasets/{id}")

_ANSWER_FIELDS = (
    "name",
    "label_column",
    "id_column",
    "sheet",
    "encoding",
    "delimiter",
    "header_row",
)
_ANSWER_ADVICE = {"unknown_answer": "Say which of your labels each one stands for."}


@router.get("")
def show_form(context: Service, request: Request, id: str, page: PageNumber = 1) -> Response:
    return _respond(context, request, id, page=page)


@router.post("/experiments")
def start_experiment(context: Service, request: Request, id: str, form: Posted) -> Response:
    return _respond(context, request, id, form, start="dry_run" not in form)


@router.post("/answers")
def add_answers(context: Service, request: Request, id: str, form: Posted) -> Response:
    answers = texts_of(form, "answer")
    meanings = {x: form[key] for n, x in enumerate(answers) if form.get(key := f"means_{n}")}
    try:
        fields = validated(PredictionsForm, filled(form, *_ANSWER_FIELDS) | {"label_map": meanings})
        external_predictions.create(context, id, fields.name, uploads_of(form)[0], fields)
    except (InvalidInput, Conflict) as error:
        sent = FormState("answers", form, error, advice=_ANSWER_ADVICE)
        unknown = list(dict.fromkeys([*answers, *error.facts.get("unknown_answers", ())]))
        return _respond(context, request, id, other=sent, unknown_answers=unknown)
    return go_to(request, f"/ui/datasets/{id}")


@router.get("/answers/delete")
def confirm_deleting_answers(context: Service, request: Request, id: str, name: str) -> Response:
    answers = external_predictions.get(context, id, name)
    return render(request, "delete/answers.html", answers=answers)


@router.post("/answers/delete")
def delete_answers(context: Service, request: Request, id: str, name: str) -> Response:
    external_predictions.delete(context, id, name)
    return go_to(request, f"/ui/datasets/{id}")


def _respond(
    context: AppContext,
    request: Request,
    id: str,
    form: FormData | None = None,
    *,
    start: bool = False,
    other: FormState | None = None,
    page: int = 1,
    unknown_answers: list[str] | None = None,
) -> Response:
    """Quotes what the form asks for; with `start`, also starts it if nothing is left to agree."""
    dataset, form = datasets.get(context, id), form or FormData()
    sent, quote = FormState("experiment", form), None
    if not dataset.row_count:
        return render(request, "new_experiment.html", dataset=dataset)
    usual = experiment_form.usual_systems(context, id, form)
    offers = experiment_form.offers(context, dataset, usual)
    chosen = experiment_form.ticked(form, offers)
    try:
        asked = experiment_form.request(id, form, chosen, usual)
        quote = experiments.quote(context, asked, uncapped=True)
        if start and experiment_form.is_agreed(quote, form):
            asked.fingerprint = quote.fingerprint
            return go_to(request, f"/ui/experiments/{experiments.start(context, asked).id}")
    except (InvalidInput, Conflict, QueueFull) as error:
        sent.refusal = error
    column = str(form.get("test_column", ""))
    cells = (
        datasets.corpus(context, id, fields=[column]).fields[column]
        if column in dataset.columns
        else ()
    )
    others = datasets.newest(context, Window(limit=100)).items
    return render(
        request,
        "new_experiment.html",
        other or sent,
        dataset=dataset,
        offers=offers,
        ticked=[offer.key for offer in chosen],
        informants=[(offer.key, offer.title) for offer in experiment_form.informants(chosen)],
        test_values=values_to_offer(cells),
        test_datasets=[
            (x.id, x.name)
            for x in others
            if x.id != id and x.row_count and x.labels == dataset.labels
        ],
        quote=quote,
        bill=start and quote and not sent.refusal,
        studies=STUDIES.values(),
        answers=external_predictions.listed(context, id, Window()).items,
        unknown_answers=unknown_answers,
        experiments=paged_experiments(context, page_window(page, size=10), id),
    )
