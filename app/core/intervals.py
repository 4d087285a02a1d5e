"""The two ways to an interval: resampling groups of rows, and the spread over repeated splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import special

from app.core.arrays import Floats
from app.core.results import Estimate

SIGNIFICANCE = 0.05

_UNDEFINED = "Undefined: no row was answered, or truth and prediction are one label throughout."
_NO_SPREAD = "No interval: the value does not vary, so its uncertainty cannot be measured."
_ROUNDING = 1e-12


class Difference(NamedTuple):
    estimate: Estimate
    p_value: float | None
    """Two-sided against 0, not adjusted."""


@dataclass(frozen=True)
class OverSplits:
    """For values measured on repeated splits: Nadeau and Bengio's (2003) corrected t interval.

    The splits share rows, so the plain standard error would be far too small.
    """

    test_to_train: float

    def value(self, values: Floats) -> float | None:
        defined = _defined(values)
        return float(defined.mean()) if defined.size else None

    def estimate(self, values: Floats) -> Estimate:
        value, defined = self.value(values), _defined(values)
        if value is None:
            return Estimate(reason=_UNDEFINED)
        if defined.size == 1:
            return Estimate(value=value, reason="No interval: it rests on a single split.")
        margin = special.stdtrit(defined.size - 1, 1 - SIGNIFICANCE / 2) * self._error(defined)
        return _bounded(value, value - margin, value + margin)

    def p_value(self, values: Floats) -> float:
        defined = _defined(values)
        return _two_sided(defined.mean() / self._error(defined), defined.size - 1)

    def _error(self, defined: Floats) -> float:
        return float(np.sqrt((1 / defined.size + self.test_to_train) * defined.var(ddof=1)))


@dataclass(frozen=True)
class OverResamples:
    """For a value on all rows followed by its bootstrap replicates: a percentile interval.

    The percentiles are widened from the normal to Student's t (Hesterberg 2015), which matters
    only for few rows, or where a few large groups of duplicates hold most of them.
    """

    effective_groups: float
    unavailable: str | None = None
    """Why there are no replicates, where there are none."""

    def value(self, values: Floats) -> float | None:
        return None if np.isnan(values[0]) else float(values[0])

    def estimate(self, values: Floats) -> Estimate:
        value, replicates = self.value(values), _defined(values[1:])
        if value is None:
            return Estimate(reason=_UNDEFINED)
        if not replicates.size:
            return Estimate(value=value, reason=self.unavailable or _NO_SPREAD)
        tail = special.ndtr(self._stretch * special.stdtrit(self._freedom, SIGNIFICANCE / 2))
        low, high = np.quantile(replicates, [tail, 1 - tail])
        return _bounded(value, min(low, value), max(high, value))

    def p_value(self, values: Floats) -> float:
        """The level at which the interval would just reach 0."""
        replicates = _defined(values[1:])
        beyond = min((replicates <= _ROUNDING).sum(), (replicates >= -_ROUNDING).sum())
        z = -special.ndtri(min(0.5, (beyond + 1) / (replicates.size + 1)))
        if not beyond:  # Past the replicates' resolution, only the normal tail can say how far.
            z = max(z, abs(values[0]) / replicates.std())
        return _two_sided(z / self._stretch, self._freedom)

    @property
    def _freedom(self) -> float:
        return max(self.effective_groups - 1, 1)

    @property
    def _stretch(self) -> float:
        return float(np.sqrt(1 + 1 / self._freedom))


Spread: TypeAlias = OverSplits | OverResamples


def difference(spread: Spread, differences: Floats) -> Difference:
    estimate = spread.estimate(differences)
    if estimate.low is not None:
        return Difference(estimate, spread.p_value(differences))
    tied = estimate.value is not None and abs(estimate.value) < _ROUNDING
    return Difference(estimate, 1.0 if tied else None)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's (1979) step-down adjustment. A missing p-value stays missing and is not counted."""
    ranked = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, place) in enumerate(ranked):
        floor = max(floor, min(1.0, p * (len(ranked) - rank)))
        adjusted[place] = floor
    return adjusted


def _defined(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _bounded(value: float, low: float, high: float) -> Estimate:
    if high - low < _ROUNDING:
        return Estimate(value=value, reason=_NO_SPREAD)
    return Estimate(value=value, low=float(low), high=float(high))


def _two_sided(t: float, freedom: float) -> float:
    return float(2 * special.stdtr(freedom, -abs(t)))
