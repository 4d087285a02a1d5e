"""The routes that every kind of background work has."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated

import fastapi
from fastapi import APIRouter, Body, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.openapi.models import Example
from pydantic import Field

from sentikappa.pipelines.jobs.quotes import Fingerprint, Quote
from sentikappa.schemas import Id, Request
from sentikappa_service.api.dependencies import NO_QUERY, PathId, Service
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import jobs, retrying
from sentikappa_service.services.schemas import Page, Window
from sentikappa_service.store.tables import ACTIVE, Job, Status


class Waiting(Request):
    wait: float = Field(
        0, ge=0, le=86_400, description="Answer when the work ends, or after this many seconds."
    )


class Agreeing(Request):
    fingerprint: Fingerprint = None


_AS_BEFORE = {"as before": Example(summary="With the calls that were agreed to before", value={})}
AgreeingBody = Annotated[Agreeing | None, Body(openapi_examples=_AS_BEFORE)]
_NEW_TITLE = {"rename": Example(value={"title": "June's comparison"})}
TitlingBody = Annotated[jobs.Titling, Body(openapi_examples=_NEW_TITLE)]


class JobFilter(Window):
    dataset_id: Id | None = None
    status: Status | None = None


async def wait_for(
    context: AppContext, kind: str, id: str, seconds: float, caller: fastapi.Request
) -> Job:
    """The job, once it has ended, the time is up or the caller has hung up."""
    started = time.monotonic()
    job = await run_in_threadpool(jobs.get, context, kind, id)
    if job.status not in ACTIVE or not seconds:
        return job
    while (waited := time.monotonic() - started) < seconds:
        # Short work is noticed quickly, and long work is not polled hard.
        await asyncio.sleep(min(0.02 + waited / 50, 0.5, seconds - waited))
        if await caller.is_disconnected():
            return job
        if not await run_in_threadpool(jobs.is_active, context, id):
            break
    return await run_in_threadpool(jobs.get, context, kind, id)


def add_title_route(
    router: APIRouter,
    kind: str,
    model: type[jobs.JobState],
    view: Callable[[AppContext, Job], jobs.JobState],
) -> None:
    @router.patch(
        "/{id}",
        name=f"rename {kind}",
        description="Changes its `title`. Null takes it away.",
        response_model=model,
        dependencies=NO_QUERY,
    )
    def rename(context: Service, id: PathId, titling: TitlingBody) -> object:
        return view(context, jobs.set_title(context, kind, id, titling))


def add_job_routes(
    router: APIRouter,
    kind: str,
    model: type[jobs.JobState],
    view: Callable[[AppContext, Job], jobs.JobState],
) -> None:
    @router.get(
        "",
        name=f"list {kind}s",
        description="Newest first.",
        response_model=Page[model],  # type: ignore[valid-type]
    )
    def list_jobs(context: Service, query: Annotated[JobFilter, Query()]) -> object:
        filters = {"dataset_id": query.dataset_id, "status": query.status}
        found, total = jobs.newest(context, kind, query, **filters)
        return {"items": [view(context, job) for job in found], "total": total}

    @router.get(
        "/{id}",
        name=f"follow {kind}",
        description="Its status and progress: at once or, with `wait`, when it ends.",
        response_model=model,
    )
    async def follow(
        context: Service, id: PathId, query: Annotated[Waiting, Query()], caller: fastapi.Request
    ) -> object:
        job = await wait_for(context, kind, id, query.wait, caller)
        return await run_in_threadpool(view, context, job)

    @router.post(
        "/{id}/cancel",
        name=f"cancel {kind}",
        description="Stops it, whether it is queued or running. 409 if it has already ended.",
        response_model=model,
        dependencies=NO_QUERY,
    )
    def cancel(context: Service, id: PathId) -> object:
        return view(context, jobs.cancel(context, kind, id))

    @router.post(
        "/{id}/retry",
        name=f"retry {kind}",
        description="Runs a failed or cancelled one again. No cached answer is paid for twice.",
        response_model=model,
        status_code=202,
        dependencies=NO_QUERY,
    )
    def retry(context: Service, id: PathId, agreeing: AgreeingBody = None) -> object:
        fingerprint = agreeing.fingerprint if agreeing else None
        return view(context, retrying.retry(context, kind, id, fingerprint))

    @router.post(
        "/{id}/retry/quote",
        name=f"quote retry of {kind}",
        description="What running it again would pay under the present settings. Starts nothing.",
        dependencies=NO_QUERY,
    )
    def quote_retry(context: Service, id: PathId) -> Quote:
        return retrying.quote(context, kind, id)

    @router.delete(
        "/{id}",
        name=f"delete {kind}",
        description="Stops it if it is running, and removes it with all that it made.",
        status_code=204,
        dependencies=NO_QUERY,
    )
    def delete(context: Service, id: PathId) -> None:
        jobs.delete(context, kind, id)
