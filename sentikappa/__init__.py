"""Trust a ready-made sentiment system, or train your own? Measure it on your corpus.

>>> import sentikappa
>>> print(sentikappa.compare("reviews.csv"))
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sentikappa.errors import InvalidInput, SentikappaError, UpstreamFailure

if TYPE_CHECKING:
    from sentikappa.interface.agreement import agreement
    from sentikappa.interface.compare import ExperimentResults, compare
    from sentikappa.interface.fit import fit, load
    from sentikappa.interface.model import Model
    from sentikappa.interface.shares import ShareResults, shares

__all__ = [
    "ExperimentResults",
    "InvalidInput",
    "Model",
    "SentikappaError",
    "ShareResults",
    "UpstreamFailure",
    "agreement",
    "compare",
    "fit",
    "load",
    "shares",
]

_MODULES = {
    "agreement": "interface.agreement",
    "compare": "interface.compare",
    "shares": "interface.shares",
    "ShareResults": "interface.shares",
    "fit": "interface.fit",
    "load": "interface.fit",
    "Model": "interface.model",
    "ExperimentResults": "interface.compare",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Each name is imported when it is first used, so that `import sentikappa` is quick."""
        if name not in _MODULES:
            raise AttributeError(f"module 'sentikappa' has no attribute '{name}'")
        return getattr(import_module(f"sentikappa.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
