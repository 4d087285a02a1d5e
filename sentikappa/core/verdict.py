"""Which side wins, and how to say so."""

from collections.abc import Sequence
from dataclasses import dataclass

from sentikappa.core.agreement import SYMBOLS, MetricName
from sentikappa.core.intervals import SIGNIFICANCE
from sentikappa.core.results import Comparison, Decision, Estimate, SystemResult
from sentikappa.core.systems import Kind

_SCOPE = "This holds for texts drawn like this corpus."


@dataclass(frozen=True)
class Standings:
    """The systems and all their pairs on one metric."""

    systems: Sequence[SystemResult]
    comparisons: Sequence[Comparison]
    metric: MetricName

    def ranked(self, kind: Kind | None = None) -> list[str]:
        """Best first, leaving out the systems whose score is undefined.

        Where coverage differs, a higher score may only mean easier rows. So a system that another
        beats on their shared rows comes after all the unbeaten ones.
        """
        scores = {
            system.name: value
            for system in self.systems
            if kind in (None, system.kind)
            and (value := system.estimate(self.metric).value) is not None
        }
        defeats = {name: sum(self.beats(other, name) for other in scores) for name in scores}
        return sorted(scores, key=lambda name: (defeats[name] > 0, -scores[name]))

    def best(self) -> list[str]:
        ranked = self.ranked()
        return [name for name in ranked if not self.beats(ranked[0], name)]

    def beats(self, a: str, b: str) -> bool:
        if a == b:
            return False
        lead, p_value = self.lead(a, b)
        return p_value is not None and p_value < SIGNIFICANCE and (lead.value or 0) > 0

    def lead(self, a: str, b: str) -> tuple[Estimate, float | None]:
        pair = next(pair for pair in self.comparisons if {pair.a, pair.b} == {a, b})
        gap = pair.difference
        if pair.a != a:
            value, low, high = (None if x is None else -x for x in (gap.value, gap.high, gap.low))
            gap = Estimate(value=value, low=low, high=high, reason=gap.reason)
        return gap, pair.p_value

    def winners(self, kind: Kind) -> list[str]:
        """The systems of this kind that beat every system of the other."""
        rivals = [system.name for system in self.systems if system.kind != kind]
        return [name for name in self.ranked(kind) if all(self.beats(name, x) for x in rivals)]

    def decision(self) -> Decision | None:
        if len({system.kind for system in self.systems}) == 1:
            return None
        if self.winners("trained"):
            return "train"
        return "pretrained" if self.winners("pretrained") else "undecided"

    def summary(self, decision: Decision | None) -> str:
        if not self.ranked():
            return f"No system has a defined {SYMBOLS[self.metric]} on this corpus."
        if decision is None:
            return f"{self._one_kind()} {_SCOPE}"
        if decision == "undecided":
            return f"{self._undecided()} {_SCOPE}"
        if decision == "train":
            advice, winner = "Train your own model", self.winners("trained")[0]
            rival = self.ranked("pretrained")[0]
            role = "the best pretrained system"
        else:
            advice, winner = "Use a pretrained system", self.winners("pretrained")[0]
            rival = self.ranked("trained")[0]
            role = "the best trained system"
        return f"{advice}: {winner} beats {role}, {rival}, {self._margin(winner, rival)}. {_SCOPE}"

    def _one_kind(self) -> str:
        leader, *others = self.ranked()
        opening = f"Only {self.systems[0].kind} systems ran"
        if not others:
            system = next(system for system in self.systems if system.name == leader)
            score = figure(system.estimate(self.metric))
            return f"{opening}: {leader} reaches {SYMBOLS[self.metric]} {score}."
        return f"{opening}: {self._contest(leader, others[0])}."

    def _undecided(self) -> str:
        trained, pretrained = self.ranked("trained"), self.ranked("pretrained")
        if not trained or not pretrained:
            return f"Undecided: one side has no defined {SYMBOLS[self.metric]} to compare."
        a, b = trained[0], pretrained[0]
        if self.decision() != "undecided":
            doubt = ", but not once unanswered rows count as neutral"
        elif self.beats(a, b) or self.beats(b, a):
            doubt = ", but it does not beat every system of the other kind"
        else:
            doubt = "; more labelled rows may settle it"
        return f"Undecided: {self._contest(a, b)}{doubt}."

    def _contest(self, a: str, b: str) -> str:
        lead, p_value = self.lead(a, b)
        if lead.value is None:
            return f"{a} and {b} cannot be compared on the rows that both answered"
        if lead.value < 0:
            return self._contest(b, a)
        if self.beats(a, b):
            return f"{a} beats {b} {self._margin(a, b)}"
        if lead.value == 0:
            return f"{a} and {b} are level in {SYMBOLS[self.metric]}"
        doubt = "which may be chance"
        if p_value is None:
            doubt = "with no interval to judge that by"
        elif (lead.low or 0) > 0:
            doubt += " when so many pairs are compared"
        return f"{a} leads {b} {self._margin(a, b)}, {doubt}"

    def _margin(self, a: str, b: str) -> str:
        return f"in {SYMBOLS[self.metric]} by {figure(self.lead(a, b)[0])}"


def figure(estimate: Estimate) -> str:
    """An estimate as it stands in a sentence."""
    if estimate.value is None:
        return "undefined"
    if estimate.low is None:
        return f"{estimate.value:z.2f}"
    return f"{estimate.value:z.2f} (95% interval {estimate.low:z.2f} to {estimate.high:z.2f})"
