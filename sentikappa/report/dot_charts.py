"""Charts with one estimate a row: a mark on a bar that spans its interval."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from sentikappa.core.agreement import SYMBOLS, MetricName
from sentikappa.core.findings import Effect
from sentikappa.core.phrasing import counted, percent
from sentikappa.core.results import Estimate, LabellerAgreement, Results, SystemResult
from sentikappa.core.systems import Kind
from sentikappa.evaluation.titles import title_of
from sentikappa.report.axes import Axis, linear_axis
from sentikappa.report.result_tables import in_rank_order
from sentikappa.report.tables import beyond_chance

_MOST_PAIRS = 3


class Dot(NamedTuple):
    label: str
    estimate: Estimate
    mark: Literal[Kind, "other"] = "other"
    group: str = ""
    aside: str = ""

    @property
    def starred(self) -> bool:
        return beyond_chance(self.estimate)

    @property
    def hollow(self) -> bool:
        """A difference that chance could explain."""
        return isinstance(self.estimate, Effect) and not self.starred


@dataclass(frozen=True)
class DotChart:
    macro: ClassVar = "dot_chart"
    dots: Sequence[Dot]
    axis: Axis
    title: str = ""
    caption: str = ""
    ends: tuple[str, str] = ("", "")
    """The words under the axis, at its left and right."""


def dot_chart(
    dots: Iterable[Dot], title: str, caption: str = "", ends: tuple[str, str] = ("", "")
) -> DotChart | None:
    """The dots that have a value, on an axis that holds them. None if none is away from 0."""
    known = [dot for dot in dots if dot.estimate.value is not None]
    if not any(dot.estimate.value for dot in known):
        return None
    extents = _extents(known)
    if isinstance(known[0].estimate, Effect):  # A difference shows both sides of 0.
        room = max(map(abs, extents)) / 3
        extents += [-room, room]
    return DotChart(known, linear_axis(extents), title, caption, ends)


def ranking(results: Results) -> DotChart:
    """The systems on the verdict's metric, best first, and the labellers below them."""
    metric = results.protocol.metric
    dots = [
        Dot(title_of(x.name), x.estimate(metric), x.kind, aside=", ".join(_asides(results, x)))
        for x in in_rank_order(results)
    ]
    if results.labellers and results.protocol.scale == "native":
        dots += _labellers(results.labellers, metric)
    title = f"Agreement with the labels ({SYMBOLS[metric]})"
    return DotChart(dots, linear_axis([1, *_extents(dots)]), title)


def _asides(results: Results, system: SystemResult) -> Iterator[str]:
    if system.coverage < 1:
        yield f"answered {percent(system.coverage)}"
        if results.protocol.unanswered == "exclude" and system.score_on_all_rows is not None:
            yield f"{system.score_on_all_rows:z.2f} on all rows"
    without = results.label_in_text and results.label_in_text.scores_without.get(system.name)
    if without and without.value is not None:
        yield f"{without.value:z.2f} without the label"


def _labellers(agreement: LabellerAgreement, metric: MetricName) -> list[Dot]:
    group = "Your labellers, with each other"
    with_kappa = (pair for pair in agreement.pairs if pair.kappa.value is not None)
    pairs = sorted(with_kappa, key=lambda pair: -pair.row_count)[:_MOST_PAIRS]
    if not pairs or not hasattr(pairs[0], metric):
        alpha = agreement.nominal_alpha if agreement.alpha.value is None else agreement.alpha
        return [Dot("Krippendorff's α", alpha, "other", group, counted(agreement.row_count, "row"))]
    return [
        Dot(f"{x.a} and {x.b}", getattr(x, metric), "other", group, counted(x.row_count, "row"))
        for x in pairs
    ]


def _extents(dots: Sequence[Dot]) -> list[float]:
    return [x for _, at, *_ in dots for x in (at.value, at.low, at.high) if x is not None]
