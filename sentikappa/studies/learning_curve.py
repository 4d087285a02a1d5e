"""Scores by the number of labels trained on, and where a trained system passes a pretrained one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product, takewhile
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from sentikappa.core.agreement import SYMBOLS, MetricName
from sentikappa.core.arrays import Mask
from sentikappa.core.findings import Effect, Findings, adjust
from sentikappa.core.phrasing import counted, figure
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document, Estimate
from sentikappa.core.splits import RepeatedHoldout, Splits
from sentikappa.evaluation.compared_systems import ComparedSystem, Outcome
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.evaluation.titles import title_of
from sentikappa.report.blocks import Block
from sentikappa.report.curve_charts import curve_charts
from sentikappa.report.tables import SYSTEM, Column, ReportTable
from sentikappa.studies.break_even import BreakEven, break_even, sentence
from sentikappa.studies.definition import Study
from sentikappa.studies.leaders import GAP, Leaders, first_splits

_THESIS_SHARES = np.linspace(0.1, 0.8, 15)
_DRAWS = 5
"""How often a smaller training set is drawn, where a fixed test set gives only one split."""
_LITTLE_GAIN = 0.03
_NOT_PASSED = Estimate(
    reason="Labels needed are given only where the trained system clearly passes."
)


class CurvePoint(Document):
    size: int = Field(description="Training rows.")
    share: float = Field(description="Of the corpus.")
    train: Estimate
    test: Estimate


class Curve(Document):
    system: str
    points: list[CurvePoint]
    gain: Effect = Field(
        description="Of the last point over the one with about half its rows. Each curve is a "
        "question of its own, so this p-value is not adjusted."
    )
    rising: bool | None = Field(
        description="Whether the interval of `gain` lies above 0. False does not mean level."
    )


class Level(Document):
    system: str
    score: Estimate


class LearningCurve(Findings):
    name: Literal["learning_curve"] = "learning_curve"
    metric: MetricName
    repeats: int = 0
    curves: list[Curve] = Field([])
    levels: list[Level] = Field([], description="The pretrained systems.")
    break_even: list[BreakEven] = Field([])


class _Traced(NamedTuple):
    curve: Curve
    leads: dict[str, list[Effect]]
    """Over each pretrained system, by size."""


def study(run: Run, progress: Progress) -> LearningCurve:
    leaders, metric = Leaders.of(run), run.protocol.metric
    competing = (name for name, kind in run.ranking.kinds.items() if kind == "pretrained")
    rivals = {name: run.as_scored(run.outcomes[name]) for name in competing}
    levels = [Level(system=x, score=run.scoreboard.score(rivals[x], metric)) for x in rivals]
    if leaders.trained is None:
        reason = "A learning curve needs a trained system, and none has a score here."
        return LearningCurve(metric=metric, levels=levels, findings=[reason], reason=reason)
    splits, sizes = _design(first_splits(run))
    learners = [system for system in run.compared_systems if system.kind == "trained"]
    traced = {
        learner.name: _trace(run, learner, rivals, splits, sizes, part)
        for learner, part in zip(learners, progress.parts(*[1] * len(learners)), strict=True)
    }
    curves = [curve for curve, _ in traced.values()]
    if _follows_thesis(run):
        adjust(by_size[-1] for _, leads in traced.values() for by_size in leads.values())
    else:  # The last point is the experiment itself, and the verdict has judged its gaps.
        for name, rival in product(traced, rivals):
            traced[name].leads[rival][-1] = run.ranking.gap(name, rival)
    leading = traced[leaders.trained.name].curve
    tried = [point.size for point in leading.points]
    crossings = [
        break_even(name, rival, tried, by_size)
        for name, (_, leads) in traced.items()
        for rival, by_size in leads.items()
    ]
    pair = tuple(leader.name for leader in leaders.present)
    findings = [sentence(x, tried[-1]) for x in crossings if (x.trained, x.pretrained) == pair]
    return LearningCurve(
        metric=metric,
        repeats=len(splits),
        curves=curves,
        levels=levels,
        break_even=crossings,
        findings=[*findings, _outlook(leading, SYMBOLS[metric])],
        evidence=bool(leading.rising) or any(x.lead.sign for x in crossings),
    )


def nested_training(splits: Splits, sizes: list[int]) -> Iterator[Mask]:
    """For each size, that many of each split's training rows, drawn as unlabelled texts would be.

    Each holds the one before, and the last holds all.
    """
    places = np.full(splits.train.shape, np.iinfo(np.int32).max, np.int32)
    for split, train in enumerate(splits.train):
        random = np.random.default_rng([splits.seed, split, 2])
        places[split, train] = random.permutation(np.count_nonzero(train))
    for size in sizes[:-1]:
        yield places < size
    yield splits.train[:1] if splits.fixed else splits.train


def _follows_thesis(run: Run) -> bool:
    return run.protocol.preset == "thesis" and not run.splits.fixed


def _design(run: Run) -> tuple[Splits, list[int]]:
    thesis, splits = _follows_thesis(run), run.splits
    if thesis:
        config = run.protocol.model_copy(update={"test_size": 1 - _THESIS_SHARES[-1]})
        splits = RepeatedHoldout(config).split(run.corpus, len(splits))
    elif splits.fixed:
        train, test = (np.repeat(side, _DRAWS, 0) for side in (splits.train, splits.test))
        splits = replace(splits, train=train, test=test)
    available = splits.train.sum(1)
    full = round(available.mean())
    if thesis:
        sizes = [round(share * len(run.corpus)) for share in _THESIS_SHARES[:-1]]
    else:
        ladder = (step * 10**power for power in count(1) for step in (1, 2, 5))
        sizes = [*takewhile(lambda size: size < full / 3, ladder), full // 2]
    return splits, [*sorted({size for size in sizes if 2 <= size < available.min()}), full]


def _trace(
    run: Run,
    learner: ComparedSystem,
    rivals: dict[str, Outcome],
    splits: Splits,
    sizes: list[int],
    progress: Progress,
) -> _Traced:
    metric = run.protocol.metric
    # Every size takes the whole split's correction. Its own test-to-train ratio would widen the
    # interval without end just where the training sets overlap least.
    tested = Scoreboard(run.corpus, splits, splits.scored if splits.fixed else splits.test)
    points, outcomes = [], []
    leads: dict[str, list[Effect]] = {name: [] for name in rivals}
    steps = zip(sizes, nested_training(splits, sizes), progress.parts(*sizes), strict=True)
    for size, train, part in steps:
        both_sides = replace(splits, train=train, test=train | splits.test[: len(train)])
        outcome = run.as_scored(run.system_runner.run(learner, both_sides, part), both_sides)
        points.append(
            CurvePoint(
                size=size,
                share=round(size / len(run.corpus), 4),
                train=Scoreboard(run.corpus, splits, train).score(outcome, metric),
                test=tested.score(outcome, metric),
            )
        )
        outcomes.append(outcome)
        for name, rival in rivals.items():
            leads[name].append(tested.effect(outcome, rival, metric))
    gain = Effect(reason="The corpus is too small for more than one training size.")
    if len(sizes) > 1:
        gain = tested.effect(outcomes[-1], outcomes[_halfway(sizes)], metric)
    rising = None if gain.low is None else gain.low > 0
    return _Traced(Curve(system=learner.name, points=points, gain=gain, rising=rising), leads)


def _halfway(sizes: list[int]) -> int:
    return int(np.abs(np.array(sizes[:-1]) - sizes[-1] / 2).argmin())


def _outlook(curve: Curve, symbol: str) -> str:
    """What the last doubling gained, and no more about the next than its interval allows."""
    gain, sizes = curve.gain, [point.size for point in curve.points]
    if gain.value is None:
        return f"What more labels would gain could not be measured. {gain.reason}"
    if gain.low is None or gain.high is None:
        outlook = gain.reason
    elif gain.low > 0:
        outlook = "The curve is still rising, so more labels should help."
    elif gain.high < _LITTLE_GAIN:
        outlook = "More labels are likely to add little."
    else:
        outlook = "That interval is too wide to say whether more labels would help."
    return (
        f"The last doubling, from {sizes[_halfway(sizes)]:,} to {sizes[-1]:,} labels, "
        f"{'raised' if gain.value > 0 else 'changed'} the {symbol} of {title_of(curve.system)} by "
        f"{figure(gain)}. {outlook}"
    )


def show(found: LearningCurve) -> Iterator[Block]:
    symbol = SYMBOLS[found.metric]
    # Scores on the training rows are left to the table: near 1, they would flatten the rest.
    yield curve_charts(
        {curve.system: [(x.size, x.test) for x in curve.points] for curve in found.curves},
        {x.system: x.score.value for x in found.levels if x.score.value is not None},
        {(x.trained, x.pretrained): x.labels for x in found.break_even if x.passes},
        f"In {symbol} on unseen rows, over {counted(found.repeats, 'draw')} of the training rows.",
    )
    yield ReportTable(
        "last_doubling",
        f"What the last doubling of the labels gained, in {symbol}",
        [SYSTEM, Column("Gain", "estimate")],
        [[curve.system, curve.gain] for curve in found.curves],
    )
    yield ReportTable(
        "break_even",
        "Labels needed to draw level with each pretrained system",
        [
            Column("Trained", "system"),
            Column("Pretrained", "system"),
            Column("Labels needed", "estimate", 0),
            Column(f"{GAP} at the largest size", "effect"),
            Column("Outcome"),
        ],
        [
            [x.trained, x.pretrained, x.labels if x.passes else _NOT_PASSED, x.lead, x.status]
            for x in found.break_even
        ],
    )
    yield ReportTable(
        "learning_curve",
        f"Scores by training size, in {symbol}",
        [
            SYSTEM,
            Column("Labels", "number", 0),
            Column("Share of corpus", "share"),
            Column("On training rows", "estimate"),
            Column("On test rows", "estimate"),
        ],
        [
            [curve.system, x.size, x.share, x.train, x.test]
            for curve in found.curves
            for x in curve.points
        ],
        folded=True,
    )


LEARNING_CURVE = Study(
    name="learning_curve",
    title="How many labels are enough?",
    description="Scores by training size, and how many labels it takes to pass each pretrained "
    "system.",
    document=LearningCurve,
    run=study,
    show=show,
    cost=3,
    descriptive=True,
)
