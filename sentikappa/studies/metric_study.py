"""How often each variant exceeds plain κ on random confusion tables."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np
from pydantic import Field
from scipy import special

from sentikappa.core.agreement import KAPPAS, SYMBOLS, kappa
from sentikappa.core.arrays import Mask
from sentikappa.core.findings import Findings
from sentikappa.core.intervals import SIGNIFICANCE
from sentikappa.core.phrasing import listed
from sentikappa.core.results import Document, Estimate

_Variant: TypeAlias = Literal["weighted_kappa", "quadratic_kappa", "penalized_kappa"]

_VARIANTS: tuple[_Variant, ...] = get_args(_Variant)
_CELLS_AT_ONCE = 200_000
_ROUNDING = 1e-12


class Shares(Document):
    classes: int
    alpha: float | None = Field(description="Only tables whose κ is above this. Null is all.")
    tables: int = Field(description="How many such tables were drawn.")
    exceeds_kappa: dict[_Variant, Estimate] = Field(
        description="The share of them on which the variant is above κ, with its exact interval."
    )


class MetricStudy(Findings):
    shares: list[Shares]


def metric_study(
    classes: Sequence[int], alphas: Sequence[float], tables: int, largest_cell: int, seed: int
) -> MetricStudy:
    shares = []
    for size in classes:
        plain, *others = _draw(size, tables, largest_cell, seed)
        for alpha in (None, *alphas):
            kept = ~np.isnan(plain) if alpha is None else plain > alpha + _ROUNDING
            exceeding = {
                name: _share((values > plain + _ROUNDING)[kept])
                for name, values in zip(_VARIANTS, others, strict=True)
            }
            shares.append(
                Shares(classes=size, alpha=alpha, tables=kept.sum(), exceeds_kappa=exceeding)
            )
    overall = [found for found in shares if found.alpha is None and found.tables]
    findings = [_finding(name, overall) for name in _VARIANTS if overall]
    return MetricStudy(shares=shares, findings=findings or ["No evidence: no table had a κ."])


def _draw(size: int, tables: int, largest_cell: int, seed: int) -> np.ndarray:
    """κ and then each variant, by table."""
    random, step = np.random.default_rng([seed, size]), _CELLS_AT_ONCE // size**2
    metrics = [kappa, *(KAPPAS[name] for name in _VARIANTS)]
    blocks = []
    for done in range(0, tables, step):
        cells = random.integers(largest_cell + 1, size=(min(step, tables - done), size, size))
        blocks.append([metric(cells.astype(np.float64)) for metric in metrics])
    return np.concatenate(blocks, axis=1)


def _share(hits: Mask) -> Estimate:
    """With Clopper and Pearson's interval, which stays right for shares near 0."""
    count, misses = int(hits.sum()), int((~hits).sum())
    if not hits.size:
        return Estimate(reason="No table drawn had so high a κ.")
    low = special.betaincinv(count, misses + 1, SIGNIFICANCE / 2) if count else 0
    high = special.betaincinv(count + 1, misses, 1 - SIGNIFICANCE / 2) if misses else 1
    return Estimate(value=count / hits.size, low=low, high=high)


def _finding(name: _Variant, overall: list[Shares]) -> str:
    shares = (f"{x.exceeds_kappa[name].value:.1%} of {x.classes}×{x.classes}" for x in overall)
    return f"{SYMBOLS[name]} exceeds κ on {listed(shares)} tables."
