"""Which language models `hybrid` reads with."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol, TypeAlias

from sentikappa.core.corpus import Question, Texts
from sentikappa.core.systems import Advance, VectorCache
from sentikappa.errors import Conflict
from sentikappa.settings import Settings
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.language_models import catalogue, entailment, sentence_encoder
from sentikappa.systems.language_models.catalogue import KNOWN_MODELS, ModelSource
from sentikappa.systems.language_models.encoding import Vectors
from sentikappa.systems.language_models.fetching import SAFETENSORS, ModelFiles

Role: TypeAlias = Literal["entailment", "embedding"]
Recipe: TypeAlias = Literal["default", "embedding"]


class Encoder(Protocol):
    fingerprint: str

    def features(
        self, questions: Sequence[Question], cache: VectorCache | None, advance: Advance
    ) -> Vectors: ...

    def count_cut(self, inputs: Texts) -> int: ...


class _Kind(NamedTuple):
    source: Callable[[Settings, str], ModelSource]
    files: ModelFiles
    open: Callable[[ModelSource], Encoder]


KINDS: dict[Role, _Kind] = {
    "entailment": _Kind(
        catalogue.entailment_source, SAFETENSORS, entailment.open_entailment_encoder
    ),
    "embedding": _Kind(
        catalogue.embedding_source, sentence_encoder.FILES, sentence_encoder.open_sentence_encoder
    ),
}


def sources_for_training(recipe: Recipe, context: SystemContext) -> dict[Role, ModelSource]:
    """By default the entailment model, and in English a sentence encoder beside it.

    An operator who names a model of their own may have no network, so nothing else is added to it.
    """
    language = context.language
    sources = {role: kind.source(context.settings, language) for role, kind in KINDS.items()}
    if recipe == "embedding":
        return {"embedding": sources["embedding"]}
    named = {role: source for role, source in sources.items() if not source.is_default}
    if "embedding" in named:
        return named
    if language != "en" or sources["entailment"].name not in KNOWN_MODELS:
        del sources["embedding"]
    return sources


def reopen(role: Role, name: str, fingerprint: str, context: SystemContext) -> Encoder:
    """The encoder that a stored model was trained with.

    That is the one in the settings, which may have moved to a folder, or a built-in one. No other
    is fetched, whatever a model's file names.
    """
    kind = KINDS[role]
    source = kind.source(context.settings, context.language)
    if name in KNOWN_MODELS and source.name in KNOWN_MODELS and source.name != name:
        source = ModelSource(name, source.setting)
    encoder = kind.open(source)
    if encoder.fingerprint != fingerprint:
        raise Conflict(
            f"This model was trained with another encoder than {source.entry}"
            + (f": {name[:200]}." if name else "."),
            f"Set {source.setting} to that one, or train the model again.",
            code="encoder_changed",
        )
    return encoder
