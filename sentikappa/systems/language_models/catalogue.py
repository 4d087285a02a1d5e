"""The Hugging Face models that the default settings name, and which model may answer."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from sentikappa.errors import InvalidInput
from sentikappa.settings import Settings
from sentikappa.systems.definition import Options


class KnownModel(NamedTuple):
    revision: str
    megabytes: int
    languages: frozenset[str] | None = frozenset({"en"})
    """None stands for any."""


SMALL_DEBERTA = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
BASE_DEBERTA = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
MULTILINGUAL_DEBERTA = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
NLI_MINILM = "cross-encoder/nli-MiniLM2-L6-H768"
BART = "facebook/bart-large-mnli"
MINILM = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

KNOWN_MODELS = {
    SMALL_DEBERTA: KnownModel("262ae02f29173eec1c250f90804dc7edc677dcff", 153),
    BASE_DEBERTA: KnownModel("8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8", 380),
    MULTILINGUAL_DEBERTA: KnownModel("8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c", 578, None),
    NLI_MINILM: KnownModel("b95119ce93d3e065de6214e38cd4a97b0f2f2c6d", 333),
    BART: KnownModel("d7645e127eaf1aefc7862fd59a17a5aa8558b8ce", 1632),
    MINILM: KnownModel("751bff37182d3f1213fa05d7196b954e230abad9", 91),
    MULTILINGUAL_MINILM: KnownModel("e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 480, None),
    "nlptown/bert-base-multilingual-uncased-sentiment": KnownModel(
        "8f6f4e3a8f70be4b65d3a4a8762b6d781cda240d",
        670,
        frozenset({"de", "en", "es", "fr", "it", "nl"}),
    ),
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": KnownModel(
        "714eb0fa89d2f80546fda750413ed43d93601a13", 268
    ),
}


class ModelSource(NamedTuple):
    """A model as the operator lists it."""

    entry: str
    """A folder, `NAME` or `NAME@REVISION`."""
    setting: str
    """The variable that lists it, for errors to name."""
    is_default: bool = False
    """Whether the operator left that variable unset."""

    @property
    def name(self) -> str:
        return self.entry.partition("@")[0]

    @property
    def revision(self) -> str | None:
        known = KNOWN_MODELS.get(self.name)
        return self.entry.partition("@")[2] or (known.revision if known else None)

    @property
    def public_name(self) -> str:
        """Results are sent on, so a folder is named without the path to it."""
        return Path(self.entry).name if self.entry.startswith(("/", ".", "~")) else self.entry

    @property
    def citation(self) -> str:
        """For a report's methods."""
        return (
            f"{self.name} at revision {self.revision[:12]}" if self.revision else self.public_name
        )

    def reads(self, language: str) -> bool:
        """An operator's own model is tried on any language."""
        known = KNOWN_MODELS.get(self.name)
        return known is None or known.languages is None or language in known.languages


def entailment_source(settings: Settings, language: str) -> ModelSource:
    """The entailment model for texts in this language."""
    return _by_language(settings, language, "entailment_model", SMALL_DEBERTA, MULTILINGUAL_DEBERTA)


def embedding_source(settings: Settings, language: str) -> ModelSource:
    """The sentence encoder for texts in this language."""
    return _by_language(settings, language, "embedding_model", MINILM, MULTILINGUAL_MINILM)


def _by_language(
    settings: Settings, language: str, field: str, english: str, multilingual: str
) -> ModelSource:
    field, default = (
        (field, english) if language == "en" else (f"multilingual_{field}", multilingual)
    )
    entry = getattr(settings, field)
    return ModelSource(entry or default, f"SENTIKAPPA_{field.upper()}", is_default=not entry)


class HubOptions(Options):
    model: str | None = Field(
        None,
        description="One of the models that the operator allows; by default the first of them "
        "that reads the dataset's language.",
    )


def choose_model(
    wanted: str | None, allowed: Sequence[ModelSource], language: str, setting: str
) -> ModelSource:
    """The first of `allowed` that is wanted and reads the language. `setting` lists them."""
    named = [source for source in allowed if wanted in (None, source.entry, source.name)]
    if not named:
        raise InvalidInput(
            f"That model is not allowed. The operator allows {_names(allowed)}.",
            f"Give one of those as $model, or have yours added to {setting}.",
            code="model_not_allowed",
            field="model",
        )
    for source in named:
        if source.reads(language):
            return source
    raise InvalidInput(
        f"The language '{language}' is not read by {_names(named)}.",
        f"Give as $model one that reads it; the operator lists them in {setting}.",
        code="language_not_read",
        field="model",
    )


def _names(sources: Sequence[ModelSource]) -> str:
    return ", ".join(dict.fromkeys(source.name for source in sources))
