"""The routes that every kind of background work has."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from app.api.dependencies import NO_QUERY, PathId, Service
from app.services import jobs
from app.services.contract import Id, Page, Request, Window
from app.services.runtime import Runtime
from app.store.tables import ACTIVE, Job, Status


class Waiting(Request):
    wait: float = Field(
        0, ge=0, le=86_400, description="Answer when the work ends, or after this many seconds."
    )


class JobFilter(Window):
    dataset_id: Id | None = None
    status: Status | None = None


async def wait_for(runtime: Runtime, kind: str, id: str, seconds: float) -> Job:
    """The job, once it has ended or the time is up."""
    started = time.monotonic()
    while True:
        job = await run_in_threadpool(jobs.get, runtime, kind, id)
        waited = time.monotonic() - started
        if job.status not in ACTIVE or waited >= seconds:
            return job
        # Short work is noticed quickly, and long work is not polled hard.
        await asyncio.sleep(min(0.02 + waited / 50, 0.5, seconds - waited))


def add_job_routes(
    router: APIRouter,
    kind: str,
    model: type[jobs.JobState],
    view: Callable[[Runtime, Job], jobs.JobState],
) -> None:
    @router.get(
        "",
        name=f"list {kind}s",
        description="Newest first.",
        response_model=Page[model],  # type: ignore[valid-type]
    )
    def list_jobs(runtime: Service, query: Annotated[JobFilter, Query()]) -> object:
        filters = {"dataset_id": query.dataset_id, "status": query.status}
        found, total = jobs.newest(runtime, kind, query, **filters)
        return {"items": [view(runtime, job) for job in found], "total": total}

    @router.get(
        "/{id}",
        name=f"follow {kind}",
        description="Its status and progress: at once or, with `wait`, when it ends.",
        response_model=model,
    )
    async def follow(runtime: Service, id: PathId, query: Annotated[Waiting, Query()]) -> object:
        job = await wait_for(runtime, kind, id, query.wait)
        return await run_in_threadpool(view, runtime, job)

    @router.post(
        "/{id}/cancel",
        name=f"cancel {kind}",
        description="Stops it, whether it is queued or running. 409 if it has already ended.",
        response_model=model,
        dependencies=NO_QUERY,
    )
    def cancel(runtime: Service, id: PathId) -> object:
        return view(runtime, jobs.cancel(runtime, kind, id))

    @router.post(
        "/{id}/retry",
        name=f"retry {kind}",
        description="Runs a failed or cancelled one again. No cached answer is paid for twice.",
        response_model=model,
        status_code=202,
        dependencies=NO_QUERY,
    )
    def retry(runtime: Service, id: PathId) -> object:
        return view(runtime, jobs.retry(runtime, kind, id))

    @router.delete(
        "/{id}",
        name=f"delete {kind}",
        description="Stops it if it is running, and removes it with all that it made.",
        status_code=204,
        dependencies=NO_QUERY,
    )
    def delete(runtime: Service, id: PathId) -> None:
        jobs.delete(runtime, kind, id)
