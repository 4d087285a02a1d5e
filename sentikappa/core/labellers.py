"""How well several labellers agree with each other."""

import numpy as np
from scipy import sparse

from sentikappa.core import agreement
from sentikappa.core.agreement import Metric
from sentikappa.core.arrays import Floats, Labels
from sentikappa.core.bootstrap import replicate_tables
from sentikappa.core.intervals import OverResamples
from sentikappa.core.metrics import estimate_metric
from sentikappa.core.results import Estimate, LabellerAgreement, LabellerPair, LabelMatch
from sentikappa.core.scale import Scale
from sentikappa.core.shares import wilson_interval
from sentikappa.core.snapshot import LabelRecords

MOST_PAIRS = 100
"""A crowd has too many to list. Those that share the most rows are kept."""
FEWEST_FOR_KAPPA = 5
"""On fewer rows, the agreement that chance would give is itself mostly chance."""

NOTHING_SHARED = Estimate(reason="Undefined: no row has labels from two labellers.")
_UNORDERED = Estimate(reason="Undefined: the labels have no order.")
_TOO_FEW = Estimate(reason=f"Undefined: κ takes {FEWEST_FOR_KAPPA} rows with both labels, or more.")
_ONE_LABEL = Estimate(reason="Undefined: the shared rows have one label throughout.")


def labeller_agreement(records: LabelRecords, scale: Scale) -> LabellerAgreement | None:
    """Krippendorff's α on all rows with two labels or more, and κ for each pair on its shared rows.

    The labeller `final` is left out. The intervals of α and κ are bootstraps over rows.

    Returns:
        None if no row has two labels.
    """
    given = records.take(~records.final)
    shared = given.take(np.bincount(given.rows)[given.rows] > 1)
    if not len(shared.rows):
        return None
    rows, places = np.unique(shared.rows, return_inverse=True)
    votes = np.bincount(places * len(scale) + shared.labels, minlength=len(rows) * len(scale))
    kinds, counts = np.unique(votes.reshape(len(rows), -1), axis=0, return_counts=True)
    by_kind = sparse.csr_array(coincidences(kinds.astype(np.float64)).reshape(len(kinds), -1))
    tables = replicate_tables(by_kind, counts, 0).reshape(-1, len(scale), len(scale))
    method = OverResamples(effective_groups=len(rows))
    return LabellerAgreement(
        labellers=shared.active_labellers,
        row_count=len(rows),
        disagreed_count=counts[np.count_nonzero(kinds, axis=1) > 1].sum(),
        disputed_count=len(records.disputed()),
        alpha=_estimate_alpha(ordinal_alpha, tables, method) if scale.ordered else _UNORDERED,
        nominal_alpha=_estimate_alpha(nominal_alpha, tables, method),
        pairs=_pairs(shared, scale),
    )


def match_labels(
    first: Labels, second: Labels, scale: Scale, chances: Floats | None = None
) -> LabelMatch:
    """κ and wκ with bootstrap intervals over the rows; the share of equal labels with Wilson's.

    With each row's `chances` of being drawn, they are for all the rows that it was drawn from.
    """
    weights = np.ones(len(first)) if chances is None else 1 / chances
    worth = float(weights.sum() ** 2 / (weights @ weights))  # In equal rows (Kish 1965).
    kappa = weighted = _TOO_FEW
    if len(first) >= FEWEST_FOR_KAPPA:
        tables = _resampled_tables(first, second, weights, len(scale))
        method = OverResamples(effective_groups=worth)
        kappa = estimate_metric(agreement.kappa, tables, method)
        weighted = estimate_metric(agreement.weighted_kappa, tables, method)
    # A bootstrap would give no interval where all labels match, or none does.
    equal = float(np.average(first == second, weights=weights))
    low, high = wilson_interval(np.array(equal), np.array(worth))
    return LabelMatch(
        row_count=len(first),
        kappa=kappa,
        weighted_kappa=weighted if scale.ordered else _UNORDERED,
        accuracy=Estimate(value=equal, low=float(low), high=float(high)),
    )


def _resampled_tables(first: Labels, second: Labels, weights: Floats, size: int) -> Floats:
    """The weighted confusion table, followed by its replicates."""
    levels, level_of = np.unique(weights, return_inverse=True)
    cells = first.astype(np.intp) * size + second
    kinds, counts = np.unique(level_of * size**2 + cells, return_counts=True)
    places = np.arange(len(kinds)), kinds % size**2
    by_kind = sparse.csr_array((levels[kinds // size**2], places), shape=(len(kinds), size**2))
    return replicate_tables(by_kind, counts, 0).reshape(-1, size, size)


def coincidences(votes: Floats) -> Floats:
    """From each row's count of each label, its table of ordered pairs of labels.

    A row with m labels gives each of its pairs the weight 1 / (m − 1).
    """
    pairs = votes[:, :, None] * (votes[:, None, :] - np.eye(votes.shape[1]))
    return np.asarray(pairs / (votes.sum(1) - 1)[:, None, None])


def nominal_alpha(tables: Floats) -> Floats:
    """Krippendorff's α of a stack of coincidence tables, with every disagreement weighing 1."""
    return _alpha(tables, 1 - np.eye(tables.shape[-1]))


def ordinal_alpha(tables: Floats) -> Floats:
    """The same, with two labels as far apart as the square of the difference of their mid-ranks."""
    totals = _totals(tables)
    ranks = totals.cumsum(-1) - totals / 2
    return _alpha(tables, (ranks[..., :, None] - ranks[..., None, :]) ** 2)


def _alpha(tables: Floats, distances: Floats) -> Floats:
    totals = _totals(tables)
    observed = (tables * distances).sum((-2, -1)) * (totals.sum(-1) - 1)
    by_chance = (totals[..., :, None] * totals[..., None, :] * distances).sum((-2, -1))
    return np.asarray(1 - observed / np.where(by_chance > 0, by_chance, np.nan))


def _totals(tables: Floats) -> Floats:
    # The floor under an interval tries tables that are not symmetric.
    return np.asarray((tables.sum(-1) + tables.sum(-2)) / 2)


def _estimate_alpha(alpha: Metric, tables: Floats, method: OverResamples) -> Estimate:
    estimate = method.floored(alpha, tables).estimate(alpha(tables))
    if estimate.low is not None and estimate.high is not None:
        estimate.low, estimate.high = max(estimate.low, -1.0), min(estimate.high, 1.0)
    return _ONE_LABEL if estimate.value is None else estimate


def _pairs(shared: LabelRecords, scale: Scale) -> list[LabellerPair]:
    # One is added to each label, since a sparse array does not store zeros.
    labels = sparse.csr_array((shared.labels + 1, (shared.given_by, shared.rows)))
    present = labels.sign().astype(np.int32)
    overlaps = sparse.triu(present @ present.T, 1, format="coo")
    largest = np.argsort(-overlaps.data, kind="stable")[:MOST_PAIRS]
    pairs = []
    for a, b in sorted(zip(overlaps.row[largest], overlaps.col[largest], strict=True)):
        both = labels[[a, b]].toarray()
        first, second = both[:, both.all(0)] - 1
        match = match_labels(first, second, scale)
        pairs.append(LabellerPair(a=shared.labellers[a], b=shared.labellers[b], **dict(match)))
    return pairs
