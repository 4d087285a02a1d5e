"""From the estimator's arrays to the parts of the document."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.intervals import holm
from sentikappa.core.results import Estimate
from sentikappa.core.sample_sizes import labels_needed
from sentikappa.core.scale import Scale
from sentikappa.core.share_differences import compare_shares
from sentikappa.core.shares import (
    Evidence,
    Grouping,
    GroupShares,
    Population,
    estimate_net,
    estimate_shares,
)
from sentikappa.pipelines.shares.document import GroupedShares, LabelsNeeded, ShareDifference
from sentikappa.pipelines.shares.groupings import NamedGrouping

NOT_MEASURED = "Not measured yet: too few of these rows were labelled at random."


@dataclass(frozen=True, eq=False)
class Measured:
    """One grouping's shares."""

    named: NamedGrouping
    found: GroupShares
    evidence: Evidence
    scale: Scale
    population: Population

    @classmethod
    def of(
        cls, named: NamedGrouping | None, evidence: Evidence, scale: Scale, population: Population
    ) -> "Measured":
        """Without a grouping, all rows are one group."""
        whole = Grouping(np.zeros(len(evidence.labels), np.intp), 1)
        named = named or NamedGrouping((), False, [()], whole)
        return cls(named, estimate_shares(evidence, named.grouping), evidence, scale, population)

    def groups(self, period_sizes: Mapping[str, float] | None = None) -> Iterator[GroupedShares]:
        """`period_sizes` must be given where the evidence holds only some of a period's rows."""
        found, worth, nets = self.found, self.found.worth(self.population), self._nets()
        numbers = np.dstack([found.values, *found.interval(self.population)]).tolist()
        if self.named.timed:
            period_sizes = period_sizes or self.named.period_sizes()
        for place, measured in enumerate(found.measured.tolist()):
            reason = _reason(
                measured, int(found.unreached_counts[place, 0]), int(found.skipped_counts[place, 0])
            )
            shares = [
                self._estimate(value, low, high, reason) for value, low, high in numbers[place]
            ]
            key, row_count = self.named.keys[place], found.row_counts[place, 0]
            all_rows = period_sizes[key[-1]] if period_sizes else len(self.evidence.labels)
            yield GroupedShares(
                group=self._group(place),
                row_count=row_count,
                share_of_rows=row_count / all_rows,
                measured=measured,
                sampled_count=found.sampled_counts[place, 0],
                worth=round(worth[place, 0]),
                shares=dict(zip(self.scale.labels, shares, strict=True)),
                net=self._estimate(*nets[place], reason) if nets else None,
            )

    def differences(self, adjust: bool = True) -> list[ShareDifference]:
        """Without `adjust`, the caller has more tests to adjust the p-values with."""
        first, second = self.named.pairs()
        values, (lows, highs), p_values = compare_shares(self.found, first, second)
        measured = self.found.measured[first] & self.found.measured[second]
        differences = []
        for place, label in enumerate(self.scale.labels):
            for pair, p_value in enumerate(p_values[:, place].tolist()):
                cell, reason = (pair, place), None if measured[pair] else NOT_MEASURED
                difference = ShareDifference(
                    a=self._group(first[pair]),
                    b=self._group(second[pair]),
                    label=label,
                    difference=self._estimate(values[cell], lows[cell], highs[cell], reason),
                    p_value=None if math.isnan(p_value) else p_value,
                )
                differences.append(difference)
        return adjusted(differences) if adjust else differences

    def labels_needed(self, margin: float) -> LabelsNeeded:
        """A batch by group fills the groups evenly, so all rise to the level that one needs."""
        grouping, inclusion = self.named.grouping, self.evidence.inclusion
        needed = labels_needed(self.found, inclusion, grouping, margin, self.population)
        size = None
        if not np.isnan(needed).any():
            drawn = grouping.sums(self.evidence.sampled & (inclusion < 1))
            level = (drawn + needed).max(initial=0, where=needed > 0)
            left = grouping.sums(~self.evidence.sampled & (self.evidence.labels < 0))
            size = int((level - drawn).clip(0, left).sum()) or (None if level else 0)
        return LabelsNeeded(margin=margin, by=next(iter(self.named.columns), None), size=size)

    def _group(self, place: int) -> dict[str, str]:
        return dict(zip(self.named.columns, self.named.keys[place], strict=True))

    def _nets(self) -> list[tuple[float, float, float]] | None:
        if not self.scale.ordered:
            return None
        grouping = self.named.grouping
        values, (lows, highs) = estimate_net(self.evidence, grouping, self.found, self.population)
        return list(zip(values.tolist(), lows.tolist(), highs.tolist(), strict=True))

    def _estimate(self, value: float, low: float, high: float, reason: str | None) -> Estimate:
        """Without any label or model, there is not even a guess."""
        return Estimate(
            value=value if self._has_guesses else None, low=low, high=high, reason=reason
        )

    @cached_property
    def _has_guesses(self) -> bool:
        evidence = self.evidence
        return bool((evidence.labels != UNANSWERED).any() or np.ptp(evidence.probabilities) > 0)


def adjusted(differences: list[ShareDifference]) -> list[ShareDifference]:
    """The same, with Holm's adjustment made within each label."""
    for label in {x.label for x in differences}:
        family = [x for x in differences if x.label == label]
        for difference, p_value in zip(family, holm([x.p_value for x in family]), strict=True):
            difference.p_value = p_value
    return differences


def _reason(measured: bool, unreached: int, skipped: int) -> str | None:
    if not measured:
        return f"{NOT_MEASURED} A batch would settle it."
    sentences = []
    if unreached:
        sentences.append(
            "Some rows could have any label, as too few like them were labelled at random. "
            "A batch would settle it."
        )
    if skipped:
        sentences.append("Skipped rows could have any label, and widen the interval.")
    return " ".join(sentences) or None
