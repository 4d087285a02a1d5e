"""Every system, by name."""

from typing import Any

from app.systems.calibrated import CALIBRATED
from app.systems.definition import Definition
from app.systems.llm import LLM
from app.systems.textblob import TEXTBLOB
from app.systems.trained import HYBRID, LINEAR, RANDOM_FOREST
from app.systems.transformer import TRANSFORMER
from app.systems.vader import VADER
from app.systems.watson import WATSON
from app.systems.zero_shot import ZERO_SHOT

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
