"""Every pair of systems compared, on the rows that both answered and on all rows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from sentikappa.core.agreement import MetricName
from sentikappa.core.config import Unanswered
from sentikappa.core.intervals import Difference, holm
from sentikappa.core.results import Comparison
from sentikappa.core.systems import Kind
from sentikappa.core.verdict import LEAST_COVERAGE, Ranking
from sentikappa.evaluation.compared_systems import Outcome
from sentikappa.evaluation.scoreboard import Scoreboard

_Pair = tuple[str, str]
_Differences = dict[MetricName, Difference]


def make_rankings(
    board: Scoreboard,
    outcomes: Mapping[str, Outcome],
    metrics: Sequence[MetricName],
    unanswered: Unanswered,
) -> dict[MetricName, Ranking]:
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

    def adjusted(found: Mapping[_Pair, _Differences], metric: MetricName) -> list[float | None]:
        """A system that does not compete must not make the others' tests any stricter."""
        p_values = {pair: found[pair][metric].p_value for pair in pairs}
        among = holm([p if kinds.keys() >= set(pair) else None for pair, p in p_values.items()])
        overall = holm(list(p_values.values()))
        return [other if p is None else p for p, other in zip(among, overall, strict=True)]

    def comparisons(metric: MetricName) -> Iterator[Comparison]:
        both_ways = adjusted(answered, metric), adjusted(answered | refilled, metric)
        for (a, b), p_value, on_all_rows in zip(pairs, *both_ways, strict=True):
            gap = answered[a, b][metric].estimate
            pair = Comparison(a=a, b=b, metric=metric, difference=gap, p_value=p_value)
            if (a, b) in refilled:
                pair.difference_on_all_rows = refilled[a, b][metric].estimate
                pair.p_value_on_all_rows = on_all_rows
            yield pair

    return {
        x: Ranking(kinds, {name: values[name][x] for name in values}, list(comparisons(x)), x)
        for x in metrics
    }
