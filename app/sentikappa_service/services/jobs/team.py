"""How a job shares its work: with other jobs that need the same, and with helpers.

Each process claims a few items, does them, stores the results and lets go. The job itself always
works, so it never depends on a helper. A process that dies loses only the items that it held.
"""

import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, repeat
from uuid import uuid4

from sentikappa.core.teamwork import SharedWork
from sentikappa_service.logs import log
from sentikappa_service.services.context import AppContext
from sentikappa_service.store import artifacts, datasets, heartbeats, jobs, work_claims
from sentikappa_service.store.tables import Job

_SECONDS_ALONE = 0.5
"""Work that ends sooner is over before a helper could start."""
_STEPS_OF_LONG_WORK = 24
"""With so many, helpers are called at once, and load their models while the job loads its own."""
_SECONDS_BETWEEN_CALLS = 2
_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass
class JobTeam:
    context: AppContext
    job: Job
    lease: jobs.Lease

    def work_through(self, work: SharedWork) -> None:
        helpers = _Helpers(self.context, self.lease, self.job.dataset_id, work)
        helpers.call_if_due()
        with_others: list[str] = []
        done_here = 0
        for number, step in enumerate(chain(work.steps, repeat(())), 1):
            keys = [*with_others, *step]
            if not keys:
                break
            with self._claim(keys) as mine:
                # Only now: whoever held an item a moment ago stored it before letting go.
                done = work.collect(keys)
                if to_do := [key for key in keys if key in mine and key not in done]:
                    work.do(to_do)
                    done_here += len(to_do)
            with_others = [key for key in keys if key not in mine and key not in done]
            if number + 1 < len(work.steps):
                helpers.call_if_due()
            elif with_others and not to_do:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        helpers.dismiss()
        facts = {"items": sum(map(len, work.steps)), "done_here": done_here}
        log.info("shared work ended", extra={"facts": facts})

    @contextmanager
    def _claim(self, keys: Sequence[str]) -> Iterator[set[str]]:
        """Gives those that no other process is working on. Each dataset has its own results."""
        scope = f"{self.job.dataset_id}/"
        with self.context.database.write() as session:
            taken = work_claims.take(session, [scope + key for key in keys], self.lease.token)
        try:
            yield {key.removeprefix(scope) for key in taken}
        finally:
            if taken:
                with self.context.database.write() as session:
                    work_claims.release(session, taken, self.lease.token)


class _Helpers:
    """Keeps one helper in the queue for each worker, while there are several workers."""

    def __init__(
        self, context: AppContext, lease: jobs.Lease, dataset_id: str, work: SharedWork
    ) -> None:
        self._context, self._lease, self._dataset_id, self._work = context, lease, dataset_id, work
        is_long = len(work.steps) >= _STEPS_OF_LONG_WORK
        self._due = time.monotonic() + (0 if is_long else _SECONDS_ALONE)
        self._chunk_count: int | None = None
        self._has_any = False

    def call_if_due(self) -> None:
        if self._lease.helps or not self._work.task or time.monotonic() < self._due:
            return
        with self._context.database.read() as session:
            workers = heartbeats.heard_within(session, self._context.settings.silence_seconds)
            present = jobs.helpers_of(session, self._lease.job_id)
        self._has_any = bool(present)
        # An earlier start of the job may have left helpers, at this work or at other work.
        if any(helper.plan["task"] != self._work.task for helper in present):
            self.dismiss()
            present = []
        if len(workers) > max(len(present), 1):
            self._enqueue(len(workers) - len(present))
        self._due = time.monotonic() + _SECONDS_BETWEEN_CALLS

    def dismiss(self) -> None:
        if self._has_any:
            with self._context.database.write() as session:
                if jobs.holds(session, self._lease):
                    jobs.dismiss_helpers(session, self._lease.job_id)
        self._has_any, self._chunk_count = False, None

    def _enqueue(self, count: int) -> None:
        if self._chunk_count is None:
            self._chunk_count = self._store_inputs()
        queue, plan = self._context.queue, {"task": self._work.task, "chunks": self._chunk_count}
        owners = {"dataset_id": self._dataset_id, "parent_id": self._lease.job_id}
        with self._context.database.write() as session:
            datasets.get(session, self._dataset_id, hold=True)
            # A job that has just been cancelled must leave no helper behind.
            if not jobs.lock_if_held(session, self._lease):
                return
            for _ in range(count):
                helper = jobs.add(
                    session, uuid4().hex, jobs.HELPER, queue=jobs.HELPING, plan=plan, **owners
                )[0]
                queue.add(session, helper)
        self._has_any = True

    def _store_inputs(self) -> int:
        count = 0
        for chunk in self._work.inputs():
            with self._context.database.write() as session:
                if jobs.lock_if_held(session, self._lease):
                    named = {f"{jobs.HELPERS_INPUTS}{count}": zlib.compress(chunk, 1)}
                    artifacts.put(session, self._lease.job_id, named)
            count += 1
        return count
