"""The paid calls that a job was started with. It may make those and no others."""

from collections.abc import Mapping

from sentikappa.billing.charges import Charge
from sentikappa.errors import advising
from sentikappa.pipelines.jobs import quotes
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa_service.services.context import AppContext
from sentikappa_service.store import artifacts
from sentikappa_service.store.database import Session

NO_CAP = 2**62

_PREFIX = "agreed/"
_AGREE_AGAIN = "To agree, POST to its `/retry/quote`, and send the $fingerprint to `/retry`."


def record(session: Session, job_id: str, charges: Mapping[str, Charge]) -> None:
    """Replaces any earlier agreement. It is no part of the plan, which never changes."""
    if charges:
        artifacts.delete(session, job_id, _PREFIX)
        artifacts.put(session, job_id, {_PREFIX + quotes.fingerprint(charges): b""})


def agreed(context: AppContext, job_id: str) -> str | None:
    """The job's fingerprint. None if it has no remote system."""
    with context.database.read() as session:
        return next(iter(artifacts.names(session, job_id, _PREFIX)), None)


def enforce(context: AppContext, job_id: str, prepared: PreparedJob) -> None:
    """The first step of a job's work, also on a retry. Refuses calls that were not agreed to."""
    fingerprint = agreed(context, job_id)
    if fingerprint is None:
        prepared.require_allowed()
        return
    prepared.allow(NO_CAP)
    if any(charge.new_calls for charge in prepared.charges.values()):
        with advising("quote_changed", _AGREE_AGAIN):
            quotes.hold_to(fingerprint, prepared.charges)
    prepared.allow(quotes.agreed_calls(fingerprint))
