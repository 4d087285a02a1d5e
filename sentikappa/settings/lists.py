"""A setting that lists several values."""

from typing import Annotated

from pydantic import (
    BeforeValidator,
    Field,
)
from pydantic_settings import NoDecode


def _split_at_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


CommaSeparated = Annotated[
    tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas), Field(min_length=1)
]
