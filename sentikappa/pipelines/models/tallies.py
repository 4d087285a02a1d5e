"""A model's answers summed up, for a whole table and for each of its targets."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import UNANSWERED, Floats, Labels
from sentikappa.core.results import Document, Estimate
from sentikappa.core.targets import group_targets, name_key

MOST_TARGETS = 100


class Sums(Document):
    """What some rows add to a summary."""

    row_count: int
    counts: list[int]
    """By label, as are the sums."""
    probability_sums: list[float]


class TargetSummary(Document):
    target: str
    row_count: int
    shares: dict[str, Estimate] | None = Field(description="As for the whole table.")
    label_counts: dict[str, int]


def sums_of(labels: Labels, probabilities: Floats) -> Sums:
    counts = np.bincount(labels[labels != UNANSWERED], minlength=probabilities.shape[1])
    return Sums(
        row_count=len(labels),
        counts=counts.tolist(),
        probability_sums=np.nansum(probabilities, 0).tolist(),
    )


def sums_by_target(
    targets: Sequence[str], labels: Labels, probabilities: Floats
) -> dict[str, Sums] | None:
    """Rows with a blank target are left out. None if there are too many targets to list."""
    names, places = group_targets(targets)
    named = {name: place for place, name in enumerate(names) if name}
    if len(named) > MOST_TARGETS:
        return None
    return {
        name: sums_of(labels[places == place], probabilities[places == place])
        for name, place in named.items()
    }


def total(parts: Sequence[Sums]) -> Sums:
    return Sums(
        row_count=sum(part.row_count for part in parts),
        counts=np.sum([part.counts for part in parts], 0).tolist(),
        probability_sums=np.sum([part.probability_sums for part in parts], 0).tolist(),
    )


def shares_of(sums: Sums, labels: Sequence[str]) -> dict[str, Estimate] | None:
    """Each label's mean probability. None if no row has any."""
    if not (whole := sum(sums.probability_sums)):
        return None
    reason = "No interval: it rests on the model alone."
    by_label = zip(labels, sums.probability_sums, strict=True)
    return {label: Estimate(value=part / whole, reason=reason) for label, part in by_label}


def target_summaries(
    parts: Sequence[dict[str, Sums] | None], labels: Sequence[str], is_calibrated: bool
) -> list[TargetSummary] | None:
    """From each part's `sums_by_target`, the most mentioned first. None for one, or too many."""
    found: dict[str, tuple[str, list[Sums]]] = {}
    for part in parts:
        if part is None:
            return None
        for name, sums in part.items():
            found.setdefault(name_key(name), (name, []))[1].append(sums)
    if not 2 <= len(found) <= MOST_TARGETS:
        return None
    totals = {name: total(sums) for name, sums in found.values()}
    summaries = [
        TargetSummary(
            target=name,
            row_count=sums.row_count,
            shares=shares_of(sums, labels) if is_calibrated else None,
            label_counts=dict(zip(labels, sums.counts, strict=True)),
        )
        for name, sums in totals.items()
    ]
    return sorted(summaries, key=lambda summary: (-summary.row_count, summary.target))
