"""A model as one file: a zip archive of `model.json` and NumPy arrays. Opening it runs no code."""

import io
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sentikappa.errors import InvalidInput
from sentikappa.npz import pack_arrays, unpack_arrays
from sentikappa.pipelines.models.training import FORMAT_VERSION, ModelInfo, SavedModel
from sentikappa.systems.registry import SYSTEMS

SUFFIX = ".sentikappa"

_MANIFEST = "model.json"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, ValueError)


class _Signature(BaseModel):
    format: Literal["sentikappa-model"]
    format_version: int
    written_by: str


class _Manifest(_Signature):
    model: ModelInfo
    arrays: list[str]


def pack_model(saved: SavedModel) -> bytes:
    manifest = _Manifest(
        format="sentikappa-model",
        format_version=FORMAT_VERSION,
        written_by=f"sentikappa {version('sentikappa')}",
        model=saved.info,
        arrays=list(saved.arrays),
    )
    file = io.BytesIO(pack_arrays(saved.arrays))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest.model_dump_json(indent=1))
    return file.getvalue()


def read_model(path: Path) -> SavedModel:
    """Raises `InvalidInput` for a file that is missing, damaged, or of a newer version."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.", field="path") from None
    try:
        document = zipfile.ZipFile(io.BytesIO(data)).read(_MANIFEST)
        signature = _Signature.model_validate_json(document)
        if signature.format_version > FORMAT_VERSION:
            raise _too_new(path, signature)
        manifest = _Manifest.model_validate_json(document)
        if manifest.model.system not in SYSTEMS:
            raise _too_new(path, signature)
        arrays = unpack_arrays(data, manifest.arrays)
    except _UNREADABLE as error:
        raise damaged(path) from error
    return SavedModel(manifest.model, arrays)


def damaged(path: Path) -> InvalidInput:
    return InvalidInput(
        f"{path} is not a sentikappa model, or is damaged.",
        "Export or save the model again.",
        code="damaged_model",
        field="path",
    )


def _too_new(path: Path, signature: _Signature) -> InvalidInput:
    return InvalidInput(
        f"{path} was written by a newer version ({signature.written_by[:50]}) than this one.",
        "Upgrade sentikappa.",
        code="newer_model",
        field="path",
    )
