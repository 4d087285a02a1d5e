"""Every system, by name."""

from typing import Any

from app.systems.definition import Definition

_DEFINITIONS: list[Definition[Any]] = []

SYSTEMS = {definition.name: definition for definition in _DEFINITIONS}
