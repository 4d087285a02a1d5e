"""Getting a model's files: from a folder, from Hugging Face's cache, or else from the hub."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sentikappa.core.progress import Progress
from sentikappa.errors import SentikappaError, UpstreamFailure
from sentikappa.systems.language_models.catalogue import KNOWN_MODELS, ModelSource
from sentikappa.systems.language_models.download_failures import explain_failure

_UNWATCHED = Progress()


class ModelFiles(NamedTuple):
    """Patterns of file names. Never code, and never pickled weights, which can run code."""

    needed: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def missing_from(self, folder: Path) -> list[str]:
        return [pattern for pattern in self.needed if not any(folder.glob(pattern))]


SAFETENSORS = ModelFiles(
    ("config.json", "*.safetensors"), ("*.json", "*.txt", "*.model", "*.codes")
)


def model_folder(source: ModelSource, files: ModelFiles, progress: Progress = _UNWATCHED) -> Path:
    """Fetches on first use only, so that a model stays the same and works offline after.

    Raises:
        UpstreamFailure: If the files cannot be had.
    """
    folder = _on_disk(source, files) or _download(source, files, progress)
    if missing := files.missing_from(folder):
        raise UpstreamFailure(
            f"The model {source.entry} has no {' and no '.join(missing)}.",
            f"Set {source.setting} to a folder with these files, or to a NAME@REVISION with them.",
            code="model_incomplete",
            field="systems",
        )
    return folder


def download_bytes(source: ModelSource, files: ModelFiles) -> dict[str, int]:
    """As `Definition.download_bytes` gives it."""
    return {} if _on_disk(source, files) else {source.public_name: _size(source)}


def checksum(*paths: Path) -> str:
    """Knows a model by its contents, wherever it is kept."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


@contextmanager
def reading_model(source: ModelSource) -> Iterator[None]:
    """Each library has errors of its own for a damaged file."""
    try:
        yield
    except SentikappaError:
        raise
    except Exception as error:
        detail = str(error).strip().partition("\n")[0][:200]
        raise UpstreamFailure(
            f"The model {source.entry} could not be read ({type(error).__name__}: {detail}).",
            f"Delete its files so that they are fetched again, or change {source.setting}.",
            code="model_unreadable",
            field="systems",
        ) from error


def _on_disk(source: ModelSource, files: ModelFiles) -> Path | None:
    if (folder := Path(source.entry).expanduser()).is_dir():
        return folder
    try:
        folder = _snapshot(source, files, local_files_only=True)
    except (OSError, ValueError):  # Never fetched, fetched in part, or no model's name.
        return None
    return None if files.missing_from(folder) else folder


def _download(source: ModelSource, files: ModelFiles, progress: Progress) -> Path:
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    advance = progress.stage(f"downloading {source.public_name}", _size(source) or 10**9)
    reported, interruptions = 0, list[Exception]()

    class Bar(tqdm):
        """The client counts files in one bar, and the same bytes in one or two others."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]
            self.counts_bytes, self.bytes = options.get("unit") == "B", 0

        def update(self, n: float | None = 1) -> None:
            nonlocal reported
            self.bytes += int(n or 0) * self.counts_bytes
            more, reported = max(self.bytes - reported, 0), max(self.bytes, reported)
            try:
                advance(more)
            except Exception as interruption:
                interruptions.append(interruption)
                raise

    try:
        return _snapshot(source, files, tqdm_class=Bar)
    except Exception as error:
        if interruptions:  # The job was told to stop, which is no fault of the hub's.
            raise interruptions[0] from None
        cause, remedy = explain_failure(error)
        raise UpstreamFailure(
            f"The model {source.entry} could not be fetched from Hugging Face: {cause}.",
            f"{remedy}, or set {source.setting} to a local folder.",
            code="model_not_fetched",
            field="systems",
        ) from error


def _snapshot(source: ModelSource, files: ModelFiles, **options: Any) -> Path:
    from huggingface_hub import snapshot_download

    patterns = [*files.needed, *files.optional]
    folder = snapshot_download(
        source.name,
        revision=source.revision,
        allow_patterns=patterns,
        # A star also matches folders, where many models keep other copies of their weights.
        ignore_patterns=None if any("/" in pattern for pattern in patterns) else "*/*",
        **options,
    )
    return Path(str(folder))


def _size(source: ModelSource) -> int:
    known = KNOWN_MODELS.get(source.name)
    return known.megabytes * 10**6 if known else 0
