"""The verdict in a sentence that claims no more than was tested."""

from collections.abc import Callable
from dataclasses import dataclass

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.phrasing import figure, listed
from sentikappa.core.results import Estimate, LabelInText
from sentikappa.evaluation.run import Run


@dataclass(frozen=True)
class VerdictWriter:
    run: Run
    stated: LabelInText | None
    name: Callable[[str], str]
    """What to call a system: programs want the name in the request, and people its title."""

    @property
    def only_word_lists(self) -> bool:
        """Whether the pretrained side was lexicons alone."""
        kinds = self.run.ranking.kinds
        return all(
            x.lexicon for x in self.run.compared_systems if kinds.get(x.name) == "pretrained"
        )

    def summary(self, leader_score: Estimate) -> str:
        ranking = self.run.ranking
        if not ranking.kinds:
            return "No system answered even half of the rows, so none leads."
        if not ranking.ranked():
            return f"No system has a defined {self._symbol} on this corpus."
        decision = ranking.decision()
        if decision is None:
            outcome = self._one_kind(leader_score)
        elif decision == "undecided":
            outcome = self._undecided()
        elif self.stated and self.stated.decision_without != decision:
            leaders = ranking.ranked("trained")[0], ranking.ranked("pretrained")[0]
            outcome = f"Undecided: {self._contest(*leaders)}, but not once the label is taken out."
        elif decision == "train":
            outcome = self._training_wins()
        else:
            winner, rival = ranking.winners("pretrained")[0], ranking.ranked("trained")[0]
            outcome = (
                f"Use a pretrained system: {self.name(winner)} beats the best trained system, "
                f"{self.name(rival)}, {self._margin(winner, rival)}."
            )
        source = "the test set" if self.run.splits.fixed else "this corpus"
        return f"{self.label_warning()} {outcome} This holds for texts drawn like {source}.".strip()

    def label_warning(self) -> str:
        """Empty unless texts state their own label."""
        if (stated := self.stated) is None:
            return ""
        ranking = self.run.ranking
        warning = f"{stated.rows:,} of the texts state their own label, as in “{stated.example}”."
        first = next((x for x in ranking.ranked() if x in stated.scores_without), None)
        if first is None:
            return f"{warning} Texts that do not may score far lower."
        without, with_it = stated.scores_without[first], ranking.scores[first]
        return (
            f"{warning} With that taken out, the {self._symbol} of {self.name(first)} is "
            f"{figure(without)}, against {with_it:z.2f} with it."
        )

    @property
    def _symbol(self) -> str:
        return SYMBOLS[self.run.protocol.metric]

    def _training_wins(self) -> str:
        ranking = self.run.ranking
        winner, rivals = ranking.winners("trained")[0], ranking.ranked("pretrained")
        won = f"{self.name(rivals[0])}, {self._margin(winner, rivals[0])}"
        opening = f"Train your own model: {self.name(winner)} beats the best"
        if self.only_word_lists:
            tested = f"Only word lists were beaten: {listed(map(self.name, rivals))}."
            return f"{opening} word list, {won}. {tested}"
        return f"{opening} pretrained system, {won}."

    def _one_kind(self, leader_score: Estimate) -> str:
        leader, *others = self.run.ranking.ranked()
        kind = self.run.ranking.kinds[leader]
        alone = all(compared.kind == kind for compared in self.run.compared_systems)
        opening = f"Only {kind} systems {'ran' if alone else 'answered half of the rows or more'}"
        if others:
            return f"{opening}: {self._contest(leader, others[0])}."
        return f"{opening}: {self.name(leader)} reaches {self._symbol} {figure(leader_score)}."

    def _undecided(self) -> str:
        ranking = self.run.ranking
        a, b = ranking.leader("trained"), ranking.leader("pretrained")
        if a is None or b is None:
            return f"Undecided: one side has no defined {self._symbol} to compare."
        answered, everywhere = ranking.gaps(a, b)
        if ranking.gap(a, b).sign:
            doubt = ", but it does not beat every system of the other kind"
        elif answered.sign:
            fill = "neutral" if self.run.corpus.scale.ordered else "the commonest label"
            doubt = f" on the rows that both answered, but not once unanswered rows count as {fill}"
        elif everywhere.sign:
            doubt = f"; {self.name(a if everywhere.sign > 0 else b)} wins if unanswered rows count"
        else:
            doubt = "; more labelled rows may settle it"
        return f"Undecided: {self._contest(a, b)}{doubt}."

    def _contest(self, a: str, b: str) -> str:
        (lead, everywhere), first, second = (
            self.run.ranking.gaps(a, b),
            self.name(a),
            self.name(b),
        )
        if lead.value is None:
            return f"{first} and {second} cannot be compared on the rows that both answered"
        if lead.value < 0:
            return self._contest(b, a)
        if lead.sign:
            verb = "beats" if self.run.ranking.beats(a, b) else "leads"
            return f"{first} {verb} {second} {self._margin(a, b)}"
        if lead.value == 0:
            return f"{first} and {second} are level in {self._symbol}"
        if (everywhere.value or 0) < 0:
            return (
                f"{second} leads {first} on all rows, but trails {self._margin(a, b)} on those "
                "that both answered"
            )
        doubt = "which may be chance"
        if lead.p_value is None:
            doubt = "with no interval to judge that by"
        elif (lead.low or 0) > 0:
            doubt += " when so many pairs are compared"
        return f"{first} leads {second} {self._margin(a, b)}, {doubt}"

    def _margin(self, a: str, b: str) -> str:
        return f"in {self._symbol} by {figure(self.run.ranking.gap(a, b))}"
