"""The pretrained systems, by name. Trained systems may ask these, so they are listed apart."""

from typing import Any

from sentikappa.systems.definition import Definition
from sentikappa.systems.language_models.transformer import TRANSFORMER
from sentikappa.systems.language_models.zero_shot import ZERO_SHOT
from sentikappa.systems.lexicons.textblob import TEXTBLOB
from sentikappa.systems.lexicons.vader import VADER
from sentikappa.systems.remote.llm import LLM
from sentikappa.systems.remote.watson import WATSON

_DEFINITIONS: list[Definition[Any]] = [
    VADER,
    TEXTBLOB,
    WATSON,
    LLM,
    TRANSFORMER,
    ZERO_SHOT,
]

PRETRAINED = {definition.name: definition for definition in _DEFINITIONS}
