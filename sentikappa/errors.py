"""What can go wrong, as data. Each front end words it with its own names for the fields."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from string import Template
from typing import Any, TypeAlias

FieldNames: TypeAlias = Callable[[str], str]
"""Gives a request's field as a front end calls it, such as `--drop-labels` for `drop_labels`."""


def in_backticks(field: str) -> str:
    """A field as HTTP and Python call it."""
    return f"`{field}`"


def fill_in(advice: str, names: FieldNames = in_backticks) -> str:
    """The advice with each `$field` named. `$$` is a dollar sign."""
    template = Template(advice)
    return template.safe_substitute({field: names(field) for field in template.get_identifiers()})


class SentikappaError(Exception):
    """A fault that the user can act on.

    Attributes:
        cause: What is wrong and where. It may quote the user's data, and names no field.
        advice: What to do about it. It names fields as `$labels`, and quotes no data.
        code: A lasting name for this fault, by which a front end can give advice of its own.
        field: The request's field, or Python's argument, that settles it.
        facts: Further details, such as the line or the candidate columns.
    """

    code = "error"

    def __init__(
        self,
        cause: str,
        advice: str = "",
        *,
        code: str | None = None,
        field: str | None = None,
        **facts: Any,
    ) -> None:
        super().__init__(cause)
        self.cause, self.advice, self.field, self.facts = cause, advice, field, facts
        self.code = code or self.code

    def describe(self, names: FieldNames = in_backticks, advice: str | None = None) -> str:
        """The cause, then the advice or a front end's own."""
        return f"{self.cause} {fill_in(self.advice if advice is None else advice, names)}".strip()

    @property
    def detail(self) -> str:
        return self.describe()

    def __str__(self) -> str:
        return self.describe()


class InvalidInput(SentikappaError):
    """The request or its file cannot be used as it is."""

    code = "invalid_input"


class InvalidFields(InvalidInput):
    """Fields of the wrong type or range. `kinds` are pydantic's names for what is wrong."""

    code = "invalid_fields"

    def __init__(self, errors: Sequence[Mapping[str, Any]], kinds: Sequence[str]) -> None:
        super().__init__("", field=errors[0]["field"].partition(".")[0] or None, errors=errors)
        self.errors, self.kinds = errors, kinds

    def describe(self, names: FieldNames = in_backticks, advice: str | None = None) -> str:
        return " ".join(
            f"{names(x['field'])}: {x['message']}." if x["field"] else f"{x['message']}."
            for x in self.errors
        )


class TooLarge(InvalidInput):
    """The input is past a stated size limit."""

    code = "too_large"


class NotFound(SentikappaError):
    """Nothing has that id or name."""

    code = "not_found"


class Conflict(SentikappaError):
    """The thing exists, but its state does not allow this now."""

    code = "conflict"


class QueueFull(SentikappaError):
    """Too much work is waiting."""

    code = "queue_full"


class UpstreamFailure(SentikappaError):
    """A system outside this service failed or refused."""

    code = "upstream_failure"


class CannotStart(SentikappaError):
    """The settings or the machine do not allow the service to start."""

    code = "cannot_start"


class Unavailable(SentikappaError):
    """The database is away, or the service is stopping."""

    code = "unavailable"


class StorageFull(SentikappaError):
    """The disk has no room for the write."""

    code = "storage_full"


@contextmanager
def advising(code: str, advice: str, *, field: str | None = None) -> Iterator[None]:
    """Gives errors with this code the advice, and the field, that suit the request in hand."""
    try:
        yield
    except SentikappaError as error:
        if error.code == code:
            error.advice, error.field = advice, field or error.field
        raise


@contextmanager
def redirecting(field: str, *, to: str | None) -> Iterator[None]:
    """For a request that has another name for this field, or lacks it."""
    try:
        yield
    except SentikappaError as error:
        if error.field == field:
            error.field = to
        raise
