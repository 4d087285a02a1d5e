"""The systems on offer, and direct questions to the pretrained ones."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Request
from fastapi.concurrency import run_in_threadpool

from sentikappa_service.api.dependencies import NO_QUERY, Paging, Service
from sentikappa_service.api.predicting import result_of
from sentikappa_service.services import systems
from sentikappa_service.services.schemas import Page
from sentikappa_service.services.systems import Polarities, Questions, SystemInfo

router = APIRouter(prefix="/systems", tags=["Systems"])

_EXAMPLE = {"texts": ["The new buses are wonderful.", "Late again, and filthy."]}


@router.get("")
def list_systems(context: Service, window: Paging) -> Page[SystemInfo]:
    """Each system, its options, and whether it is available or what it lacks."""
    found = systems.catalogue(context.settings)
    return Page(items=found[window.span], total=len(found))


@router.post("/{name}/predict", dependencies=NO_QUERY)
async def ask_system(
    context: Service,
    connection: Request,
    name: Annotated[str, Path(openapi_examples={"vader": {"value": "vader"}})],
    request: Annotated[Questions, Body(openapi_examples={"two texts": {"value": _EXAMPLE}})],
) -> Polarities | systems.TargetPolarities:
    """A pretrained system's answers, in order.

    With `watson` this is a proxy, under the same cache, rate limit and cap as experiments.
    """
    if request.each_target is not None:
        by_target = await run_in_threadpool(systems.ask_about_targets, context, name, request)
        return await result_of(by_target, connection)
    task = await run_in_threadpool(systems.ask, context, name, request)
    return await result_of(task, connection)
