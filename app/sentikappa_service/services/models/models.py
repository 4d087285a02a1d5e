"""Training a model on a dataset's labelled rows, showing it, and reading it back."""

from typing import Self

from pydantic import Field, model_validator

from sentikappa.billing.charges import Charge
from sentikappa.core.progress import Progress
from sentikappa.errors import Conflict, InvalidInput, redirecting
from sentikappa.npz import pack_arrays, unpack_arrays
from sentikappa.pipelines.models.files import pack_model
from sentikappa.pipelines.models.plans import (
    ModelOptions,
    ModelPlan,
    build,
    check_available,
    plan_from_options,
    plan_from_results,
)
from sentikappa.pipelines.models.training import (
    FORMAT_VERSION,
    ModelInfo,
    SavedModel,
    Training,
    describe,
    prepare_training,
    train,
)
from sentikappa.schemas import Id
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.jobs import jobs, paid_calls
from sentikappa_service.services.models.expected_scores import newest_expected
from sentikappa_service.services.results.results import experiment_results
from sentikappa_service.store import artifacts
from sentikappa_service.store.tables import Job

KIND = "model"

_SAMPLE_ROWS = 1_000
_NO_EXPERIMENT = (
    "No experiment on this version of the dataset has run this system with the same options, "
    "`scale` and `strip` on splits that keep duplicates apart. POST /experiments runs one."
)


class ModelRequest(ModelOptions):
    dataset_id: Id | None = Field(None, description="Train `system` on all rows of this dataset.")
    experiment_id: Id | None = Field(
        None, description="Serve this experiment's leader, just as it was evaluated."
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.experiment_id is None and (self.dataset_id is None or self.system is None):
            raise ValueError("Send `dataset_id` and `system`, or `experiment_id`")
        own = sorted(self.model_fields_set & {"scale", "strip", "seed"})
        if self.experiment_id is not None and own:
            raise ValueError(f"Leave `{own[0]}` out: with `experiment_id`, it is the experiment's")
        return self


class Model(ModelInfo, jobs.JobState):
    expected_reason: str | None = Field(description="Why `expected` is null.")
    dataset_has_changed: bool = Field(description="Whether it has moved on from `dataset_version`.")


def view(context: AppContext, job: Job) -> Model:
    info = _info(context, job)
    return Model(
        **jobs.state(job) | dict(info),
        expected_reason=None if info.expected else _NO_EXPERIMENT,
        dataset_has_changed=datasets.get(context, job.dataset_id).version != info.dataset_version,
    )


@redirecting("systems", to="system")
def start(context: AppContext, request: ModelRequest, key: str | None = None) -> Model:
    dataset, plan = _make_plan(context, request)
    charges = _charges(context, dataset.id, plan)
    check_available(plan, context.for_systems(plan.language))
    seconds = rough_seconds(plan, 5 * dataset.row_count)
    job = jobs.submit(context, KIND, dataset.id, plan, key, charges=charges, seconds=seconds)
    return view(context, job)


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    plan = ModelPlan(**job.plan)
    corpus = datasets.corpus(context, job.dataset_id, version=plan.dataset_version)
    systems = context.for_systems(plan.language, job.dataset_id)
    info, arrays = train(plan, corpus, systems, progress, paid_calls.as_agreed(context, job))
    training = info.model_dump_json(include=set(Training.model_fields))
    return {"training": training.encode(), "arrays": pack_arrays(arrays)}


def read(context: AppContext, job: Job) -> SavedModel:
    """Of a job that has succeeded."""
    info = _info(context, job)
    if info.format_version != FORMAT_VERSION:
        raise Conflict(
            "Another version of sentikappa stored this model, in a form that this one cannot read.",
            "Train it again.",
            code="model_format",
        )
    with context.database.read() as session:
        if info.kind == "pretrained" and not artifacts.names(session, job.id, "arrays"):
            return SavedModel(info, {})
        return SavedModel(info, unpack_arrays(artifacts.get(session, job.id, "arrays")))


def export(context: AppContext, id: str) -> tuple[str, bytes]:
    """What to name the file after, and the file that `sentikappa.load` opens."""
    job = jobs.succeeded(context, KIND, id)
    return datasets.get(context, job.dataset_id).name, pack_model(read(context, job))


def rough_seconds(plan: ModelPlan, text_count: int) -> float:
    """Of reading so many texts of ordinary length, by which a job's queue is chosen."""
    rate = sum(x.definition.seconds_per_1000_words for x in plan.involved)
    return text_count * 0.03 * max(rate, 0.005)


def _info(context: AppContext, job: Job) -> ModelInfo:
    plan, training = ModelPlan(**job.plan), Training()
    plan.expected = plan.expected or newest_expected(context, job.dataset_id, plan)
    if job.status == "succeeded":
        training = Training.model_validate_json(jobs.artifact(context, job.id, "training"))
    return describe(plan, training)


def _make_plan(context: AppContext, request: ModelRequest) -> tuple[datasets.Dataset, ModelPlan]:
    dataset_id, results = request.dataset_id, None
    if request.experiment_id is not None:
        results = experiment_results(context, request.experiment_id)
        if dataset_id not in (None, results.dataset_id):
            raise InvalidInput(
                "The experiment ran on another dataset.",
                "Leave $dataset_id out.",
                field="dataset_id",
            )
        dataset_id = results.dataset_id
    assert dataset_id is not None
    dataset = datasets.get(context, dataset_id, results.dataset_version if results else None)
    # Only the first rows: reading a large corpus would make the answer wait.
    rows = datasets.labelled_rows(context, dataset.id, dataset.version)[:_SAMPLE_ROWS]
    sample = datasets.corpus(context, dataset.id, rows, dataset.version)
    if results:
        return dataset, plan_from_results(results, request.system, sample.inputs)
    systems = context.for_systems(dataset.language)
    return dataset, plan_from_options(request, sample, systems, dataset.version)


def _charges(context: AppContext, dataset_id: str, plan: ModelPlan) -> dict[str, Charge]:
    """What training would buy. Refuses past the cap."""
    compared = build(plan, context.for_systems(plan.language))
    if plan.kind != "trained" or not compared.is_remote:
        return {}
    corpus = datasets.corpus(context, dataset_id, version=plan.dataset_version)
    return prepare_training(plan, corpus, compared)[1]
