"""Requests that wait on a remote service, such as a prediction by a chat model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Semaphore

from sentikappa.billing.charges import Trouble
from sentikappa.errors import QueueFull, Unavailable, UpstreamFailure


class PaidRequests:
    """Bounds how many wait at once, and ends their wait when nobody gains by it."""

    def __init__(self, most: int) -> None:
        self.stopping = Event()
        self._most, self._places = most, Semaphore(most)

    @contextmanager
    def watch(self) -> Iterator[Callable[[Trouble | None], None]]:
        if not self._places.acquire(blocking=False):
            raise QueueFull(
                f"{self._most:,} requests are already waiting on a remote service "
                "(SENTIKAPPA_MAX_PAID_REQUESTS).",
                "Try again shortly, or send more texts in each request.",
            )
        try:
            yield self._tell
        finally:
            self._places.release()

    def _tell(self, trouble: Trouble | None) -> None:
        if self.stopping.is_set():
            raise Unavailable("The service is stopping.", "Try again shortly.")
        # A request has no progress in which to say so.
        if trouble and trouble.timed_out:
            advice = "The answers so far are cached, so sending the request again resumes here."
            raise UpstreamFailure(trouble.message, advice, code="service_hanging")
