"""Every system, by name."""

from typing import Any

from app.systems.definition import Definition
from app.systems.textblob import TEXTBLOB
from app.systems.vader import VADER

_DEFINITIONS: list[Definition[Any]] = [
    VADER,
    TEXTBLOB,
]

SYSTEMS = {definition.name: definition for definition in _DEFINITIONS}
