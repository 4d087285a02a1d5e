"""Every pair of systems compared, on the rows that both answered and on all rows."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from sentikappa.core.agreement import MetricName
from sentikappa.core.config import Unanswered
from sentikappa.core.intervals import Difference, holm
from sentikappa.core.results import Comparison
from sentikappa.core.systems import Kind
from sentikappa.core.verdict import LEAST_COVERAGE, Standings
from sentikappa.evaluation.contenders import Outcome
from sentikappa.evaluation.scoreboard import Scoreboard


def make_standings(
    board: Scoreboard,
    outcomes: Mapping[str, Outcome],
    metrics: Sequence[MetricName],
    unanswered: Unanswered,
) -> dict[MetricName, Standings]:
    coverage = {name: board.coverage(outcome) for name, outcome in outcomes.items()}
    filled = {name: x if coverage[name] == 1 else board.filled(x) for name, x in outcomes.items()}
    scored = filled if unanswered == "neutral" else outcomes
    kinds: dict[str, Kind] = {
        name: "trained" if outcome.trained else "pretrained"
        for name, outcome in outcomes.items()
        if coverage[name] >= LEAST_COVERAGE
    }
    pairs = list(combinations(outcomes, 2))
    answered = {(a, b): board.differences(scored[a], scored[b], metrics) for a, b in pairs}
    refilled = {
        (a, b): board.differences(filled[a], filled[b], metrics)
        for a, b in pairs
        if scored[a] is not filled[a] or scored[b] is not filled[b]
    }
    values = {name: board.values(outcome, metrics) for name, outcome in filled.items()}

    def adjusted(found: list[Difference]) -> list[float | None]:
        """A system that does not compete must not make the others' tests any stricter."""
        competing = [kinds.keys() >= set(pair) for pair in pairs]
        among = holm(
            [x.p_value if counts else None for x, counts in zip(found, competing, strict=True)]
        )
        overall = holm([x.p_value for x in found])
        return [p if p is not None else other for p, other in zip(among, overall, strict=True)]

    def compared(metric: MetricName) -> list[Comparison]:
        p_values = adjusted([answered[pair][metric] for pair in pairs])
        on_all_rows = adjusted([refilled.get(pair, answered[pair])[metric] for pair in pairs])
        return [
            Comparison(
                a=pair[0],
                b=pair[1],
                metric=metric,
                difference=answered[pair][metric].estimate,
                p_value=p_value,
                difference_on_all_rows=refilled[pair][metric].estimate
                if pair in refilled
                else None,
                p_value_on_all_rows=other if pair in refilled else None,
            )
            for pair, p_value, other in zip(pairs, p_values, on_all_rows, strict=True)
        ]

    return {
        metric: Standings(kinds, {x: values[x][metric] for x in values}, compared(metric), metric)
        for metric in metrics
    }
