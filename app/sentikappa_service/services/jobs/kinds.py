"""The kinds of job. Each is a module of the services."""

from typing import Protocol

from sentikappa.core.progress import Progress
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.experiments import experiments, studies
from sentikappa_service.services.models import models, scorings
from sentikappa_service.services.shares import shares
from sentikappa_service.store.tables import Job


class JobKind(Protocol):
    KIND: str

    def prepare_stored(self, context: AppContext, job: Job) -> PreparedJob:
        """The job's plan with all that it reads, under the present settings."""

    def perform(self, context: AppContext, job: Job, progress: Progress) -> dict[str, bytes]:
        """Does the work, and gives the artifacts to store. It may be run more than once."""


_KINDS: list[JobKind] = [experiments, studies, shares, models, scorings]

BY_NAME = {kind.KIND: kind for kind in _KINDS}
