"""Every system, by name. Trained ones are listed here, and the others in `pretrained.py`."""

from typing import Any

from sentikappa.systems.calibrated import CALIBRATED
from sentikappa.systems.definition import Definition
from sentikappa.systems.distilled.definition import DISTILLED
from sentikappa.systems.hybrid.definition import HYBRID
from sentikappa.systems.pretrained import PRETRAINED
from sentikappa.systems.trained import LINEAR, RANDOM_FOREST

_DEFINITIONS: list[Definition[Any]] = [
    RANDOM_FOREST,
    LINEAR,
    HYBRID,
    DISTILLED,
    CALIBRATED,
    *PRETRAINED.values(),
]

SYSTEMS = {definition.name: definition for definition in _DEFINITIONS}
