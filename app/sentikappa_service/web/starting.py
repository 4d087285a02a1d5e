"""How a form starts a job of any kind: at once if it is free, and else once its price is agreed."""

from collections.abc import Callable
from dataclasses import replace

from sentikappa.errors import Conflict, InvalidInput, QueueFull
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.jobs import submitting
from sentikappa_service.services.jobs.submitting import NewJob
from sentikappa_service.store.tables import Job
from sentikappa_service.web import refilling
from sentikappa_service.web.rendering import FormState


def start_if_agreed(
    context: AppContext, sent: FormState, prepare: Callable[[], NewJob], like: str | None = None
) -> Job | None:
    """The job. Or None, and then `sent` holds a refusal or a quote, for the form to show.

    `like` is the job that this one repeats, whose form it then goes back to if it fails.
    """
    try:
        new, form = prepare(), refilling.form_of(context, like) if like else sent.values
        new = replace(new, fingerprint=None, inputs={**new.inputs, **refilling.as_artifacts(form)})
        quote = submitting.quote(new, uncapped=True)
        # Only the button under just this price sends its fingerprint.
        needs_answer = quote.new_calls or quote.suggestion
        if needs_answer and sent.values.get("fingerprint") != quote.fingerprint:
            sent.quote = quote
            return None
        return submitting.submit(context, replace(new, fingerprint=quote.fingerprint))
    except (InvalidInput, Conflict, QueueFull) as error:
        sent.refusal = error
        return None
