"""Named arrays as the bytes of an npz file, never with a pickle."""

import io
import zipfile
from collections.abc import Iterable

import numpy as np

from sentikappa.core.systems import Arrays


def pack_arrays(arrays: Arrays) -> bytes:
    """`savez_compressed` takes five times as long for a slightly smaller file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def unpack_arrays(data: bytes, names: Iterable[str] | None = None) -> Arrays:
    """Those named, or all."""
    arrays = np.load(io.BytesIO(data), allow_pickle=False)
    return {name: arrays[name] for name in (arrays if names is None else names)}
