"""What every study's document holds, and differences as studies test and report them."""

from collections.abc import Iterable
from math import hypot

from pydantic import Field
from scipy import special

from sentikappa.core.arrays import Floats
from sentikappa.core.intervals import SIGNIFICANCE, IntervalMethod, difference, holm
from sentikappa.core.results import Document, Estimate


class Findings(Document):
    findings: list[str] = Field(description="What the numbers show, in plain words.")
    evidence: bool = Field(False, description="Whether any finding is more than chance explains.")
    caveats: list[str] = Field([], description="What the verdict should mention.")
    reason: str | None = Field(None, description="Why the study has no numbers, if it has none.")


class Effect(Estimate):
    """A difference. Its interval stands alone; its p-value allows for the study's other tests."""

    p_value: float | None = Field(None, description="Two-sided against 0, Holm-adjusted.")

    @property
    def sign(self) -> int:
        """1 or −1 where chance does not explain the difference, else 0."""
        if self.value is None or self.p_value is None or self.p_value >= SIGNIFICANCE:
            return 0
        return 1 if self.value > 0 else -1


def effect(method: IntervalMethod, differences: Floats) -> Effect:
    estimate, p_value = difference(method, differences)
    return Effect(**dict(estimate), p_value=p_value)


def independent_difference(a: Estimate, b: Estimate) -> Effect:
    """a − b from their intervals alone, as if both were normal and independent."""
    if a.value is None or b.value is None:
        return Effect(reason=a.reason or b.reason)
    value = a.value - b.value
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return Effect(value=value, reason=a.reason or b.reason)
    margin = hypot(a.high - a.low, b.high - b.low) / 2
    p_value = 2 * special.ndtr(abs(value) / margin * special.ndtri(SIGNIFICANCE / 2))
    return Effect(value=value, low=value - margin, high=value + margin, p_value=p_value)


def adjust(effects: Iterable[Effect]) -> None:
    """Holm-adjusts the p-values in place, as one family."""
    family = list(effects)
    for member, p_value in zip(family, holm([member.p_value for member in family]), strict=True):
        member.p_value = p_value
