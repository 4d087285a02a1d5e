"""The systems on offer, and direct questions to the pretrained ones."""

from typing import Annotated

from fastapi import APIRouter, Body, Path

from sentikappa_service.api.dependencies import NO_QUERY, Paging, Service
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
def ask_system(
    context: Service,
    name: Annotated[str, Path(openapi_examples={"vader": {"value": "vader"}})],
    request: Annotated[Questions, Body(openapi_examples={"two texts": {"value": _EXAMPLE}})],
) -> Polarities:
    """A pretrained system's answers, in order.

    With `watson` this is a proxy, under the same cache, rate limit and cap as experiments.
    """
    return systems.ask(context, name, request)
