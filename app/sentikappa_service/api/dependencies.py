"""What routes ask for."""

from typing import Annotated

from fastapi import Depends, Header, Path, Query, Request

from sentikappa.errors import InvalidInput
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.schemas import Window


async def _context(request: Request) -> AppContext:
    context: AppContext = request.app.state.context
    return context


async def refuse_query(request: Request) -> None:
    for name in request.query_params:
        raise InvalidInput(
            f"This route takes no query parameters, but was sent '{name[:50]}'.", field=name[:50]
        )


Service = Annotated[AppContext, Depends(_context)]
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
