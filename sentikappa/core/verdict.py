"""Which system leads and which side wins. Every view and study takes its leader from here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from sentikappa.core.agreement import MetricName
from sentikappa.core.findings import Effect
from sentikappa.core.results import Comparison, Decision, Results
from sentikappa.core.systems import Kind

LEAST_COVERAGE = 0.5
"""A system that answers a smaller share of the rows neither leads nor blocks a verdict."""


@dataclass(frozen=True)
class Ranking:
    """The systems that compete, and all their pairs on one metric.

    Leaving hard rows blank must gain a system nothing. So systems are ranked on all rows, with
    the unanswered ones filled in, and a win must hold both that way and on the rows answered.
    """

    kinds: Mapping[str, Kind]
    """Of the systems that answered enough rows."""
    scores: Mapping[str, float | None]
    """On all rows."""
    comparisons: Sequence[Comparison]
    metric: MetricName

    @classmethod
    def of(cls, results: Results) -> Self:
        metric = results.protocol.metric
        kinds = {x.name: x.kind for x in results.systems if x.coverage >= LEAST_COVERAGE}
        scores = {
            x.name: x.estimate(metric).value if x.score_on_all_rows is None else x.score_on_all_rows
            for x in results.systems
        }
        return cls(kinds, scores, results.comparisons, metric)

    def ranked(self, kind: Kind | None = None) -> list[str]:
        """Best first, leaving out the systems whose score is undefined."""
        scored = [name for name in self._of_kind(kind) if self.scores[name] is not None]
        ranked = sorted(scored, key=lambda name: -(self.scores[name] or 0))
        # A pretrained system's score is on all rows, and its test against a trained one on the
        # test parts. Where the two disagree, the test decides who leads.
        for name in ranked[1:]:
            if self.beats(name, ranked[0]):
                return [name, *(other for other in ranked if other != name)]
        return ranked

    def leader(self, kind: Kind | None = None) -> str | None:
        return next(iter(self.ranked(kind)), None)

    def best(self) -> list[str]:
        """The leader, then those that it beats neither on all rows nor on the rows answered."""
        ranked = self.ranked()
        beaten = [x for x in ranked[1:] if any(gap.sign > 0 for gap in self.gaps(ranked[0], x))]
        return [name for name in ranked if name not in beaten]

    def has_clear_leader(self) -> bool:
        """Whether the leader beats every other system, on all rows and on those answered."""
        ranked = self.ranked()
        return all(self.beats(ranked[0], other) for other in ranked[1:])

    def pair(self, a: str, b: str) -> Comparison:
        return next(pair for pair in self.comparisons if {pair.a, pair.b} == {a, b})

    def gaps(self, a: str, b: str) -> tuple[Effect, Effect]:
        """a − b on the rows that both answered, and on all rows."""
        pair = self.pair(a, b)
        answered = everywhere = Effect(**dict(pair.difference), p_value=pair.p_value)
        if pair.difference_on_all_rows:
            filled = pair.difference_on_all_rows
            everywhere = Effect(**dict(filled), p_value=pair.p_value_on_all_rows)
        return (answered, everywhere) if pair.a == a else (answered.negated(), everywhere.negated())

    def gap(self, a: str, b: str) -> Effect:
        """a − b on the rows that both answered, with the one judgement that every view shows."""
        answered, everywhere = self.gaps(a, b)
        if answered.p_value is not None and everywhere.p_value is not None:
            opposed = (answered.value or 0) * (everywhere.value or 0) < 0
            answered.p_value = 1 if opposed else max(answered.p_value, everywhere.p_value)
        return answered

    def beats(self, a: str, b: str) -> bool:
        return self.gap(a, b).sign > 0

    def winners(self, kind: Kind) -> list[str]:
        """The systems of this kind that beat every system of the other."""
        rivals = [name for name, other in self.kinds.items() if other != kind]
        return [name for name in self.ranked(kind) if all(self.beats(name, x) for x in rivals)]

    def decision(self) -> Decision | None:
        if len(set(self.kinds.values())) < 2:
            return None
        if self.winners("trained"):
            return "train"
        return "pretrained" if self.winners("pretrained") else "undecided"

    def _of_kind(self, kind: Kind | None) -> list[str]:
        return [name for name, own in self.kinds.items() if kind in (None, own)]
