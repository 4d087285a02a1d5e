"""What every use case works with: the settings, the database and the queue."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from sentikappa.billing.answer_file import AnswerFile
from sentikappa.billing.budget import Budget
from sentikappa.billing.charges import CallWatcher, log_trouble
from sentikappa.core.scale import POLARITIES, Scale
from sentikappa.core.systems import MemoryVectors
from sentikappa.core.teamwork import Team
from sentikappa.systems.definition import SystemContext
from sentikappa_service.settings import Settings
from sentikappa_service.store.caches import StoredAnswers, StoredPacer, StoredVectors
from sentikappa_service.store.database import Database
from sentikappa_service.store.migrate import migrate

if TYPE_CHECKING:
    from sentikappa_service.store.queue import Queue


class AppContext:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.answer_file = AnswerFile.in_data_folder(settings)
        self.wake_worker: Callable[[str], None] = lambda queue: None
        """Set by a worker in this process, which then need not wait for its next poll."""
        self.watch_calls: CallWatcher = log_trouble
        self.budget: Budget | None = None
        """In a job's process, the one that all its systems share."""
        self.team: Team | None = None
        """In a job's process, how it shares work with other jobs and workers."""

    @classmethod
    def migrated(cls, settings: Settings) -> "AppContext":
        context = cls(settings)
        migrate(context.database)
        return context

    @cached_property
    def queue(self) -> "Queue":
        from sentikappa_service.store.queue import (
            Queue,  # Slow to import, and jobs themselves never need it.
        )

        return Queue(self.database)

    def for_systems(
        self, language: str, dataset_id: str | None = None, scale: Scale = POLARITIES
    ) -> SystemContext:
        vectors = (
            StoredVectors(self.database, dataset_id, self.team) if dataset_id else MemoryVectors()
        )
        return SystemContext(
            self.settings,
            language,
            StoredAnswers(self.database, self.answer_file, dataset_id),
            StoredPacer(self.database),
            vectors,
            scale,
            budget=self.budget or Budget(),
            watch_calls=self.watch_calls,
        )
