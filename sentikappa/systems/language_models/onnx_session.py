"""ONNX Runtime, as this package runs it: on one thread a call, and telling nobody."""

import os
from pathlib import Path
from threading import Lock
from typing import Any

_TELEMETRY_SWITCH = "ORT_DISABLE_TELEMETRY"
_importing = Lock()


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
