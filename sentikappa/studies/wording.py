"""Pieces of the sentences that studies end in."""

from sentikappa.core.findings import Effect
from sentikappa.core.results import Estimate


def may_be_chance(effect: Effect) -> str:
    """Also explains an interval that excludes 0 beside a finding of no evidence."""
    return f"which may be chance (p = {effect.p_value:.2f}, allowing for the study's other tests)"


def unsigned(difference: Estimate) -> Estimate:
    """The difference as the side that it favours sees it."""
    value, low, high = difference.value, difference.low, difference.high
    if value is None or value >= 0:
        return difference
    return Estimate(value=-value, low=high and -high, high=low and -low)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
