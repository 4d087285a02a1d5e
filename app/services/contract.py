"""Conventions that requests and answers share."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Annotated, Any, Generic, TypeVar
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from app.core.results import Document
from app.errors import InvalidInput

T = TypeVar("T")

Name = Annotated[
    str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")
]
Id = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$", max_length=200)]
Checked = Annotated[list[T], Field(fail_fast=True)]
"""A list in a request. Checking stops at its first wrong item, as millions of errors take long."""


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Window(Request):
    limit: int = Field(100, ge=0, le=100_000, description="How many items, at most.")
    offset: int = Field(0, ge=0, lt=2**31, description="How many to pass over first.")

    @property
    def span(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Page(Document, Generic[T]):
    items: list[T]
    total: int


def new_id(kind: str, idempotency_key: str | None) -> str:
    """A repeated key gives the same id, so a retried request finds what the first one made."""
    if idempotency_key is None:
        return uuid4().hex
    return sha256(f"{kind}:{idempotency_key}".encode()).hexdigest()[:32]


def key_reused() -> InvalidInput:
    return InvalidInput(
        "This Idempotency-Key was already used for a different request. Send a new key.",
        field="Idempotency-Key",
    )


def invalid_fields(errors: Sequence[Mapping[str, Any]], *within: str) -> InvalidInput:
    """Pydantic's errors as one message. The input is never echoed: it may be huge, or NaN."""
    found, sentences = [], []
    for error in errors[:10]:
        field = ".".join(map(str, (*within, *error["loc"])))[:200]
        message = "No such field" if error["type"] == "extra_forbidden" else error["msg"]
        message = message.removeprefix("Value error, ").rstrip(".")
        found.append({"field": field, "message": message})
        sentences.append(f"`{field}`: {message}." if field else f"{message}.")
    first = found[0]["field"].partition(".")[0]
    return InvalidInput(" ".join(sentences), field=first or None, errors=found)
