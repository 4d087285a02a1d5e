"""The leading trained and pretrained systems of a run, and how they stand on some of its rows."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sentikappa.core.agreement import METRICS, SYMBOLS, MetricName, confusion_table
from sentikappa.core.arrays import UNANSWERED, Floats, Mask
from sentikappa.core.findings import Effect, Standing
from sentikappa.core.intervals import IntervalMethod
from sentikappa.core.metrics import estimate_metric
from sentikappa.core.phrasing import figure, unsigned
from sentikappa.core.results import Estimate
from sentikappa.core.systems import Kind
from sentikappa.evaluation.contenders import Contender, Outcome
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.studies.effects import effect

ONE_KIND = "It takes a trained and a pretrained system, each with a defined score."
FEWEST_TEXTS = 40
"""On fewer different texts than this, the intervals of a κ do not keep their promise."""

_MOST_SPLITS = 100


class Measured(NamedTuple):
    standing: Standing
    values: Floats
    """By split or replicate: the lead or, with only one leader, its score."""
    method: IntervalMethod


@dataclass(frozen=True)
class Leaders:
    metric: MetricName
    trained: Contender | None
    pretrained: Contender | None

    @classmethod
    def of(cls, run: Run) -> "Leaders":
        return cls(run.protocol.metric, _leader(run, "trained"), _leader(run, "pretrained"))

    @property
    def present(self) -> list[Contender]:
        return [leader for leader in (self.trained, self.pretrained) if leader]

    @property
    def fields(self) -> dict[str, Any]:
        """Those of a `LeaderComparison`."""
        trained, pretrained = (x and x.name for x in (self.trained, self.pretrained))
        return {"metric": self.metric, "trained": trained, "pretrained": pretrained}

    @property
    def subject(self) -> str:
        """What `Measured.values` are, as it stands in a sentence."""
        first, *rival = (leader.name for leader in self.present)
        symbol = SYMBOLS[self.metric]
        if rival:
            return f"the {symbol} gap between {first} and {rival[0]}"
        return f"the {symbol} of {first}"

    def stand(self, measured: Estimate, *, briefly: bool = False) -> str:
        """A value of the `subject` as a clause. It names who is ahead, so no lead is negative."""
        shown = Estimate(value=measured.value) if briefly else measured
        names, symbol = [leader.name for leader in self.present], SYMBOLS[self.metric]
        if len(names) == 1 or measured.value is None:
            return f"{'it' if briefly else self.subject} is {figure(shown)}"
        ahead, behind = names if measured.value >= 0 else names[::-1]
        if briefly and round(measured.value, 2) == 0:
            return "they are level"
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
    splits = replace(
        run.splits, train=run.splits.train[:_MOST_SPLITS], test=run.splits.test[:_MOST_SPLITS]
    )
    outcomes = {
        name: replace(found, predicted=found.predicted[:_MOST_SPLITS]) if found.trained else found
        for name, found in run.outcomes.items()
    }
    return replace(run, splits=splits, outcomes=outcomes)


def _leader(run: Run, kind: Kind) -> Contender | None:
    """Systems meet in pairs on the rows that both answered, so none gains by skipping hard ones."""
    leader = None
    for contender in run.contenders:
        if contender.kind == kind:
            scores = _shared_scores(run, [contender, leader] if leader else [contender])
            if scores[0] is not None and (not leader or scores[0] > (scores[1] or 0)):
                leader = contender
    return leader


def _shared_scores(run: Run, contenders: list[Contender]) -> list[float | None]:
    outcomes = [run.as_scored(run.outcomes[contender.name]) for contender in contenders]
    metric = METRICS[run.protocol.metric]
    if outcomes[0].trained:
        stacks, method = run.scoreboard.tables(*outcomes)
        return [method.value(metric(tables)) for tables in stacks]
    shared = np.all([outcome.predicted != UNANSWERED for outcome in outcomes], axis=0)
    truth, size = run.corpus.labels[shared], len(run.corpus.scale)
    values = [metric(confusion_table(truth, x.predicted[shared], size)) for x in outcomes]
    return [None if np.isnan(value) else float(value) for value in values]
