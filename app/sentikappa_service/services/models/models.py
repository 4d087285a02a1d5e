"""Training a model on a dataset's labelled rows, showing it, and reading it back."""

import json
from typing import Self

from pydantic import Field, model_validator

from sentikappa.core.progress import Progress
from sentikappa.errors import Conflict, InvalidInput, redirecting
from sentikappa.npz import pack_arrays, unpack_arrays
from sentikappa.pipelines.jobs.quotes import Fingerprint, Quote
from sentikappa.pipelines.models.files import pack_model
from sentikappa.pipelines.models.plans import (
    ModelOptions,
    ModelPlan,
    as_set_up_now,
    plan_from_options,
    plan_from_results,
)
from sentikappa.pipelines.models.training import (
    FORMAT_VERSION,
    ModelInfo,
    PreparedTraining,
    SavedModel,
    Training,
    describe,
    train,
)
from sentikappa.pipelines.sources.datasets import sample_of
from sentikappa.schemas import Id
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.jobs import agreements, jobs, submitting
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.services.models.expected_scores import newest_expected
from sentikappa_service.services.results.results import experiment_results
from sentikappa_service.store import artifacts
from sentikappa_service.store.tables import Job

KIND = "model"

_NO_EXPERIMENT = (
    "No experiment has tested this system on this version of the dataset with the same options, "
    "pretrained models, `scale` and `strip`, on splits that keep duplicates apart. "
    "POST /experiments runs one."
)


class ModelRequest(ModelOptions, jobs.Titling):
    dataset_id: Id | None = Field(None, description="Train `system` on all rows of this dataset.")
    experiment_id: Id | None = Field(
        None, description="Serve this experiment's leader, just as it was evaluated."
    )
    fingerprint: Fingerprint = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.experiment_id is None and (self.dataset_id is None or self.system is None):
            raise ValueError("Send `dataset_id` and `system`, or `experiment_id`")
        own = sorted(self.model_fields_set & {"scale", "strip", "seed"})
        if self.experiment_id is not None and own:
            raise ValueError(f"Leave `{own[0]}` out: with `experiment_id`, it is the experiment's")
        return self


class ModelQuote(Quote, ModelPlan):
    expected_reason: str | None = Field(description="Why `expected` is null.")


class ModelJob(ModelInfo, jobs.Titled, jobs.JobState):
    expected_reason: str | None = Field(description="Why `expected` is null.")
    dataset_has_changed: bool = Field(description="Whether it has moved on from `dataset_version`.")


def view(context: AppContext, job: Job) -> ModelJob:
    info = _info(context, job)
    return ModelJob(
        **jobs.state(job) | dict(info),
        title=job.title,
        expected_reason=None if info.expected else _NO_EXPERIMENT,
        dataset_has_changed=datasets.get(context, job.dataset_id).version != info.dataset_version,
    )


@redirecting("systems", to="system")
def prepare(context: AppContext, request: ModelRequest) -> NewJob:
    dataset, plan = _make_plan(context, request)
    prepared = _prepare(context, dataset, plan)
    return NewJob(
        KIND,
        dataset.id,
        prepared.plan,
        prepared,
        request.fingerprint,
        title=request.title,
        # Its experiment has bought every answer that the same systems need.
        needs_fingerprint=request.experiment_id is not None,
    )


def quote(context: AppContext, request: ModelRequest) -> ModelQuote:
    new = prepare(context, request)
    plan = _with_expected(context, new.dataset_id, ModelPlan(**dict(new.plan)))
    return ModelQuote(
        **dict(plan),
        **dict(submitting.quote(new)),
        expected_reason=None if plan.expected else _NO_EXPERIMENT,
    )


def start(context: AppContext, request: ModelRequest, key: str | None = None) -> ModelJob:
    return view(context, submitting.submit(context, prepare(context, request), key))


def prepare_stored(context: AppContext, job: Job) -> PreparedTraining:
    plan = ModelPlan(**job.plan)
    return _prepare(context, datasets.get(context, job.dataset_id, plan.dataset_version), plan)


def perform(context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
    prepared = prepare_stored(context, job)
    agreements.enforce(context, job.id, prepared)
    info, arrays = train(prepared.plan, prepared.corpus, prepared.context, progress)
    # The worker's settings may name other models than the plan does.
    training = info.model_dump_json(include={*Training.model_fields, "model", "setup_digest"})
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


def trained_plan(context: AppContext, job: Job) -> ModelPlan:
    """The plan with the pretrained models that it was in fact trained with."""
    return _stored(context, job)[0]


def _stored(context: AppContext, job: Job) -> tuple[ModelPlan, Training]:
    plan = ModelPlan(**job.plan)
    if job.status != "succeeded":
        return plan, Training()
    stored = json.loads(jobs.artifact(context, job.id, "training"))
    if "setup_digest" in stored:
        plan = plan.resting_on(stored["model"], stored["setup_digest"])
    return plan, Training.model_validate(stored)


def _info(context: AppContext, job: Job) -> ModelInfo:
    plan, training = _stored(context, job)
    return describe(_with_expected(context, job.dataset_id, plan), training)


def _with_expected(context: AppContext, dataset_id: str, plan: ModelPlan) -> ModelPlan:
    expected = plan.expected or newest_expected(context, dataset_id, plan)
    return plan.model_copy(update={"expected": expected})


def _prepare(context: AppContext, dataset: datasets.Dataset, plan: ModelPlan) -> PreparedTraining:
    system_context = context.for_systems(plan.language, dataset.id)
    plan = as_set_up_now(plan, system_context)
    return PreparedTraining(plan, StoredDataset(context, dataset), system_context)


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
    sample = sample_of(StoredDataset(context, dataset))
    if results:
        return dataset, plan_from_results(results, request.system, sample.inputs)
    systems = context.for_systems(dataset.language)
    return dataset, plan_from_options(request, sample, systems, dataset.version)
