"""The definition of `distilled`. Its code is imported only to build it: numba is slow to load."""

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from sentikappa.core.phrasing import percent
from sentikappa.core.systems import TrainedSystem
from sentikappa.systems.definition import Definition, Options, SystemContext, architecture_field
from sentikappa.systems.hybrid.definition import HYBRID, HybridOptions
from sentikappa.systems.hybrid.encoders import HybridArchitecture, sources_for_training
from sentikappa.systems.language_models.onnx_session import missing_runtime


class DistilledOptions(Options):
    recheck: float = Field(
        0.25,
        ge=0,
        le=1,
        description="The share of texts, the student's closest calls, that go to `hybrid`. "
        "With 0, labelling needs no language model.",
    )
    unlabelled_rows: int = Field(
        4_000,
        ge=0,
        le=20_000,
        description="At most so many of the dataset's unlabelled rows are answered by `hybrid`, "
        "for the student to learn from.",
    )
    architecture: SkipJsonSchema[HybridArchitecture] = architecture_field(HybridArchitecture())

    @property
    def teacher(self) -> HybridOptions:
        return HybridOptions(architecture=self.architecture)


def _build(options: DistilledOptions, context: SystemContext) -> TrainedSystem:
    from sentikappa.systems.distilled.system import Distilled
    from sentikappa.systems.hybrid.system import Hybrid

    teacher = Hybrid(context, sources_for_training("default", context), [], options.architecture)
    return Distilled(teacher, options.recheck, options.unlabelled_rows)


def _method(options: DistilledOptions, context: SystemContext) -> str:
    rechecked = f"about {percent(options.recheck)} of the texts" if options.recheck else "no text"
    return (
        f"The student learnt from up to {options.unlabelled_rows:,} rows that hybrid had answered, "
        f"and passed {rechecked} on to hybrid. {HYBRID.method(options.teacher, context)}"
    )


DISTILLED = Definition(
    name="distilled",
    kind="trained",
    description="A quick student that learns from the labels and from `hybrid`'s answers on "
    "unlabelled rows, and passes its closest calls to `hybrid`. The student is `linear` plus the "
    "mean of a language model's word embeddings.",
    summary="Nearly as strong as hybrid, and several times as fast on large files. Needs some "
    "thousands of unlabelled rows.",
    options=DistilledOptions,
    build=_build,
    unavailable_reason=missing_runtime,
    model=lambda options, context: HYBRID.model(options.teacher, context),
    method=_method,
    unlabelled_rows=lambda options: options.unlabelled_rows,
    share_read=lambda options: options.recheck,
    download_bytes=lambda options, context: HYBRID.download_bytes(options.teacher, context),
    fetch=lambda options, context, progress: HYBRID.fetch(options.teacher, context, progress),
    seconds_per_1000_words=HYBRID.seconds_per_1000_words,
    warm_up=HYBRID.warm_up,
)
