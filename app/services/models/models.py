"""Training a model on all of a dataset's rows, and showing it."""

from pydantic import Field

from app.services.context import AppContext
from app.services.datasets import datasets
from app.services.jobs import jobs
from app.services.models.expected_scores import newest_expectation
from app.services.models.plans import ModelPlan, ModelRequest, make_plan
from app.store.artifacts import pack_arrays
from app.store.tables import Job
from sentikappa.core.metering import MeteredSystem
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document
from sentikappa.core.systems import TrainedSystem
from sentikappa.errors import Conflict, InvalidInput, redirecting
from sentikappa.evaluation import building
from sentikappa.evaluation.contenders import Contender
from sentikappa.evaluation.run import PreparedRun, prepare_run
from sentikappa.models.predictor import fit_all_rows
from sentikappa.systems import choosing
from sentikappa.systems.definition import SystemContext

KIND = "model"

FORMAT_VERSION = 1
"""Raise it, and migrate the stored models, when arrays, tokens or hashes change their meaning."""

_WORDS_A_LABEL = 20
_NO_EXPERIMENT = (
    "No experiment on this dataset has run this system with the same options, `scale` and `strip` "
    "on splits that keep duplicates apart. POST /experiments runs one."
)


class TellingWord(Document):
    word: str
    weight: float = Field(description="How hard it pulls toward the label, in the model's units.")


class Training(Document):
    format_version: int | None = Field(None, description="Of the stored model.")
    row_count: int | None = Field(None, description="How many rows it was trained on.")
    telling_words: dict[str, list[TellingWord]] | None = Field(
        None, description="By label, strongest first. Null for a system that learns no words."
    )


class Model(Training, ModelPlan, jobs.JobState):
    expected_reason: str | None = Field(description="Why `expected` is null.")


def view(context: AppContext, job: Job) -> Model:
    plan = ModelPlan(**job.plan)
    expected = plan.expected or newest_expectation(
        context, job.dataset_id, plan.chosen, plan.model, plan.protocol
    )
    return Model(
        **jobs.state(job),
        **dict(plan) | {"expected": expected},
        **dict(training(context, job.id) if job.status == "succeeded" else Training()),
        expected_reason=None if expected else _NO_EXPERIMENT,
    )


def training(context: AppContext, id: str) -> Training:
    return Training.model_validate_json(jobs.artifact(context, id, "training"))


@redirecting("systems", to="system")
def start(context: AppContext, request: ModelRequest, key: str | None = None) -> Model:
    dataset, plan = make_plan(context, request)
    contender = build(plan, context.for_systems(plan.language))
    if plan.kind == "trained" and isinstance(contender.runner, MeteredSystem):
        prepared = _prepare_run(context, dataset.id, plan, contender)
        contender.runner.check(prepared.system_runner.inputs.questions())
    # No cache can hold the answers to texts that are still to come.
    if lacks := choosing.asked_definition(plan.chosen).unavailable_reason(context.settings):
        raise InvalidInput(f"{plan.name} cannot answer about new texts. {lacks}", field="system")
    return view(context, jobs.submit(context, KIND, dataset.id, plan, key))


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    plan = ModelPlan(**job.plan)
    contender = build(plan, context.for_systems(plan.language, job.dataset_id))
    system, made = contender.runner, {}
    facts = Training(format_version=FORMAT_VERSION)
    if isinstance(system, TrainedSystem):
        fitting, describing = progress.parts(9, 1)
        fitting.stage(f"training {plan.name}")
        prepared = _prepare_run(context, job.dataset_id, plan, contender)
        arrays = fit_all_rows(prepared, system)
        describing.stage("finding the telling words")
        found = system.load(arrays).telling_words(_WORDS_A_LABEL)
        facts.row_count, made["arrays"] = len(prepared.corpus), pack_arrays(arrays)
        if any(found):
            facts.telling_words = {
                label: [TellingWord(word=word, weight=weight) for word, weight in words]
                for label, words in zip(plan.labels, found, strict=True)
            }
    return made | {"training": facts.model_dump_json().encode()}


def build(
    plan: ModelPlan, system_context: SystemContext, max_calls: int | None = None
) -> Contender:
    chosen = plan.chosen if max_calls is None else plan.chosen.with_cap(max_calls)
    contender = building.build(chosen, system_context)
    # An encoder may move to a folder; `hybrid` knows it again by its contents.
    if contender.model != plan.model and choosing.asked_definition(chosen).kind == "pretrained":
        raise Conflict(
            f"{plan.name} was set up with the model {plan.model}, but the settings now give "
            f"{contender.model}, which would answer differently. Set them back, or start anew."
        )
    return contender


def _prepare_run(
    context: AppContext, dataset_id: str, plan: ModelPlan, contender: Contender
) -> PreparedRun:
    prepared = prepare_run(datasets.corpus(context, dataset_id), plan.protocol, [contender])
    if len(set(prepared.corpus.labels.tolist())) < 2:
        raise InvalidInput(
            "The rows all have one label on this `scale`, so there is nothing to learn.",
            field="scale",
        )
    return prepared
