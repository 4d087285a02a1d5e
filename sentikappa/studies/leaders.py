"""The leading trained and pretrained systems of a run, and how they stand on some of its rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from sentikappa.core.agreement import METRICS, SYMBOLS, MetricName
from sentikappa.core.arrays import Floats, Mask
from sentikappa.core.findings import Effect, Findings, effect
from sentikappa.core.intervals import IntervalMethod
from sentikappa.core.metrics import estimate_metric
from sentikappa.core.phrasing import figure, listed, unsigned
from sentikappa.core.results import Document, Estimate
from sentikappa.evaluation.compared_systems import ComparedSystem, Outcome
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.evaluation.titles import title_of
from sentikappa.report.blocks import Note
from sentikappa.report.dot_charts import Dot
from sentikappa.report.tables import Column
from sentikappa.report.wording import TWO_SCORES

ONE_KIND = "It takes a trained and a pretrained system, each with a defined score."
GAP = "Trained − pretrained"
FEWEST_TEXTS = 40
"""On fewer different texts than this, the intervals of a κ do not keep their promise."""

_MOST_SPLITS = 100
_LEVEL = 0.02


class Standing(Document):
    """The two leaders on some rows."""

    rows: int = Field(description="How many rows were scored.")
    trained: Estimate
    pretrained: Estimate
    lead: Effect = Field(description="Trained − pretrained.")


class LeaderComparison(Findings):
    """A study of the leading system of each kind."""

    metric: MetricName
    trained: str | None = Field(description="The leading trained system, if any has a score.")
    pretrained: str | None = Field(description="The leading pretrained system, likewise.")

    @property
    def titles(self) -> list[str]:
        return [title_of(name) for name in (self.trained, self.pretrained) if name]

    def dots(self, standing: Standing, group: str) -> Iterator[Dot]:
        if self.trained:
            yield Dot(title_of(self.trained), standing.trained, "trained", group)
        if self.pretrained:
            yield Dot(title_of(self.pretrained), standing.pretrained, "pretrained", group)

    def columns(self) -> list[Column]:
        """Of a table whose rows are `cells`."""
        scores = [Column(title, "estimate") for title in self.titles]
        return [Column("Rows", "number", 0), *scores, *[Column(GAP, "effect")] * (len(scores) - 1)]

    def cells(self, standing: Standing) -> list[object]:
        scores = [dot.estimate for dot in self.dots(standing, "")]
        return [standing.rows, *scores, *[standing.lead] * (len(scores) - 1)]

    def note_on_scores(self) -> Note | None:
        return Note(TWO_SCORES) if self.trained and self.pretrained else None


class Measured(NamedTuple):
    standing: Standing
    values: Floats
    """By split or replicate: the lead or, with only one leader, its score."""
    method: IntervalMethod

    def against(self, other: "Measured") -> Effect:
        """These values less those on other rows."""
        return effect(self.method, self.method.contrast(self.values, other.values))


@dataclass(frozen=True)
class Leaders:
    metric: MetricName
    trained: ComparedSystem | None
    pretrained: ComparedSystem | None

    @classmethod
    def of(cls, run: Run) -> "Leaders":
        """As the verdict chooses them."""
        by_name: dict[str | None, ComparedSystem] = {x.name: x for x in run.compared_systems}
        names = run.ranking.leader("trained"), run.ranking.leader("pretrained")
        return cls(run.protocol.metric, *map(by_name.get, names))

    @property
    def present(self) -> list[ComparedSystem]:
        return [leader for leader in (self.trained, self.pretrained) if leader]

    @property
    def fields(self) -> dict[str, Any]:
        """Those of a `LeaderComparison`."""
        trained, pretrained = (x and x.name for x in (self.trained, self.pretrained))
        return {"metric": self.metric, "trained": trained, "pretrained": pretrained}

    @property
    def subject(self) -> str:
        """What `Measured.values` are, as it stands in a sentence."""
        first, *rival = (leader.title for leader in self.present)
        symbol = SYMBOLS[self.metric]
        if rival:
            return f"the {symbol} gap between {first} and {rival[0]}"
        return f"the {symbol} of {first}"

    def clause(self, measured: Estimate, *, briefly: bool = False) -> str:
        """A value of the `subject` in words. It names who is ahead, so no lead is negative."""
        shown = Estimate(value=measured.value) if briefly else measured
        names, symbol = [leader.title for leader in self.present], SYMBOLS[self.metric]
        if len(names) == 1 or measured.value is None:
            return f"{'it' if briefly else self.subject} is {figure(shown)}"
        ahead, behind = names if measured.value >= 0 else names[::-1]
        # So small a gap can favour another system than the two systems' own scores do.
        if abs(measured.value) < _LEVEL and (unsigned(measured).low or 0) <= 0:
            if briefly:
                return "they are about level"
            return f"{listed(names)} are about level, at a {symbol} gap of {figure(shown)}"
        rival = "" if briefly else f" {behind} in {symbol}"
        return f"{ahead} leads{rival} by {figure(unsigned(shown))}"

    def outcomes(self, run: Run) -> list[Outcome]:
        return [run.as_scored(run.outcomes[leader.name]) for leader in self.present]

    def measure(self, board: Scoreboard, outcomes: list[Outcome], rows: int) -> Measured:
        """`outcomes` are those of the leaders that are present, in their order."""
        stacks, method = board.tables(*outcomes)
        metric = METRICS[self.metric]
        scores = {
            leader.kind: estimate_metric(metric, tables, method)
            for leader, tables in zip(self.present, stacks, strict=True)
        }
        both, method = len(outcomes) == 2, method.floored(metric, *stacks)
        values = metric(stacks[0]) - metric(stacks[1]) if both else metric(stacks[0])
        standing = Standing(
            rows=rows,
            trained=scores.get("trained", Estimate(reason="No trained system has a score.")),
            pretrained=scores.get("pretrained", Estimate(reason="No pretrained one has a score.")),
            lead=effect(method, values) if both else Effect(reason=ONE_KIND),
        )
        return Measured(standing, values, method)


def unmeasured(rows: int, reason: str) -> Standing:
    blank = Estimate(reason=reason)
    return Standing(rows=rows, trained=blank, pretrained=blank, lead=Effect(reason=reason))


def different_texts(run: Run, rows: Mask) -> int:
    return int(np.count_nonzero(np.bincount(run.corpus.groups[rows])))


def first_splits(run: Run) -> Run:
    """The run cut to 100 splits: further ones narrow a corrected interval by under 1%."""
    first = slice(_MOST_SPLITS)
    splits = replace(run.splits, train=run.splits.train[first], test=run.splits.test[first])
    outcomes = {
        name: replace(found, predicted=found.predicted[first]) if found.trained else found
        for name, found in run.outcomes.items()
    }
    return replace(run, splits=splits, outcomes=outcomes)
