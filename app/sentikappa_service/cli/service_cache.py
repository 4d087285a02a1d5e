"""Lets a command share the service's paid answers and its pace of calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sentikappa.core.systems import Answer
from sentikappa.systems.definition import SystemContext
from sentikappa_service.settings import Settings


def command_context() -> SystemContext:
    settings = Settings.from_environment()
    shared = _OpenedOnUse(settings)
    return SystemContext(settings, "en", shared, shared)


@dataclass(frozen=True)
class _OpenedOnUse:
    """Most commands name no paid system, and opening the database takes longer than their work."""

    settings: Settings

    @cached_property
    def _service(self) -> SystemContext:
        from sentikappa_service.services.context import AppContext

        return AppContext.migrated(self.settings).for_systems("en")

    def known(self, keys: Sequence[str]) -> set[str]:
        return self._service.answers.known(keys)

    def get(self, keys: Sequence[str]) -> dict[str, Answer]:
        return self._service.answers.get(keys)

    def put(self, system: str, answers: Mapping[str, Answer]) -> None:
        self._service.answers.put(system, answers)

    def reserve(self, system: str, seconds: float) -> float:
        return self._service.pacer.reserve(system, seconds)
