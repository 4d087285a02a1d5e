"""A model as one file: a zip archive of `model.json` and NumPy arrays. Opening it runs no code."""

import hashlib
import io
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from sentikappa.core.calibration import Calibration
from sentikappa.core.copies import Sketches
from sentikappa.core.systems import Arrays
from sentikappa.errors import InvalidInput
from sentikappa.npz import pack_arrays, unpack_arrays
from sentikappa.pipelines.models.drift import WordProfile
from sentikappa.pipelines.models.training import ModelInfo, SavedModel
from sentikappa.systems.registry import SYSTEMS
from sentikappa.systems.stored import checked
from sentikappa.systems.upgrades import upgrade_arrays, upgrade_document

SUFFIX = ".sentikappa"
FILE_VERSION = 2
"""Version 0.2 wrote files of version 1."""

_MANIFEST = "model.json"
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
    MemoryError,
)
_MOST_GROWTH, _ALWAYS_UNPACKED = 40, 32 * 2**20
"""A file may unpack to so many times its size, or to so many bytes. Real ones grow far less."""


class _Signature(BaseModel):
    format: Literal["sentikappa-model"]
    format_version: int
    written_by: str


class _Manifest(_Signature):
    model: ModelInfo
    arrays: list[str]
    arrays_sha256: str | None = None
    """Files of version 0.2 have none."""


def pack_model(saved: SavedModel) -> bytes:
    manifest = _Manifest(
        format="sentikappa-model",
        format_version=FILE_VERSION,
        written_by=f"sentikappa {version('sentikappa')}",
        model=saved.info,
        arrays=list(saved.arrays),
        arrays_sha256=_digest(saved.arrays),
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
        document = _read_manifest(data)
        signature = _Signature.model_validate_json(document)
        if signature.format_version > FILE_VERSION:
            raise _too_new(path, signature)
        manifest = _Manifest.model_validate_json(document)
        if manifest.model.system not in SYSTEMS:
            raise _too_new(path, signature)
        arrays = unpack_arrays(data, manifest.arrays)
        _check_values(arrays)
        if manifest.arrays_sha256 not in (None, _digest(arrays)):
            raise ValueError("the arrays are not those that were saved")
        saved = SavedModel(manifest.model, arrays)
        _check_shared_parts(saved)
        return _upgraded(saved) if signature.format_version < FILE_VERSION else saved
    except _UNREADABLE as error:
        raise damaged(path) from error


def _upgraded(saved: SavedModel) -> SavedModel:
    info = ModelInfo.model_validate(upgrade_document(saved.info.model_dump(mode="json")))
    return SavedModel(info, upgrade_arrays(info.system, saved.arrays))


def _read_manifest(data: bytes) -> bytes:
    """First makes sure that nothing in the archive can take far more memory than the file."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        # Python unpacks these two methods a piece at a time, and never past the stated size.
        if any(x.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for x in members):
            raise ValueError("the archive was packed by another program")
        if sum(x.file_size for x in members) > max(_MOST_GROWTH * len(data), _ALWAYS_UNPACKED):
            raise ValueError("the archive unpacks to more than any model of its size")
        with archive.open(_MANIFEST) as manifest:
            return manifest.read(archive.getinfo(_MANIFEST).file_size)


def _check_values(arrays: Arrays) -> None:
    """What holds for every system. Each checks the shapes of its own arrays as it loads them."""
    for name, array in arrays.items():
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
            raise ValueError(f"{name} holds no numbers")
        if array.dtype.kind == "f" and np.isnan(array).any():
            raise ValueError(f"{name} holds NaN")


def _check_shared_parts(saved: SavedModel) -> None:
    label_count = len(saved.info.labels)
    if calibration := saved.part(Calibration):
        checked(calibration.matrix, label_count, 2 * label_count)
        checked(calibration.biases, label_count)
    if profile := saved.part(WordProfile):
        profile.check()
    if sketches := saved.part(Sketches):
        sketches.check()


def _digest(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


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
