"""Which Hugging Face model may answer, and getting its files."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from pydantic import Field

from sentikappa.errors import InvalidInput, UpstreamFailure
from sentikappa.settings import Settings
from sentikappa.systems.definition import Options

# Never code, and never pickled weights.
_FILES = ["*.json", "*.txt", "*.model", "*.codes", "*.safetensors"]

# Of the models that the default settings allow. An operator's own are tried on any language.
_LANGUAGES = {
    "nlptown/bert-base-multilingual-uncased-sentiment": {"de", "en", "es", "fr", "it", "nl"},
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": {"en"},
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0": {"en"},
    "cross-encoder/nli-MiniLM2-L6-H768": {"en"},
    "facebook/bart-large-mnli": {"en"},
}


class HubOptions(Options):
    model: str | None = Field(
        None,
        description="One of the models that the operator allows; by default the first of them "
        "that reads the dataset's language.",
    )


def lacks_extra(settings: Settings) -> str | None:
    if find_spec("torch") and find_spec("transformers"):
        return None
    return "In the checkout, with the service's own pip, run: pip install '.[transformers]'."


def choose_model(wanted: str | None, allowed: Sequence[str], language: str, setting: str) -> str:
    """The entry of `allowed` to load. An entry is a folder, `NAME` or `NAME@REVISION`."""
    named = [entry for entry in allowed if wanted in (None, entry, _name(entry))]
    if not named:
        raise InvalidInput(
            f"That `model` is not allowed. Choose among {', '.join(map(_name, allowed))}, "
            f"or have the operator add it to {setting}.",
            field="model",
        )
    for entry in named:
        if language in _LANGUAGES.get(_name(entry), {language}):
            return entry
    raise InvalidInput(
        f"The language `{language}` is not read by {' or '.join(map(_name, named))}. "
        f"Give as `model` one that reads it; the operator lists them in {setting}.",
        field="model",
    )


def public_name(entry: str) -> str:
    """Results are sent on, so a folder is named without the path to it."""
    return Path(entry).name if entry.startswith(("/", ".", "~")) else entry


def model_folder(entry: str, setting: str) -> Path:
    """Fetches on first use only, so that a model stays the same and works offline after."""
    folder = Path(entry).expanduser()
    if not folder.is_dir():
        try:
            folder = _fetch(entry)
        except Exception as error:
            raise UpstreamFailure(
                f"The model {entry} is no folder here, and could not be fetched from Hugging Face "
                f"({type(error).__name__}). Check the name and the network, choose another "
                f"`model`, or list a local folder in {setting}.",
                field="model",
            ) from error
    if not _has_weights(folder):
        raise InvalidInput(
            f"The model {entry} has no safetensors weights, and other formats can run code. "
            f"List in {setting} a folder that has them, or a revision as NAME@REVISION.",
            field="model",
        )
    return folder


def _fetch(entry: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    name, _, revision = entry.partition("@")

    def snapshot(*, offline: bool) -> Path:
        return Path(
            snapshot_download(
                name,
                revision=revision or None,
                allow_patterns=_FILES,
                ignore_patterns="*/*",
                local_files_only=offline,
            )
        )

    try:
        stored = snapshot(offline=True)
    except LocalEntryNotFoundError:
        return snapshot(offline=False)
    return stored if _has_weights(stored) else snapshot(offline=False)


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))


def _name(entry: str) -> str:
    return entry.partition("@")[0]
