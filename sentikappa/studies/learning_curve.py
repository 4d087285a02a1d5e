"""Scores by the number of labels trained on, and where a trained system passes a pretrained one."""

from collections.abc import Iterator
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from sentikappa.core.agreement import METRICS, SYMBOLS
from sentikappa.core.arrays import Floats, Mask
from sentikappa.core.findings import Curve, CurvePoint, Effect, LearningCurve, Level
from sentikappa.core.intervals import OverSplits
from sentikappa.core.phrasing import figure, may_be_chance
from sentikappa.core.progress import Progress
from sentikappa.core.splits import Splits, make_splits
from sentikappa.evaluation.contenders import Contender, Outcome
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.studies.break_even import break_even, sentence
from sentikappa.studies.definition import Study
from sentikappa.studies.effects import adjust, effect
from sentikappa.studies.leaders import Leaders, first_splits

_THESIS_SHARES = np.linspace(0.1, 0.8, 15)


class _Traced(NamedTuple):
    curve: Curve
    leads: dict[str, list[Effect]]
    """Over each pretrained system, by size."""


def study(run: Run, progress: Progress) -> LearningCurve:
    leaders, metric = Leaders.of(run), run.protocol.metric
    rivals = {x.name: run.outcomes[x.name] for x in run.contenders if x.kind == "pretrained"}
    rivals = {name: run.as_scored(outcome) for name, outcome in rivals.items()}
    levels = [Level(system=x, score=run.scoreboard.score(rivals[x], metric)) for x in rivals]
    if leaders.trained is None:
        reason = "A learning curve needs a trained system, and none has a score here."
        return LearningCurve(metric=metric, levels=levels, findings=[reason], reason=reason)
    splits, sizes = _design(first_splits(run))
    learners = [contender for contender in run.contenders if contender.kind == "trained"]
    traced = {
        learner.name: _trace(run, learner, rivals, splits, sizes, part)
        for learner, part in zip(learners, progress.parts(*[1] * len(learners)), strict=True)
    }
    curves = [curve for curve, _ in traced.values()]
    final_leads = [by_size[-1] for _, leads in traced.values() for by_size in leads.values()]
    # Two questions: whether a system is ahead, and whether more labels would help.
    adjust(final_leads)
    adjust(curve.gain for curve in curves)
    for curve in curves:
        curve.rising = None if curve.gain.p_value is None else curve.gain.sign > 0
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
        evidence=any(x.rising for x in curves) or any(x.sign for x in final_leads),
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
    yield splits.train


def _design(run: Run) -> tuple[Splits, list[int]]:
    thesis, splits = run.protocol.preset == "thesis", run.splits
    if thesis:
        changes = {"repeats": len(splits), "test_size": 1 - _THESIS_SHARES[-1]}
        splits = make_splits(run.corpus, run.protocol.model_copy(update=changes))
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
    learner: Contender,
    rivals: dict[str, Outcome],
    splits: Splits,
    sizes: list[int],
    progress: Progress,
) -> _Traced:
    metric = run.protocol.metric
    # Every size takes the whole split's correction. Its own test-to-train ratio would widen the
    # interval without end just where the training sets overlap least.
    tested = Scoreboard(run.corpus, splits, splits.test)
    points, scores = [], []
    leads: dict[str, list[Effect]] = {name: [] for name in rivals}
    steps = zip(sizes, nested_training(splits, sizes), progress.parts(*sizes), strict=True)
    for size, train, part in steps:
        both_sides = Splits(train, train | splits.test, splits.seed)
        outcome = run.as_scored(run.system_runner.run(learner, both_sides, part), both_sides)
        points.append(
            CurvePoint(
                size=size,
                share=round(size / len(run.corpus), 4),
                train=Scoreboard(run.corpus, splits, train).score(outcome, metric),
                test=tested.score(outcome, metric),
            )
        )
        scores.append(METRICS[metric](tested.tables(outcome)[0][0]))
        for name, rival in rivals.items():
            estimate, p_value = tested.differences(outcome, rival, [metric])[metric]
            leads[name].append(Effect(**dict(estimate), p_value=p_value))
    gain = _gain(splits, sizes, scores)
    return _Traced(Curve(system=learner.name, points=points, gain=gain, rising=None), leads)


def _gain(splits: Splits, sizes: list[int], scores: list[Floats]) -> Effect:
    if len(sizes) < 2:
        return Effect(reason="The corpus is too small for more than one training size.")
    return effect(OverSplits(splits.test_to_train), scores[-1] - scores[_halfway(sizes)])


def _halfway(sizes: list[int]) -> int:
    return int(np.abs(np.array(sizes[:-1]) - sizes[-1] / 2).argmin())


def _outlook(curve: Curve, symbol: str) -> str:
    if curve.rising is None:
        return f"No evidence on whether more labels would help. {curve.gain.reason}"
    sizes = [point.size for point in curve.points]
    step = (
        f"going from {sizes[_halfway(sizes)]:,} to {sizes[-1]:,} labels changed its {symbol} by "
        f"{figure(curve.gain)}"
    )
    if curve.rising:
        return f"The curve of {curve.system} is still rising, so more labels should help: {step}."
    doubt = "" if curve.gain.sign else f", {may_be_chance(curve.gain)}"
    return f"No evidence that the curve of {curve.system} is still rising: {step}{doubt}."


LEARNING_CURVE = Study(
    name="learning_curve",
    description="Scores by training size, and how many labels it takes to pass each pretrained "
    "system.",
    document=LearningCurve,
    run=study,
    cost=3,
)
