"""A helper: a job that does parts of another job's work, on another worker."""

import zlib

from sentikappa.core.progress import Progress
from sentikappa.systems.language_models.shared_reading import read_chunk
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import scoring_parts
from sentikappa_service.store.caches import StoredVectors
from sentikappa_service.store.jobs import HELPERS_INPUTS
from sentikappa_service.store.tables import Job


def perform(context: AppContext, helper: Job, progress: Progress) -> dict[str, bytes]:
    """It has no result of its own. If it fails, its job does those parts, and meets any fault."""
    job, task = jobs.get(context, None, helper.parent_id or ""), helper.plan["task"]
    if task["kind"] == "scoring":
        scoring_parts.score_parts(context, job, Progress())
        return {}
    vectors = StoredVectors(context.database, job.dataset_id, context.team)
    for number in range(helper.plan["chunks"]):
        chunk = jobs.artifact(context, job.id, f"{HELPERS_INPUTS}{number}")
        read_chunk(task, zlib.decompress(chunk), vectors)
    return {}
