"""Every system, by name."""

from typing import Any

from sentikappa.systems.calibrated import CALIBRATED
from sentikappa.systems.definition import Definition
from sentikappa.systems.hybrid.definition import HYBRID
from sentikappa.systems.language_models.transformer import TRANSFORMER
from sentikappa.systems.language_models.zero_shot import ZERO_SHOT
from sentikappa.systems.lexicons.textblob import TEXTBLOB
from sentikappa.systems.lexicons.vader import VADER
from sentikappa.systems.remote.llm import LLM
from sentikappa.systems.remote.watson import WATSON
from sentikappa.systems.trained import LINEAR, RANDOM_FOREST

_DEFINITIONS: list[Definition[Any]] = [
    RANDOM_FOREST,
    LINEAR,
    HYBRID,
    CALIBRATED,
    VADER,
    TEXTBLOB,
    WATSON,
    LLM,
    TRANSFORMER,
    ZERO_SHOT,
]

SYSTEMS = {definition.name: definition for definition in _DEFINITIONS}
