"""Every metric of one system as an estimate, from a stack of its tables."""

from functools import partial

import numpy as np

from sentikappa.core import agreement
from sentikappa.core.agreement import KAPPAS, NEED_ORDER, Metric
from sentikappa.core.arrays import Floats
from sentikappa.core.intervals import IntervalMethod
from sentikappa.core.results import Estimate, KappaEstimate, LabelScores, Metrics, PenalizedEstimate
from sentikappa.core.scale import Scale

_NO_ORDER = "Undefined: the labels have no order, so no miss is further than another."


def estimate_metric(metric: Metric, tables: Floats, method: IntervalMethod) -> Estimate:
    """The estimate, with its bounds held to the values that the metric can take."""
    estimate = method.floored(metric, tables).estimate(metric(tables))
    if estimate.low is not None and estimate.high is not None:
        estimate.low = max(estimate.low, -1.0 if metric in KAPPAS.values() else 0.0)
        estimate.high = min(estimate.high, 1.0)
    return estimate


def summarise(
    tables: Floats,
    method: IntervalMethod,
    *,
    table: Floats,
    support: Floats,
    scale: Scale,
    beta: float = 1,
) -> Metrics:
    """`table` is the one confusion matrix to show; the per-label figures come from it."""
    f_beta = partial(agreement.f_score, beta=beta)

    def plain(metric: Metric) -> Estimate:
        if not scale.ordered and metric in map(KAPPAS.get, NEED_ORDER):
            return Estimate(reason=_NO_ORDER)
        return estimate_metric(metric, tables, method)

    def banded(metric: Metric) -> KappaEstimate:
        estimate = plain(metric)
        band = None if estimate.value is None else agreement.band(estimate.value)
        return KappaEstimate(**dict(estimate), band=band)

    def by_label(metric: Metric) -> list[float | None]:
        return [None if np.isnan(value) else value for value in metric(table).tolist()]

    per_label: list[Metric] = [agreement.precision, agreement.recall, agreement.f_score, f_beta]
    columns = map(by_label, per_label)
    counts = [int(count) if count.is_integer() else count for count in support.tolist()]
    return Metrics(
        kappa=banded(agreement.kappa),
        weighted_kappa=banded(agreement.weighted_kappa),
        quadratic_kappa=banded(agreement.quadratic_kappa),
        penalized_kappa=PenalizedEstimate(
            **dict(plain(agreement.penalized_kappa)),
            chance=method.value(agreement.penalized_chance(tables)) if scale.ordered else None,
        ),
        accuracy=plain(agreement.accuracy),
        macro_f1=plain(partial(agreement.macro, agreement.f_score)),
        macro_precision=plain(partial(agreement.macro, agreement.precision)),
        macro_recall=plain(partial(agreement.macro, agreement.recall)),
        macro_fbeta=plain(partial(agreement.macro, f_beta)),
        beta=beta,
        per_class=[
            LabelScores(label=label, precision=p, recall=r, f1=f1, fbeta=f, support=count)
            for label, count, p, r, f1, f in zip(scale.labels, counts, *columns, strict=True)
        ],
        confusion_matrix=table.tolist(),
    )
