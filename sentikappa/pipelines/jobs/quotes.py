"""What a job would buy, download and take, and the fingerprint that agrees to it."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Annotated

from pydantic import Field

from sentikappa.billing.charges import Charge
from sentikappa.core.results import Document
from sentikappa.errors import Conflict
from sentikappa.pipelines.jobs.trade_offs import TradeOff

Fingerprint = Annotated[
    str | None,
    Field(
        pattern=r"^[0-9a-f]{32}-[0-9]{1,12}$",
        description="From a quote. It allows the quoted calls, whatever `max_calls` says, and no "
        "others: 409 if they have changed.",
    ),
]


class Calls(Document):
    system: str
    new_calls: int = Field(
        description="Calls whose answers are not in the cache, and that no earlier system makes."
    )
    further_tries: int = Field(
        description="At most so many more, for calls that time out but may be billed."
    )
    cost: float | None = Field(
        description="Of the new calls, in US dollars at the list price, where that is known."
    )


class Quote(Document):
    calls: list[Calls] = Field(description="For each system that is paid or remote, or asks one.")
    cautions: list[str] = Field(description="Which systems send texts away, and where to.")
    download_bytes: int = Field(description="Of language models that are not on this machine yet.")
    seconds: float = Field(description="Roughly, without downloads, calls or cached features.")
    trade_offs: list[TradeOff] = Field(
        description="Where other systems would be quicker or better, the time and quality of each."
    )
    suggestion: str | None = Field(description="A quicker way, if one is well worth considering.")
    fingerprint: str = Field(description="Send it with the request, to agree to just this.")

    @property
    def new_calls(self) -> int:
        return sum(calls.new_calls for calls in self.calls)


def fingerprint(charges: Mapping[str, Charge]) -> str:
    """Names the calls and their price, and says how many of them are still to be bought."""
    digest = sha256(" ".join(charge.digest for charge in charges.values()).encode()).hexdigest()
    return f"{digest[:32]}-{sum(charge.new_calls for charge in charges.values())}"


def agreed_calls(agreed: str) -> int:
    """How many new calls a fingerprint allows."""
    return int(agreed.partition("-")[2])


def covers(agreed: str, now: str) -> bool:
    """Whether one fingerprint allows another's calls. Fewer will do: some may be bought by now."""
    same_calls = now.partition("-")[0] == agreed.partition("-")[0]
    return same_calls and agreed_calls(now) <= agreed_calls(agreed)


def hold_to(agreed: str, charges: Mapping[str, Charge]) -> None:
    """Refuses calls other than the fingerprint's."""
    now = fingerprint(charges)
    if not covers(agreed, now):
        raise Conflict(
            "The paid calls are no longer those that were agreed to: the texts, the model, its "
            f"settings or the cached answers have changed. It now takes {agreed_calls(now):,} new "
            "calls, and none was made.",
            "Agree to a new quote.",
            code="quote_changed",
            field="fingerprint",
        )
