"""What a result records of its rows and of the software that made it."""

from functools import cache
from importlib.metadata import distributions

from sentikappa.core.results import Provenance
from sentikappa.datasets.description import Description

_LIBRARIES = (
    *("sentikappa", "numpy", "scipy", "scikit-learn", "numba", "onnxruntime"),
    *("vaderSentiment", "textblob"),
)


def provenance(dataset: Description) -> Provenance:
    return Provenance(data_sha256=dataset.sha256, versions=_versions())


@cache
def _versions() -> dict[str, str]:
    """Of those that are installed, which ONNX Runtime is not on every Python."""
    return {
        name: found.version for name in _LIBRARIES for found in list(distributions(name=name))[:1]
    }
