"""From what a user asks of a model to a plan with nothing left to default."""

from typing import Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from app.services.context import AppContext
from app.services.datasets import datasets
from app.services.experiments import experiments
from app.services.jobs import jobs
from app.services.models.expected_scores import Expectation, expectation
from sentikappa.core.config import Element, EvaluationConfig, Preset, ScaleChoice, Unanswered
from sentikappa.core.results import Document, Results, SystemResult
from sentikappa.core.systems import Kind
from sentikappa.errors import InvalidInput
from sentikappa.evaluation import building
from sentikappa.experiments.plans import UPLOADED
from sentikappa.schemas import Id, Request
from sentikappa.systems import choosing
from sentikappa.systems.choosing import ChosenSystem, SystemChoice, SystemSpec
from sentikappa.systems.registry import SYSTEMS


class ModelRequest(Request):
    dataset_id: Id | None = Field(None, description="Train `system` on all rows of this dataset.")
    experiment_id: Id | None = Field(
        None, description="Serve this experiment's leader, just as it was evaluated."
    )
    system: SystemChoice | None = Field(
        None,
        description="A name, or an object with a `name` and options. With `experiment_id`: the "
        "name of another of its systems, to serve instead of the leader.",
    )
    scale: ScaleChoice = Field("native", description="As in an experiment.")
    strip: list[Element] = Field([], description="As in an experiment.")
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed gives the same model.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.experiment_id is None and (self.dataset_id is None or self.system is None):
            raise ValueError("Send `dataset_id` and `system`, or `experiment_id`")
        own = sorted(self.model_fields_set & {"scale", "strip", "seed"})
        if self.experiment_id is not None and own:
            raise ValueError(f"Leave `{own[0]}` out: with `experiment_id`, it is the experiment's")
        return self


class ModelPlan(Document):
    name: str
    system: str = Field(description="The registered system, where `name` is the user's own.")
    kind: Kind
    options: dict[str, JsonValue]
    model: str | None = Field(None, description="The pretrained model behind it, if any.")
    experiment_id: str | None = Field(description="The experiment that was named, if any.")
    labels: list[str] = Field(description="What it answers with, lowest first.")
    language: str
    target: list[str] = Field(description="Aliases of what the dataset's opinions are about.")
    takes_targets: bool = Field(description="Whether each text comes with a target of its own.")
    needs_targets: bool = Field(description="Whether a text without one is refused.")
    scale: ScaleChoice
    strip: list[Element]
    seed: int
    unanswered: Unanswered
    preset: Preset | None
    expected: Expectation | None = Field(
        description="Its scores on held-out rows: from the experiment that was named, or else "
        "from the newest one that ran the same system in the same way."
    )

    @property
    def chosen(self) -> ChosenSystem:
        return ChosenSystem(name=self.name, system=self.system, options=self.options)

    @property
    def protocol(self) -> EvaluationConfig:
        return EvaluationConfig(**self.model_dump(include=_KEPT))


_KEPT = {"scale", "strip", "seed", "unanswered", "preset"}


def make_plan(context: AppContext, request: ModelRequest) -> tuple[datasets.Dataset, ModelPlan]:
    if request.experiment_id is not None:
        results = experiments.results(context, request.experiment_id)
        dataset_id = jobs.get(context, experiments.KIND, request.experiment_id).dataset_id
        if request.dataset_id not in (None, dataset_id):
            raise InvalidInput(
                "The experiment ran on another dataset. Leave `dataset_id` out.", field="dataset_id"
            )
        dataset, protocol = datasets.get(context, dataset_id), results.protocol
        evaluated = _evaluated(results, request.system)
        _refuse_uploaded(evaluated.system)
        chosen = ChosenSystem(**evaluated.model_dump(include=set(ChosenSystem.model_fields)))
        expected, model = expectation(results, evaluated), evaluated.model
    else:
        assert request.dataset_id is not None and request.system is not None
        dataset, expected = datasets.get(context, request.dataset_id), None
        protocol = EvaluationConfig(scale=request.scale, strip=request.strip, seed=request.seed)
        _refuse_uploaded(request.system.name)
        chosen = choosing.choose(request.system, dataset.language, "system")
        model = building.build(chosen, context.for_systems(dataset.language)).model
    # Only the first rows: reading a large corpus would make the answer wait.
    sample = datasets.corpus(context, dataset.id, np.arange(min(dataset.row_count, 1_000)))
    scale = sample.as_polarities().scale if protocol.scale == "polarity" else sample.scale
    targets = sample.inputs.row_targets
    return dataset, ModelPlan(
        **dict(chosen),
        **protocol.model_dump(include=_KEPT),
        kind=SYSTEMS[chosen.system].kind,
        model=model,
        experiment_id=request.experiment_id,
        labels=list(scale.labels),
        language=dataset.language,
        target=dataset.target,
        takes_targets=targets is not None,
        needs_targets=targets is not None and all(targets) and not dataset.target,
        expected=expected,
    )


def _evaluated(results: Results, spec: SystemSpec | None) -> SystemResult:
    by_name = {system.name: system for system in results.systems}
    if spec is not None and (spec.model_extra or spec.shown_as):
        raise InvalidInput(
            "With `experiment_id`, `system` is a name alone: its options are the experiment's. "
            "For other options, send `dataset_id` instead.",
            field="system",
        )
    name = next(iter(results.verdict.best), None) if spec is None else spec.name
    if name is None or name not in by_name:
        cause = "has no leader" if name is None else f"did not run '{name[:50]}'"
        raise InvalidInput(
            f"The experiment {cause}. `system` can be one of: {', '.join(by_name)}.", field="system"
        )
    return by_name[name]


def _refuse_uploaded(system: str) -> None:
    if system.startswith(UPLOADED):
        raise InvalidInput(
            f"{system} is a file of another tool's answers, so it cannot be asked about new "
            "texts. Use that tool, or name another `system`.",
            field="system",
        )
