"""ONNX Runtime, as this package runs it: on one thread a call, and telling nobody."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

_TELEMETRY_SWITCH = "ORT_DISABLE_TELEMETRY"
_importing = Lock()


def missing_runtime(settings: object = None) -> str | None:
    """Why no language model can run, if ONNX Runtime was left out of the install."""
    if find_spec("onnxruntime"):
        return None
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return (
        "The language models of hybrid, distilled and zero_shot need ONNX Runtime, which is not "
        f"installed. It has builds for Python 3.11 to 3.14, and this is {python}. "
        "Install sentikappa on one of those, or try: pip install onnxruntime."
    )


def open_session(model: Path | bytes) -> Any:
    """An `InferenceSession`. Texts run side by side, which scales better than threads within."""
    with _importing:
        # Only this variable keeps it from reporting to its makers, and only the import reads it.
        borrowed = _TELEMETRY_SWITCH not in os.environ
        os.environ.setdefault(_TELEMETRY_SWITCH, "1")
        try:
            import onnxruntime
        finally:
            if borrowed:
                del os.environ[_TELEMETRY_SWITCH]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
