"""Pieces of the sentences that verdicts, studies and reports are made of."""

from collections.abc import Iterable

from sentikappa.core.findings import Effect
from sentikappa.core.results import Estimate


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}".replace(".0%", "%")


def figure(estimate: Estimate) -> str:
    """An estimate as it stands in a sentence."""
    if estimate.value is None:
        return "undefined"
    if estimate.low is None:
        return f"{estimate.value:z.2f}"
    return f"{estimate.value:z.2f} (95% interval {estimate.low:z.2f} to {estimate.high:z.2f})"


def unsigned(difference: Estimate) -> Estimate:
    """The difference as the side that it favours sees it."""
    return difference.negated() if (difference.value or 0) < 0 else difference


def may_be_chance(effect: Effect) -> str:
    """Also explains an interval that excludes 0 beside a finding of no evidence."""
    return f"which may be chance (p = {effect.p_value:.2f}, allowing for the study's other tests)"
