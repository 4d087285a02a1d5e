"""From what a user asks of a model to a plan with nothing left to default."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pydantic import Field, JsonValue

from sentikappa.core.config import (
    Element,
    EvaluationConfig,
    Preset,
    ScaleChoice,
    Unanswered,
    default_config,
)
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.elements import strip_elements
from sentikappa.core.results import Document, Results, SystemResult
from sentikappa.core.scale import Scale
from sentikappa.core.systems import Kind
from sentikappa.core.verdict import Ranking
from sentikappa.errors import Conflict, InvalidInput
from sentikappa.evaluation import building
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.evaluation.run import prepare_run
from sentikappa.pipelines.models.expected_scores import ExpectedScores, expected_from
from sentikappa.schemas import Request
from sentikappa.systems.asking import Configured
from sentikappa.systems.choosing import ChosenSystem, SystemChoice, SystemSpec, choose
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.references import SystemReference
from sentikappa.systems.registry import SYSTEMS

_FROM_PROTOCOL = {"scale", "strip", "seed", "unanswered", "preset"}


class ModelOptions(Request):
    system: SystemChoice | None = Field(
        None,
        description="A name, or an object with a `name` and options. With `experiment_id`: the "
        "name of another of its systems, to serve instead of the leader.",
    )
    scale: ScaleChoice = Field("native", description="As in an experiment.")
    strip: list[Element] = Field([], description="As in an experiment.")
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed gives the same model.")


class ModelPlan(Document):
    name: str
    system: str = Field(description="The registered system, where `name` is the user's own.")
    kind: Kind
    options: dict[str, JsonValue]
    model: str | None = Field(None, description="The pretrained model behind it, if any.")
    setup_digest: str | None = Field(
        None, description="Of the endpoint, the parameters and the asked models behind it, if any."
    )
    experiment_id: str | None = Field(description="The experiment that was named, if any.")
    dataset_version: int = Field(1, description="The version of the dataset that it was made from.")
    labels: list[str] = Field(description="What it answers with, lowest first.")
    ordered: bool = Field(True, description="False for labels with no order, such as emotions.")
    language: str
    target: list[str] = Field(description="Aliases of what the dataset's opinions are about.")
    each_target: dict[str, list[str]] | None = Field(
        None,
        description="The dataset's word list. A target named in it has those words as aliases.",
    )
    takes_targets: bool = Field(description="Whether each text comes with a target of its own.")
    needs_targets: bool = Field(description="Whether a text without one is refused.")
    scale: ScaleChoice
    strip: list[Element]
    seed: int
    unanswered: Unanswered
    preset: Preset | None
    expected: ExpectedScores | None = Field(
        description="Its scores on held-out rows: from the experiment that was named, or else "
        "from the newest one that ran the same system in the same way on this dataset."
    )

    @property
    def chosen(self) -> ChosenSystem:
        return ChosenSystem(name=self.name, system=self.system, options=self.options)

    @property
    def protocol(self) -> EvaluationConfig:
        default = default_config(0, self.ordered)
        return default.model_copy(update=self.model_dump(include=_FROM_PROTOCOL))

    @cached_property
    def label_scale(self) -> Scale:
        return Scale(tuple(self.labels), self.ordered)

    @property
    def involved(self) -> list[Configured]:
        """Its system, then those which that asks."""
        return self.chosen.involved

    @cached_property
    def is_remote(self) -> bool:
        """Whether it sends texts away from this machine, which may cost money."""
        return any(system.definition.is_remote for system in self.involved)

    def inputs(self, texts: Sequence[str], targets: Sequence[tuple[str, ...]]) -> Texts:
        """New texts as the system reads them, in the shape that the dataset's own had."""
        own = targets if self.takes_targets else None
        inputs = Texts(texts, own, tuple(self.target), self.language, self.each_target)
        return strip_elements(inputs, self.strip)

    def rests_on(self, model: str | None, setup_digest: str | None) -> bool:
        """Whether a system with this one's options, and that model and setup, is the same."""
        # Earlier releases kept no digest. Their `model` says all, unless other systems are asked.
        unrecorded = None in (setup_digest, self.setup_digest) and len(self.involved) == 1
        return model == self.model and (setup_digest == self.setup_digest or unrecorded)

    def resting_on(self, model: str | None, setup_digest: str | None) -> "ModelPlan":
        """The plan with that model and setup. Scores that were measured with others are dropped."""
        expected = self.expected if self.rests_on(model, setup_digest) else None
        return self.model_copy(
            update={"model": model, "setup_digest": setup_digest, "expected": expected}
        )


def plan_from_options(
    options: ModelOptions, sample: Corpus, context: SystemContext, dataset_version: int = 1
) -> ModelPlan:
    """`sample` is the dataset's labelled rows, or the first of them."""
    assert options.system is not None
    _require_registry(options.system.reference)
    given = options.model_dump(include=_FROM_PROTOCOL)
    protocol = default_config(0, sample.scale.ordered).model_copy(update=given)
    chosen = choose(options.system, sample.inputs.language, "system", ordered=sample.scale.ordered)
    scale = prepare_run(sample, protocol, []).corpus.scale
    plan = _plan(chosen, protocol, scale, sample.inputs, dataset_version)
    built = building.build(chosen, system_context(plan, context))
    return plan.resting_on(built.model, built.setup_digest)


