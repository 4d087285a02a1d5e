"""Which language models `hybrid` reads with."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from sentikappa.errors import Conflict
from sentikappa.settings import Settings
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.language_models import catalogue, entailment, sentence_encoder
from sentikappa.systems.language_models.catalogue import KNOWN_MODELS, ModelSource
from sentikappa.systems.language_models.fetching import SAFETENSORS, ModelFiles
from sentikappa.systems.trained import LinearArchitecture

Role: TypeAlias = Literal["entailment", "embedding"]
Recipe: TypeAlias = Literal["default", "embedding"]
Encoder: TypeAlias = entailment.EntailmentEncoder | sentence_encoder.SentenceEncoder


class HybridArchitecture(entailment.Pooling, LinearArchitecture):
    quantised_embedding: bool = True
    """Whether a sentence encoder runs in 8 bits when it only adds to an entailment model."""
    straighten_quotes: bool = True
    """For the lexicons, as their own option of that name does."""
    follows_mention: bool = True
    """Whether the entailment model's window moves to a mention that it would otherwise miss."""


class _Kind(NamedTuple):
    source: Callable[[Settings, str], ModelSource]
    files: ModelFiles


KINDS: dict[Role, _Kind] = {
    "entailment": _Kind(catalogue.entailment_source, SAFETENSORS),
    "embedding": _Kind(catalogue.embedding_source, sentence_encoder.FILES),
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


def open_encoders(
    sources: Mapping[Role, ModelSource], architecture: HybridArchitecture
) -> dict[Role, Encoder]:
    quantised = architecture.quantised_embedding and "entailment" in sources
    return {
        role: entailment.open_entailment_encoder(source)
        if role == "entailment"
        else sentence_encoder.open_sentence_encoder(source, quantised)
        for role, source in sources.items()
    }


def stored_source(role: Role, name: str, context: SystemContext) -> ModelSource:
    """Where to find the encoder that a stored model names.

    That is the one in the settings, which may have moved to a folder, or a built-in one. No other
    is fetched, whatever a model's file names.
    """
    source = KINDS[role].source(context.settings, context.language)
    if name in KNOWN_MODELS and source.name in KNOWN_MODELS and source.name != name:
        return ModelSource(name, source.setting)
    return source


def encoder_changed(source: ModelSource, name: str) -> Conflict:
    """For an encoder whose contents are not those that a stored model knows as `name`."""
    return Conflict(
        f"This model was trained with another encoder than {source.entry}"
        + (f": {name[:200]}." if name else "."),
        f"Set {source.setting} to that one, or train the model again.",
        code="encoder_changed",
    )
