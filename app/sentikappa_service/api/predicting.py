"""What the routes that predict share: finding the model, and waiting for the answer."""

import asyncio
from collections.abc import Callable
from threading import Event
from typing import Any, TypeVar

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from sentikappa.core.systems import no_progress
from sentikappa_service.services.models.serving import ModelCache, ServedModel
from sentikappa_service.services.prediction_pool import PredictionPool, PredictionTask

T = TypeVar("T")


async def ask_model(request: Request, task_for: Callable[[ServedModel], PredictionTask[T]]) -> T:
    """The result of a task for the model that the path names."""
    cache: ModelCache = request.app.state.model_cache
    id = request.path_params["id"]
    loaded = cache.loaded(id)
    if loaded:
        task = task_for(loaded)
        if task.is_instant:
            found = await cache.check.if_current(id, loaded.run, lambda: task.run(no_progress))
            if found is not None:
                return found
    model = await run_in_threadpool(cache.get, id)
    if model is not loaded:
        task = task_for(model)
    return await result_of(task, request)


async def result_of(task: PredictionTask[T], request: Request) -> T:
    """Stops the work if the client leaves. The request's body must have been read."""
    if task.is_instant:
        return task.run(no_progress)
    pool: PredictionPool = request.app.state.prediction_pool
    abandoned = Event()
    result = asyncio.wrap_future(pool.submit(task, abandoned))
    # After the body, the only message that can come is that the connection has closed.
    closed = asyncio.ensure_future(request.receive())
    try:
        either: list[asyncio.Future[Any]] = [result, closed]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not result.done():
            raise ClientDisconnect
        return result.result()
    finally:
        abandoned.set()
        result.cancel()
        closed.cancel()
