"""What routes ask for."""

from typing import Annotated

from fastapi import Depends, Header, Path, Query, Request

from app.errors import InvalidInput
from app.services.contract import Window
from app.services.runtime import Runtime


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def refuse_query(request: Request) -> None:
    for name in request.query_params:
        raise InvalidInput(f"`{name[:50]}`: this route takes no query parameters.", field=name[:50])


Service = Annotated[Runtime, Depends(_runtime)]
PathId = Annotated[str, Path(description="The `id` that its POST gave.")]
Paging = Annotated[Window, Query()]
IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=200,
        description="Any unique string. Sent again, it gives what the first request made.",
    ),
]

NO_QUERY = [Depends(refuse_query)]
"""For a POST whose fields all belong in its body: in the URL they would be silently ignored."""
