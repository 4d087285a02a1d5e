"""Charts with one estimate a row: a mark on a bar that spans its interval."""

from collections.abc import Iterator, Sequence
from functools import singledispatch
from typing import Literal, NamedTuple

from sentikappa.core.findings import (
    Ablation,
    ContextTerms,
    Effect,
    Findings,
    LeaderComparison,
    Robustness,
    Slices,
    Standing,
    TextProfile,
)
from sentikappa.core.results import Estimate, Results
from sentikappa.core.systems import Kind
from sentikappa.report.axes import Axis, linear_axis
from sentikappa.report.result_tables import in_rank_order
from sentikappa.report.tables import beyond_chance, percent
from sentikappa.report.wording import (
    CHECKS,
    COUNTED_ELEMENTS,
    ELEMENTS,
    SLICINGS,
    USUAL_SPLITS,
    counted,
)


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


class DotChart(NamedTuple):
    dots: Sequence[Dot]
    axis: Axis


def ranking(results: Results) -> DotChart:
    dots = [
        Dot(
            x.name,
            x.estimate(results.protocol.metric),
            x.kind,
            aside=f"answered {percent(x.coverage)}" if x.coverage < 1 else "",
        )
        for x in in_rank_order(results)
    ]
    return DotChart(dots, linear_axis([1, *_extents(dots)]))


def study_chart(study: Findings) -> DotChart | None:
    dots = [dot for dot in _dots(study) if dot.estimate.value is not None]
    if not any(dot.estimate.value for dot in dots):
        return None
    extents = _extents(dots)
    if isinstance(dots[0].estimate, Effect):  # A difference shows both sides of 0.
        room = max(map(abs, extents)) / 3
        extents += [-room, room]
    return DotChart(dots, linear_axis(extents))


def _extents(dots: Sequence[Dot]) -> list[float]:
    return [x for _, at, *_ in dots for x in (at.value, at.low, at.high) if x is not None]


@singledispatch
def _dots(study: Findings) -> Iterator[Dot]:
    yield from ()


@_dots.register
def _ablation(study: Ablation) -> Iterator[Dot]:
    for removal in study.removals:
        if removal.rows_changed:
            changed = counted(removal.rows_changed, "row")
            group = f"Without {ELEMENTS[removal.removed]} ({changed} changed)"
            yield from (Dot(x.system, x.change, x.kind, group) for x in removal.systems)


@_dots.register
def _text_profile(study: TextProfile) -> Iterator[Dot]:
    for x in study.elements:
        share = f"in {percent(x.share_of_texts)} of texts"
        yield Dot(COUNTED_ELEMENTS[x.element], x.per_text, aside=share)


@_dots.register
def _slices(study: Slices) -> Iterator[Dot]:
    for x in study.slices:
        group, rows = f"By {SLICINGS[x.by]}", counted(x.rows, "row")
        if study.trained and study.pretrained:
            yield Dot(x.slice, x.lead, "other", group, rows)
        else:
            yield from (y._replace(label=x.slice, aside=rows) for y in _leaders(study, x, group))


@_dots.register
def _robustness(study: Robustness) -> Iterator[Dot]:
    if study.usual:
        yield from _leaders(study, study.usual, USUAL_SPLITS)
    for check in study.checks:
        yield from _leaders(study, check, CHECKS[check.check])


@_dots.register
def _context(study: ContextTerms) -> Iterator[Dot]:
    for x in study.terms:
        surprise = Effect(value=x.surprise, p_value=x.p_value)
        yield Dot(x.term, surprise, aside=counted(x.texts, "text"))


def _leaders(study: LeaderComparison, standing: Standing, group: str) -> Iterator[Dot]:
    if study.trained:
        yield Dot(study.trained, standing.trained, "trained", group)
    if study.pretrained:
        yield Dot(study.pretrained, standing.pretrained, "pretrained", group)