def plan_from_results(results: Results, system: SystemSpec | None, sample: Texts) -> ModelPlan:
    """An experiment's leader, or the system named, just as it was evaluated."""
    evaluated = _evaluated(results, system)
    _require_registry(SystemReference.parse(evaluated.system))
    chosen = ChosenSystem(**evaluated.model_dump(include=set(ChosenSystem.model_fields)))
    scale = Scale(tuple(results.labels), results.ordered)
    plan = _plan(chosen, results.protocol, scale, sample, results.dataset_version or 1)
    plan.model, plan.experiment_id = evaluated.model, results.experiment_id
    plan.setup_digest = evaluated.setup_digest
    # A test on another dataset says how it does on that one's texts, not on more like its own.
    if results.protocol.test_dataset_id is None:
        plan.expected = expected_from(results, evaluated)
    return plan


def as_set_up_now(plan: ModelPlan, context: SystemContext) -> ModelPlan:
    """The plan of a model that is still to be made, under the present settings.

    A trained system learns with the models that these give. A pretrained one is nothing but its
    model, so `build` refuses another.
    """
    if plan.kind == "trained":
        built = building.build(plan.chosen, system_context(plan, context))
        return plan.resting_on(built.model, built.setup_digest)
    return plan.resting_on(plan.model, build(plan, context).setup_digest)


def build(plan: ModelPlan, context: SystemContext, max_calls: int | None = None) -> ComparedSystem:
    """The plan's system, with another cap on its paid calls if one is given."""
    chosen = plan.chosen if max_calls is None else plan.chosen.with_cap(max_calls)
    built = building.build(chosen, system_context(plan, context), is_trained=True)
    # An encoder may move to a folder; `hybrid` knows it again by its contents.
    if built.model != plan.model and plan.system not in ("hybrid", "distilled"):
        raise Conflict(
            f"{plan.name} was set up with the model {plan.model}, but the settings now give "
            f"{built.model}, which would answer differently.",
            "Set them back, or make a new model.",
            code="model_changed",
        )
    return built


def check_available(plan: ModelPlan, context: SystemContext) -> None:
    """An experiment can live on cached answers, but no cache holds those of texts to come."""
    for definition, options in plan.involved:
        reason = definition.unavailable_reason(context.settings)
        if reason and definition.share_read(options):
            raise InvalidInput(
                f"{plan.name} cannot answer about new texts. {reason}",
                code="system_unavailable",
                field="system",
            )


def system_context(plan: ModelPlan, context: SystemContext) -> SystemContext:
    return replace(context, language=plan.language, scale=plan.label_scale)


def _plan(
    chosen: ChosenSystem,
    protocol: EvaluationConfig,
    scale: Scale,
    inputs: Texts,
    dataset_version: int,
) -> ModelPlan:
    targets = inputs.row_targets
    return ModelPlan(
        **dict(chosen),
        **protocol.model_dump(include=_FROM_PROTOCOL),
        kind=SYSTEMS[chosen.system].kind,
        experiment_id=None,
        dataset_version=dataset_version,
        labels=list(scale.labels),
        ordered=scale.ordered,
        language=inputs.language,
        target=list(inputs.target),
        each_target={x: [*words] for x, words in (inputs.each_target or {}).items()} or None,
        takes_targets=targets is not None,
        needs_targets=targets is not None and all(targets) and not inputs.target,
        expected=None,
    )


def _evaluated(results: Results, spec: SystemSpec | None) -> SystemResult:
    by_name = {system.name: system for system in results.systems}
    if spec is not None and (spec.model_extra or spec.shown_as):
        raise InvalidInput(
            "An experiment's system keeps the options that it had there.",
            "With $experiment_id, $system is a name alone. For other options, send $dataset_id.",
            field="system",
        )
    name = Ranking.of(results).leader() if spec is None else spec.name
    if name is None or name not in by_name:
        cause = "has no leader" if name is None else f"did not run '{name[:50]}'"
        raise InvalidInput(
            f"The experiment {cause}. It can serve one of: {', '.join(by_name)}.",
            "Name it in $system.",
            field="system",
            systems=list(by_name),
        )
    return by_name[name]


def _require_registry(system: SystemReference) -> None:
    if system.is_given:
        raise InvalidInput(
            f"'{system.name}' holds another tool's answers, so it cannot be asked about new texts.",
            "Use that tool, or name another $system.",
            code="needs_given_answers",
            field="system",
        )
    if system.origin == "model":
        raise InvalidInput(
            "That system is a model already.",
            "Use it as it is, or name another $system.",
            code="already_a_model",
            field="system",
        )
