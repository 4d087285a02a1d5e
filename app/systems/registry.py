"""Every system, by name."""

from typing import Any

from app.systems.definition import Definition
from app.systems.llm import LLM
from app.systems.textblob import TEXTBLOB
from app.systems.vader import VADER
from app.systems.watson import WATSON

_DEFINITIONS: list[Definition[Any]] = [
    VADER,
    TEXTBLOB,
    WATSON,
    LLM,
]

SYSTEMS = {definition.name: definition for definition in _DEFINITIONS}
