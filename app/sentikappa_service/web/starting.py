"""How a form starts a job of any kind: at once if it is free, and else once its price is agreed."""

from collections.abc import Callable
from dataclasses import replace

from sentikappa.errors import Conflict, InvalidInput, QueueFull
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import submitting
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.store.tables import Job
from sentikappa_service.web.rendering import FormState


def start_if_agreed(
    context: AppContext, sent: FormState, prepare: Callable[[], NewJob]
) -> Job | None:
    """The job. Or None, and then `sent` holds a refusal or a quote, for the form to show."""
    try:
        new = replace(prepare(), fingerprint=None)
        quote = submitting.quote(new, uncapped=True)
        # Only the button under just this price sends its fingerprint.
        if quote.new_calls and sent.values.get("fingerprint") != quote.fingerprint:
            sent.quote = quote
            return None
        return submitting.submit(context, replace(new, fingerprint=quote.fingerprint))
    except (InvalidInput, Conflict, QueueFull) as error:
        sent.refusal = error
        return None
