"""The definition of `hybrid`. Its code is imported only to build it: numba is slow to load."""

from pydantic import Field, JsonValue, field_validator
from pydantic.json_schema import SkipJsonSchema

from sentikappa.core.progress import Progress
from sentikappa.core.systems import TrainedSystem
from sentikappa.systems import asking
from sentikappa.systems.definition import Definition, Options, SystemContext, architecture_field
from sentikappa.systems.hybrid.asked import build_asked_system
from sentikappa.systems.hybrid.encoders import (
    KINDS,
    HybridArchitecture,
    Recipe,
    sources_for_training,
)
from sentikappa.systems.language_models import fetching
from sentikappa.systems.language_models.catalogue import ModelSource
from sentikappa.systems.language_models.onnx_session import missing_runtime
from sentikappa.systems.trained import LINEAR


class HybridOptions(Options):
    informed_by: tuple[str | dict[str, JsonValue], ...] = Field(
        (),
        max_length=8,
        description="Pretrained systems whose answers it also learns from. Each is a name, an "
        "object with a `name` and its options, `uploaded:NAME` or `column:NAME`.",
    )
    recipe: Recipe = Field(
        "default",
        description="`embedding` leaves out the entailment model. That is about twice as fast, "
        "and weaker.",
    )
    architecture: SkipJsonSchema[HybridArchitecture] = architecture_field(HybridArchitecture())

    @field_validator("informed_by")
    @classmethod
    def _with_every_option(cls, systems: tuple[JsonValue, ...]) -> tuple[JsonValue, ...]:
        return tuple(x if asking.is_given(x) else asking.with_every_option(x) for x in systems)


def _build(options: HybridOptions, context: SystemContext) -> TrainedSystem:
    from sentikappa.systems.hybrid.system import Hybrid

    asked = [build_asked_system(system, context) for system in options.informed_by]
    return Hybrid(
        context, sources_for_training(options.recipe, context), asked, options.architecture
    )


def _models(
    options: HybridOptions, context: SystemContext
) -> list[tuple[ModelSource, fetching.ModelFiles]]:
    sources = sources_for_training(options.recipe, context)
    return [(source, KINDS[role].files) for role, source in sources.items()]


def _method(options: HybridOptions, context: SystemContext) -> str:
    models = " and ".join(source.citation for source, _ in _models(options, context))
    sentences = [f"It read the texts with {models}."]
    for system in options.informed_by:
        sentences.append(f"It also learnt from {build_asked_system(system, context).name}.")
        if isinstance(system, dict) and (method := asking.method_of(system, context)):
            sentences.append(method)
    return " ".join(sentences)


def _download_bytes(options: HybridOptions, context: SystemContext) -> dict[str, int]:
    sizes = [fetching.download_bytes(*model) for model in _models(options, context)]
    return {name: size for one in sizes for name, size in one.items()}


def _fetch(options: HybridOptions, context: SystemContext, progress: Progress) -> None:
    models = _models(options, context)
    for model, part in zip(models, progress.parts(*[1] * len(models)), strict=True):
        fetching.model_folder(*model, part)


HYBRID = Definition(
    name="hybrid",
    kind="trained",
    description="`linear` plus the hidden states of an entailment model that is asked about the "
    "target and, in English, a sentence embedding and VADER's and TextBlob's scores.",
    summary="Learns your labels on top of a language model. Usually the strongest.",
    options=HybridOptions,
    build=_build,
    unavailable_reason=missing_runtime,
    model=lambda options, context: " + ".join(x.public_name for x, _ in _models(options, context)),
    method=_method,
    asks=lambda options: options.informed_by,
    download_bytes=_download_bytes,
    fetch=_fetch,
    seconds_per_1000_words=0.7,
    warm_up=LINEAR.warm_up,
)
