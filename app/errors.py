"""What can go wrong, in words for the user. The API maps each kind to a status in one place."""


class SentikappaError(Exception):
    """A fault that the user can act on.

    `detail` names the cause and the fix, `field` the request field that fixes it, and `facts`
    become further members of the problem document.
    """

    def __init__(self, detail: str, *, field: str | None = None, **facts: object) -> None:
        super().__init__(detail)
        self.detail = detail
        self.field = field
        self.facts = facts


class InvalidInput(SentikappaError):
    """The request or its file cannot be used as it is."""


class TooLarge(InvalidInput):
    """The input is past a stated size limit."""


class NotFound(SentikappaError):
    """Nothing has that id or name."""


class Conflict(SentikappaError):
    """The thing exists, but its state does not allow this now."""


class QueueFull(SentikappaError):
    """Too much work is waiting."""


class UpstreamFailure(SentikappaError):
    """A system outside this service failed or refused."""


class CannotStart(SentikappaError):
    """The settings or the machine do not allow the service to start."""


class Unavailable(SentikappaError):
    """The database is away, or the service is stopping."""


class StorageFull(SentikappaError):
    """The disk has no room for the write."""
