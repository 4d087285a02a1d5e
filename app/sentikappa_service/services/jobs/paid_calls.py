"""The paid calls that a job was started with. It may make those and no others."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, TypeVar

from pydantic import Field

from sentikappa.billing.charges import Approve, Charge
from sentikappa.pipelines.experiments import quotes
from sentikappa.pipelines.experiments.plans import Plan
from sentikappa.pipelines.shares.plans import SharesPlan
from sentikappa_service.services.context import AppContext
from sentikappa_service.store import artifacts
from sentikappa_service.store.tables import Job

Fingerprint = Annotated[
    str | None,
    Field(
        pattern=r"^[0-9a-f]{32}-[0-9]{1,12}$",
        description="From a quote. It allows the quoted calls, whatever `max_calls` says, and no "
        "others: 409 if they have changed.",
    ),
]
PlanT = TypeVar("PlanT", Plan, SharesPlan)

_NO_CAP = 2**62
_PREFIX = "agreed/"


def check(
    plan: PlanT,
    charges_of: Callable[[PlanT], dict[str, Charge]],
    fingerprint: str | None,
    uncapped: bool,
) -> tuple[PlanT, dict[str, Charge]]:
    """The plan with a cap that allows the fingerprint's calls, and what it would buy."""
    charges = charges_of(plan.with_cap(_NO_CAP) if uncapped or fingerprint else plan)
    if fingerprint:
        quotes.hold_to(fingerprint, charges)
        plan = plan.with_cap(quotes.agreed_calls(fingerprint), at_least=True)
    return plan, charges


def agreement_to(charges: Mapping[str, Charge]) -> dict[str, bytes]:
    """As an artifact: a job's plan must stay the same while answers are bought."""
    return {_PREFIX + quotes.fingerprint(charges): b""} if charges else {}


def as_agreed(context: AppContext, job: Job) -> Approve:
    """Refuses new calls other than those that the job was started with, also on a retry."""
    with context.database.read() as session:
        return partial(_approve, artifacts.names(session, job.id, _PREFIX))


def _approve(agreed: list[str], charges: Mapping[str, Charge]) -> None:
    if agreed and any(charge.new_calls for charge in charges.values()):
        quotes.hold_to(agreed[0], charges)
