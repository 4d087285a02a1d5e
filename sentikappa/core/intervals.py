"""The two ways to an interval: resampling groups of rows, and the variance over repeated splits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy import special

from sentikappa.core.agreement import Metric
from sentikappa.core.arrays import Floats, Rows
from sentikappa.core.results import Estimate

SIGNIFICANCE = 0.05

_UNDEFINED = "Undefined: no row was answered, or truth and prediction are one label throughout."
NO_SPREAD = "No interval: the value does not vary, so its uncertainty cannot be measured."
_ROUNDING = 1e-12


class Difference(NamedTuple):
    estimate: Estimate
    p_value: float | None
    """Two-sided against 0, not adjusted."""


@dataclass(frozen=True, kw_only=True)
class _Sampled:
    """What both ways share: a floor under the standard error.

    Neither splits nor resamples can show an outcome that the corpus lacks. If a label has three
    rows and a system misses all three, every table agrees, and the spread claims a certainty that
    three rows cannot give. So the error is never below what one more text could change.
    """

    effective_groups: float = np.inf
    """How many different texts the rows are worth."""
    effective_units: float = np.inf
    """Likewise for authors or targets, where those are what a split or a resample takes whole."""
    least_error: float = 0

    def floored(self, metric: Metric, *stacks: Floats) -> Self:
        """For this metric of these systems' tables, or for a difference of them."""
        swings = [self._swing(metric, tables.mean(0)) for tables in stacks]
        return replace(self, least_error=max(swings))

    def _swing(self, metric: Metric, table: Floats) -> float:
        size = len(table)
        one_text = table.sum() / max(self.effective_groups, 1)
        cells = np.eye(size**2).reshape(-1, size, size)[np.repeat(table.any(1), size)]
        return float(_defined(abs(metric(table + one_text * cells) - metric(table))).max(initial=0))

    def _bounded(self, value: float, low: float, high: float) -> Estimate:
        if high - low < _ROUNDING:
            return Estimate(value=value, reason=NO_SPREAD)
        margin = special.ndtri(1 - SIGNIFICANCE / 2) * self.least_error
        return Estimate(value=value, low=min(low, value - margin), high=max(high, value + margin))

    def _freedom(self, observations: float) -> float:
        return max(min(observations, self.effective_units) - 1, 1)

    def _least_p_value(self, value: float) -> float:
        return _two_sided(value / self.least_error, np.inf) if self.least_error else 0


@dataclass(frozen=True)
class OverSplits(_Sampled):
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
        t = special.stdtrit(self._freedom(defined.size), 1 - SIGNIFICANCE / 2)
        margin = t * self._error(defined)
        return self._bounded(value, value - margin, value + margin)

    def p_value(self, values: Floats) -> float:
        defined = _defined(values)
        p_value = _two_sided(defined.mean() / self._error(defined), self._freedom(defined.size))
        return max(p_value, self._least_p_value(defined.mean()))

    def contrast(self, values: Floats, others: Floats) -> Floats:
        """The differences from values on other rows, which the same splits tested."""
        return values - others

    def _error(self, defined: Floats) -> float:
        return float(np.sqrt((1 / defined.size + self.test_to_train) * defined.var(ddof=1)))


@dataclass(frozen=True)
class OverResamples(_Sampled):
    """For a value on all rows followed by its bootstrap replicates: a percentile interval.

    The percentiles are widened from the normal to Student's t (Hesterberg 2015), which matters
    only for few rows, or where a few large groups of duplicates hold most of them.
    """

    unavailable: str | None = None
    """Why there are no replicates, where there are none."""

    def value(self, values: Floats) -> float | None:
        return None if np.isnan(values[0]) else float(values[0])

    def estimate(self, values: Floats) -> Estimate:
        value, replicates = self.value(values), _defined(values[1:])
        if value is None:
            return Estimate(reason=_UNDEFINED)
        if not replicates.size:
            return Estimate(value=value, reason=self.unavailable or NO_SPREAD)
        tail = special.ndtr(self._stretch * special.stdtrit(self._degrees, SIGNIFICANCE / 2))
        low, high = np.quantile(replicates, [tail, 1 - tail])
        return self._bounded(value, min(low, value), max(high, value))

    def p_value(self, values: Floats) -> float:
        """The level at which the interval would just reach 0."""
        replicates = _defined(values[1:])
        beyond = min((replicates <= _ROUNDING).sum(), (replicates >= -_ROUNDING).sum())
        z = -special.ndtri(min(0.5, (beyond + 1) / (replicates.size + 1)))
        if not beyond:  # Past the replicates' resolution, only the normal tail can say how far.
            z = max(z, abs(values[0]) / replicates.std())
        return max(_two_sided(z / self._stretch, self._degrees), self._least_p_value(values[0]))

    def contrast(self, values: Floats, others: Floats) -> Floats:
        """The differences from values on other rows, whose replicates must be independent.

        Both were drawn from one seed, so each replicate is set against another than its twin.
        """
        return values - np.roll(others[::-1], 1)

    @property
    def _degrees(self) -> float:
        return self._freedom(self.effective_groups)

    @property
    def _stretch(self) -> float:
        return float(np.sqrt(1 + 1 / self._degrees))


IntervalMethod: TypeAlias = OverSplits | OverResamples


def difference(method: IntervalMethod, differences: Floats) -> Difference:
    estimate = method.estimate(differences)
    if estimate.low is not None:
        return Difference(estimate, method.p_value(differences))
    tied = estimate.value is not None and abs(estimate.value) < _ROUNDING
    return Difference(estimate, 1.0 if tied else None)


def effective_groups(groups: Rows) -> float:
    """How many equal groups of duplicates would say as much as these rows' do (Kish 1965)."""
    sizes = np.bincount(groups).astype(np.float64)
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if sizes.size else 0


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


def _two_sided(t: float, freedom: float) -> float:
    return float(2 * special.stdtr(freedom, -abs(t)))
