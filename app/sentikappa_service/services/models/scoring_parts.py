"""Scoring a stored file's parts, which the job and its helpers share among them.

A part's answers depend on its rows alone, and are written whole under its number. So they are the
same whoever scores it, and a job that starts again goes on where it stopped.
"""

import json
import zlib
from collections.abc import Iterable, Sequence

from sentikappa.core.progress import Progress
from sentikappa.core.teamwork import SharedWork
from sentikappa.pipelines.models.predictor import Predictor
from sentikappa.pipelines.models.scorer import RecentVectors, Scorer
from sentikappa.pipelines.models.scoring import TableDescription
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.models import models
from sentikappa_service.store import artifacts
from sentikappa_service.store import jobs as stored_jobs
from sentikappa_service.store.tables import Job


def score_parts(context: AppContext, job: Job, progress: Progress) -> Scorer:
    """Returns once every part has been scored, here or by another process."""
    table = TableDescription(**job.plan)
    starts = [*json.loads(jobs.artifact(context, job.id, "first_rows")), table.row_count]
    numbers = {f"{job.id}/{number}": number for number in range(table.part_count)}

    def rows_in(keys: Iterable[str]) -> int:
        return sum(starts[numbers[key] + 1] - starts[numbers[key]] for key in keys)

    def scored(keys: Sequence[str]) -> set[str]:
        tallies = {f"tally/{numbers[key]}": key for key in keys}
        with context.database.read() as session:
            return {tallies[name] for name in artifacts.existing(session, job.id, list(tallies))}

    # A job that starts again shows from its first moment what it has kept.
    done = scored(list(numbers))
    kept, left = rows_in(done), table.row_count - rows_in(done)
    advance = progress.parts(kept, left)[1].stage("scoring", left)
    scorer = Scorer(_predictor(context, job), table, job.plan.get("min_confidence"))

    def collect(keys: Sequence[str]) -> set[str]:
        if found := scored(keys):
            advance(rows_in(found))
        return found

    def score(keys: Sequence[str]) -> None:
        wanted = [numbers[key] for key in keys]
        parts = [(jobs.artifact(context, job.id, f"texts/{x}"), starts[x]) for x in wanted]
        for number, answers in zip(wanted, scorer.score(parts), strict=True):
            made = {
                f"csv/{number}": zlib.compress(answers.csv, 1),
                f"tally/{number}": answers.tally.model_dump_json().encode(),
            }
            with context.database.write() as session:
                artifacts.put(session, stored_jobs.get(session, job.id, hold=True).id, made)
            advance(answers.tally.row_count)

    steps = scorer.steps([key for key in numbers if key not in done])
    # Paid calls are made by one process. They wait on a rate limit that all workers share, and two
    # processes would each buy a text that their parts have in common.
    task = {} if scorer.predictor.plan.is_remote else {"kind": "scoring"}
    if context.team is None:
        for step in steps:
            score(step)
    else:
        context.team.work_through(SharedWork(steps, score, collect, task))
    return scorer


def _predictor(context: AppContext, job: Job) -> Predictor:
    saved = models.read(context, jobs.get(context, models.KIND, job.plan["model_id"]))
    # Paid answers about new texts go with the model's dataset in a purge.
    system_context = context.for_systems(saved.info.language, job.dataset_id)
    return Predictor(saved, system_context, job.plan["max_calls"], RecentVectors())
