"""How many labels a trained system needs to pass a pretrained one."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from sentikappa.core.findings import Effect
from sentikappa.core.phrasing import figure
from sentikappa.core.results import Document, Estimate
from sentikappa.evaluation.titles import title_of


class BreakEven(Document):
    trained: str
    pretrained: str
    status: Literal["passes", "undecided", "behind"] = Field(description="At the largest size.")
    labels: Estimate = Field(
        description="Training rows at which the trained system draws level for good. Never "
        "extrapolated: what lies outside the sizes tried is null, and `reason` says on which side. "
        "Unless `status` is `passes`, the crossing may be chance."
    )
    lead: Effect = Field(description="Trained − pretrained at the largest size.")

    @property
    def passes(self) -> bool:
        """Otherwise any crossing of the curves may be chance, and no view shows `labels`."""
        return self.status == "passes"


def break_even(
    trained: str, pretrained: str, sizes: Sequence[int], leads: Sequence[Effect]
) -> BreakEven:
    """`leads` are trained − pretrained at each size.

    The range holds the sizes whose interval of the lead holds 0: it begins where the trained
    system stops being clearly behind, and ends where it stays clearly ahead.
    """
    last = leads[-1]
    known = [
        (size, lead) for size, lead in zip(sizes, leads, strict=True) if lead.value is not None
    ]
    labels = Estimate(reason=last.reason) if last.value is None else _labels(known)
    return BreakEven(
        trained=trained,
        pretrained=pretrained,
        status="passes" if last.sign > 0 else "behind" if last.sign else "undecided",
        labels=labels,
        lead=last,
    )


def sentence(found: BreakEven, largest: int) -> str:
    trained, pretrained, labels = title_of(found.trained), title_of(found.pretrained), found.labels
    if found.status == "behind":
        return (
            f"{trained} is still behind {pretrained} at {largest:,} labels, the most that were "
            "tried; the curve is not extrapolated."
        )
    if found.status == "undecided":
        return (
            f"At {largest:,} labels, the most that were tried, {trained} cannot be told from "
            f"{pretrained}: the gap is {figure(found.lead)}."
        )
    opening = f"{trained} passes {pretrained}"
    if labels.high is None:
        return f"{opening} by {largest:,} labels."
    if labels.value is None:
        return f"{opening} by {labels.high:,.0f} labels, and may need fewer than any size tried."
    if labels.low is None:
        return f"{opening} at about {labels.value:,.0f} labels, and by {labels.high:,.0f} at most."
    return (
        f"{opening} at about {labels.value:,.0f} labels, between {labels.low:,.0f} and "
        f"{labels.high:,.0f}."
    )


def _labels(known: list[tuple[int, Effect]]) -> Estimate:
    sizes, leads = [size for size, _ in known], [lead for _, lead in known]
    values = [lead.value or 0.0 for lead in leads]
    value, low, high = _crossing(sizes, values), None, None
    notes = []
    if value is None:
        side = f"below {sizes[0]:,}" if values[-1] > 0 else f"beyond {sizes[-1]:,}, if anywhere"
        notes.append(f"The curves meet {side}, outside the sizes tried.")
    if leads[-1].low is None:
        notes.append(leads[-1].reason or "")
    else:
        # A lead without an interval shows neither that it is ahead nor that it is behind.
        lows = [min(x.value or 0, 0) if x.low is None else x.low for x in leads]
        highs = [max(x.value or 0, 1e-9) if x.high is None else x.high for x in leads]
        high = sizes[0] if min(lows) > 0 else _crossing(sizes, lows)
        low = sizes[-1] if highs[-1] <= 0 else _crossing(sizes, highs)
        if low is None:
            notes.append(f"The range may begin below {sizes[0]:,}.")
        if high is None:
            notes.append(f"The range does not end within {sizes[-1]:,}.")
    return Estimate(
        value=_two_digits(value, sizes),
        low=_two_digits(low, sizes),
        high=_two_digits(high, sizes),
        reason=" ".join(notes) or None,
    )


def _crossing(sizes: Sequence[int], values: Sequence[float]) -> float | None:
    """Where the values rise above 0 for the last time, reading between sizes on a log scale."""
    below = [place for place, value in enumerate(values) if value <= 0]
    if not below or below[-1] == len(values) - 1:
        return None
    step = slice(below[-1], below[-1] + 2)
    return float(np.exp(np.interp(0, values[step], np.log(sizes[step]))))


def _two_digits(size: float | None, sizes: Sequence[int]) -> float | None:
    return None if size is None else min(max(round(float(f"{size:.2g}")), sizes[0]), sizes[-1])
