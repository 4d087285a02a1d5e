"""Whether each system is no worse than a baseline, give or take a margin: a non-inferiority test.

A system passes if the 95% interval of its lead lies above −margin. So one that is worse by the
whole margin passes about 2.5% of the time.
"""

import math
from collections.abc import Mapping
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from sentikappa.core.agreement import METRICS
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.intervals import NO_SPREAD, SIGNIFICANCE, effective_groups
from sentikappa.core.results import AgainstBaseline, Estimate, Statement
from sentikappa.evaluation.run import Run

View: TypeAlias = Literal["answered", "all_rows", "without_labels", "all_rows_without_labels"]
"""The ways of measuring a lead, in each of which a system must pass."""

_Z = float(special.ndtri(1 - SIGNIFICANCE / 2))
_POWER = 0.8
_MOST_LABELS = 1_000_000


def against_baseline(
    run: Run, without_labels: Run | None, name: str
) -> tuple[AgainstBaseline, Statement]:
    """`without_labels` is the run with any label that the texts state taken out."""
    baseline, margin = run.protocol.baseline, run.protocol.margin
    assert baseline is not None and margin is not None
    leads: dict[View, Estimate] = {}
    leads["answered"], leads["all_rows"] = run.ranking.gaps(name, baseline)
    if without_labels:
        gaps = without_labels.ranking.gaps(name, baseline)
        leads["without_labels"], leads["all_rows_without_labels"] = gaps
    error_cost = _cost_of_one_error(run, name, baseline)
    row_count = int(run.splits.scored.sum())
    found = judge(leads, margin, row_count, error_cost)
    leads = {view: _allowing_for_rare_errors(lead, error_cost) for view, lead in leads.items()}
    facts = {"system": name, "baseline": baseline, "margin": margin, "metric": run.protocol.metric}
    return found, _statement(found, leads, margin, row_count, facts)


def judge(
    measured: Mapping[View, Estimate], margin: float, row_count: int, error_cost: float = 0
) -> AgainstBaseline:
    """From a system's leads over the baseline on `row_count` rows, and what one error costs."""
    leads = {view: _allowing_for_rare_errors(lead, error_cost) for view, lead in measured.items()}
    lead = leads["answered"]
    found = AgainstBaseline(lead_over_baseline=Estimate(**dict(lead)))
    lows = [x.low for x in leads.values() if x.low is not None]
    if len(lows) == len(leads):
        found.smallest_margin = max(math.nextafter(-min(lows), math.inf), 0)
    if lead.high is not None and lead.high < -margin:
        found.no_worse = False
    elif found.smallest_margin is not None and margin >= found.smallest_margin:
        found.no_worse = True
    elif found.smallest_margin is not None:
        found.labels_to_decide = _labels_to_decide(measured, margin, row_count, error_cost)
    return found


def _cost_of_one_error(run: Run, *names: str) -> float:
    """What the metric loses if one text that these systems answered gets a random wrong label."""
    outcomes = [run.as_scored(run.outcomes[name]) for name in names]
    rows = np.all([np.atleast_2d(x.predicted != UNANSWERED).any(0) for x in outcomes], axis=0)
    counts = np.bincount(run.corpus.labels[rows], minlength=len(run.corpus.scale))
    if np.count_nonzero(counts) < 2:
        return 0
    shares = counts / counts.sum()
    right, wrong = np.diag(shares), np.outer(shares, shares) * (1 - np.eye(len(shares)))
    wrong /= (1 - shares[:, None]) * effective_groups(run.corpus.groups[rows])
    tables = counts.sum() * np.stack([right, right + wrong - np.diag(wrong.sum(1))])
    before, after = METRICS[run.protocol.metric](tables)
    return float(before - after)


def _allowing_for_rare_errors(lead: Estimate, error_cost: float) -> Estimate:
    """Lowers the bound to the score bound of a Poisson count of errors, where that is lower.

    If two systems seldom differ, the rows hold too few of the differences to show their spread.
    But a loss of x takes at least x / `error_cost` errors, whose count varies by its own root.
    """
    reach = _Z**2 * error_cost
    if lead.value is None or not reach > 0 or lead.value > reach / 4:
        return lead
    low = lead.value - reach / 2 - math.sqrt(reach**2 / 4 - reach * lead.value)
    if lead.low is not None:
        return Estimate(value=lead.value, low=min(lead.low, low), high=lead.high)
    return (
        Estimate(value=0, low=low, high=-low)
        if lead.reason == NO_SPREAD and not lead.value
        else lead
    )


def _labels_to_decide(
    leads: Mapping[View, Estimate], margin: float, row_count: int, error_cost: float
) -> int | None:
    """How many rows would decide it four times in five, if the true leads are as measured."""
    if _is_below(leads["answered"], margin):
        deciding = [leads["answered"]]
    elif any(_is_below(lead, margin) for lead in leads.values()):
        return None  # It is heading for neither a pass nor a fail.
    else:
        deciding = list(leads.values())
    shortfall = max(_shortfall(lead, margin, error_cost) for lead in deciding)
    growth = (1 + special.ndtri(_POWER) / _Z) * shortfall
    needed = row_count * growth**2  # An interval narrows with the root of the rows.
    return round(float(f"{needed:.2g}")) if needed <= _MOST_LABELS else None


def _is_below(lead: Estimate, margin: float) -> bool:
    return lead.value is not None and lead.value < -margin


def _shortfall(lead: Estimate, margin: float, error_cost: float) -> float:
    """How many times too wide the interval is to lie on one side of −margin."""
    assert lead.value is not None
    room = lead.value + margin
    bound = lead.low if room > 0 else lead.high
    reach = 0 if bound is None else abs(bound - lead.value)
    if room > 0:
        reach = max(reach, _Z * math.sqrt(error_cost * margin))
    return reach / abs(room) if room else math.inf


def _statement(
    found: AgainstBaseline,
    leads: Mapping[View, Estimate],
    margin: float,
    row_count: int,
    facts: Mapping[str, object],
) -> Statement:
    lead = found.lead_over_baseline
    if found.no_worse is not None:
        return Statement.of("no_worse" if found.no_worse else "worse", gap=lead, **facts)
    if found.smallest_margin is None:
        reason = next(x.reason for x in leads.values() if x.low is None)
        return Statement.of("no_worse_untested", reason=reason, **facts)
    view = min(leads, key=lambda view: leads[view].low or 0)
    facts = {**facts, "view": view, "gap": leads[view], "smallest_margin": found.smallest_margin}
    if needed := found.labels_to_decide:
        is_behind = _is_below(leads["answered"], margin)
        code = "worse_needs_labels" if is_behind else "no_worse_needs_labels"
        return Statement.of(code, needed=needed, rows=row_count, **facts)
    below = [view for view in leads if _is_below(leads[view], margin)]
    if below and "answered" not in below:
        facts = {**facts, "view": below[0], "gap": leads[below[0]]}
        return Statement.of("no_worse_only_one_way", **facts)
    return Statement.of("no_worse_too_close", **facts)
