"""Conventions that requests and answers share."""

from hashlib import sha256
from typing import Generic, TypeVar
from uuid import uuid4

from pydantic import Field

from sentikappa.core.results import Document
from sentikappa.errors import InvalidInput
from sentikappa.schemas import Request

T = TypeVar("T")
_PAGE_SIZE = 100


class Window(Request):
    limit: int | None = Field(
        None,
        ge=0,
        le=100_000,
        description=f"How many items, at most. By default {_PAGE_SIZE}, or all in a spreadsheet.",
    )
    offset: int = Field(0, ge=0, lt=2**31, description="How many to pass over first.")

    @property
    def page_size(self) -> int:
        return _PAGE_SIZE if self.limit is None else self.limit

    @property
    def span(self) -> slice:
        return slice(self.offset, self.offset + self.page_size)

    @property
    def file_span(self) -> slice:
        return slice(self.offset, None) if self.limit is None else self.span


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
        "This Idempotency-Key was already used for a different request.",
        "Send a new key.",
        code="key_reused",
        field="Idempotency-Key",
    )
