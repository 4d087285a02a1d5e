"""Differences as studies test and report them."""

from collections.abc import Iterable

from sentikappa.core.arrays import Floats
from sentikappa.core.findings import Effect
from sentikappa.core.intervals import IntervalMethod, difference, holm


def effect(method: IntervalMethod, differences: Floats) -> Effect:
    estimate, p_value = difference(method, differences)
    return Effect(**dict(estimate), p_value=p_value)


def adjust(effects: Iterable[Effect]) -> None:
    """Holm-adjusts the p-values in place, as one family."""
    family = list(effects)
    for member, p_value in zip(family, holm([member.p_value for member in family]), strict=True):
        member.p_value = p_value
