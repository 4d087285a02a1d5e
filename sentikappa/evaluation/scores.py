"""From a run's predictions to each system's metrics, every pair's difference and the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from sentikappa.core.agreement import KAPPAS, SYMBOLS, MetricName
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.intervals import holm
from sentikappa.core.results import Comparison, Scores, SystemResult, Verdict
from sentikappa.core.verdict import Standings
from sentikappa.evaluation.caveats import about_design, about_scores
from sentikappa.evaluation.contenders import Contender
from sentikappa.evaluation.run import Run

_ENOUGH_COVERAGE = 0.9


def score(run: Run) -> Scores:
    metric = run.protocol.metric
    systems = [_system_result(run, contender) for contender in run.contenders]
    by_metric = _standings(run, systems, {metric, *KAPPAS})
    standings = by_metric[metric]
    decision = standings.decision()
    caveats = [
        f"On {SYMBOLS[name]} the decision would be “{other}”."
        for name in KAPPAS
        if (other := by_metric[name].decision()) != decision
    ]
    patchy = [system for system in systems if system.coverage < _ENOUGH_COVERAGE]
    caveats += [f"{system.name} answered {system.coverage:.0%} of the rows." for system in patchy]
    if patchy and run.protocol.unanswered == "exclude" and decision in ("train", "pretrained"):
        filled = replace(run, protocol=run.protocol.model_copy(update={"unanswered": "neutral"}))
        rescored = [_system_result(filled, contender) for contender in run.contenders]
        other = _standings(filled, rescored, {metric})[metric].decision()
        if other != decision:
            caveats = [
                f"The decision is “{decision}” on the answered rows alone, but “{other}” once "
                "unanswered rows count as neutral.",
                *caveats[-len(patchy) :],
            ]
            decision = "undecided"
    best = standings.best()
    verdict = Verdict(
        decision=decision,
        best=best,
        summary=standings.summary(decision),
        caveats=[
            *about_scores(systems, best),
            *caveats,
            *about_design(run, systems, decision),
        ],
    )
    return Scores(systems=systems, comparisons=list(standings.comparisons), verdict=verdict)


def _system_result(run: Run, contender: Contender) -> SystemResult:
    outcome = run.outcomes[contender.name]
    asked = np.count_nonzero(run.splits.test) if outcome.trained else len(run.corpus)
    return SystemResult(
        name=contender.name,
        system=contender.system,
        kind=contender.kind,
        options=contender.options,
        model=contender.model,
        coverage=np.count_nonzero(outcome.predicted != UNANSWERED) / asked,
        unanswered={reason: len(rows) for reason, rows in outcome.reasons.items()},
        mapping=outcome.mapping,
        zero_share=outcome.zero_share,
        seconds=round(outcome.seconds, 3),
        **dict(run.scoreboard.metrics(run.as_scored(outcome))),
    )


def _standings(
    run: Run, systems: Sequence[SystemResult], metrics: set[MetricName]
) -> dict[MetricName, Standings]:
    outcomes = {system.name: run.as_scored(run.outcomes[system.name]) for system in systems}
    pairs = {
        (a, b): run.scoreboard.differences(outcomes[a], outcomes[b], metrics)
        for a, b in combinations(outcomes, 2)
    }

    def compared(metric: MetricName) -> list[Comparison]:
        adjusted = holm([found[metric].p_value for found in pairs.values()])
        return [
            Comparison(a=a, b=b, metric=metric, difference=found[metric].estimate, p_value=p_value)
            for ((a, b), found), p_value in zip(pairs.items(), adjusted, strict=True)
        ]

    return {metric: Standings(systems, compared(metric), metric) for metric in metrics}
