"""Whether the result survives harder splits: later rows, unseen targets, unshared phrases."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias

import numpy as np
from pydantic import Field

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.dates import Moments, read_dates
from sentikappa.core.findings import Effect, adjust, independent_difference
from sentikappa.core.phrasing import listed, may_be_chance
from sentikappa.core.progress import Progress
from sentikappa.core.results import Estimate
from sentikappa.core.splits import Splits, apart_from
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem, Outcome
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.report.blocks import Block, Note
from sentikappa.report.dot_charts import dot_chart
from sentikappa.report.tables import Column, ReportTable
from sentikappa.studies.definition import Study
from sentikappa.studies.leaders import (
    FEWEST_TEXTS,
    LeaderComparison,
    Leaders,
    Standing,
    different_texts,
    first_splits,
    unmeasured,
)
from sentikappa.studies.phrases import fresh_and_familiar
from sentikappa.studies.targets import number_targets

CheckName: TypeAlias = Literal["later_rows", "unseen_targets", "no_shared_phrases"]
CheckOutcome: TypeAlias = Literal["did_not_hold", "held", "not_tested"]

_EARLY_SHARE = 0.6
_FEWEST_TARGETS = 5
_FOLDS = 3
_SORTED_BELOW = 0.25
"""Of the label changes from row to row that a shuffled file would have."""
_WORTH_A_CAVEAT = 0.03
_LEAST_KEPT = 0.5
"""A lead that keeps less of its size is not said to hold, even if chance could explain the fall."""
_OUTCOMES: dict[CheckOutcome, str] = {
    "did_not_hold": "It did not hold",
    "held": "It held",
    "not_tested": "It could not be tested",
}
_BRIEFLY: dict[CheckName, str] = {
    "later_rows": "on later rows",
    "unseen_targets": "on new targets",
    "no_shared_phrases": "on new phrasing",
}
_WHERE: dict[CheckName, str] = {
    "later_rows": "the last 40% of the file after training on the first 60%",
    "unseen_targets": "targets that training never saw",
    "no_shared_phrases": "test rows that share no five-word run with training",
}
_TOO_FEW = f"It needs {FEWEST_TEXTS} different texts on each side."
_FIXED = "The test set is fixed, so the rows are not split again."
_TITLES: dict[CheckName, str] = {
    "later_rows": "Later rows of the file",
    "unseen_targets": "Targets unseen in training",
    "no_shared_phrases": "Texts that share no phrase with training",
}


class Check(Standing):
    check: CheckName
    change: Effect = Field(
        description="In the lead, or without a pretrained system in the trained score. Against the "
        "usual splits; for `no_shared_phrases`, against the test rows that do share one."
    )
    against: Standing | None = Field(description="What `change` is measured from.")
    date_column: str | None = Field(
        None, description="What `later_rows` went by. Null is the order of the file."
    )
    first_date: date | None = Field(None, description="In that column.")
    last_date: date | None = None
    reason: str | None = Field(None, description="Why the check was not made.")
    outcome: CheckOutcome | None = Field(
        None,
        description="Whether the result survived. `not_tested` also stands for too few rows to "
        "tell. Null if stored before 0.3.0.",
    )

    @property
    def title(self) -> str:
        return f"Later rows, by {self._dates}" if self.date_column else _TITLES[self.check]

    @property
    def where(self) -> str:
        if self.date_column:
            return f"the latest 40% by {self._dates} after training on the earliest 60%"
        return _WHERE[self.check]

    @property
    def _dates(self) -> str:
        span = f" (all dates: {self.first_date} to {self.last_date})" if self.first_date else ""
        return f"“{self.date_column}”{span}"


class Robustness(LeaderComparison):
    name: Literal["robustness"] = "robustness"
    usual: Standing | None = Field(None, description="Under the experiment's own splits.")
    checks: list[Check] = Field([])


def study(run: Run, progress: Progress) -> Robustness:
    leaders = Leaders.of(run)
    if leaders.trained is None:
        reason = "It could not be tested: that takes a trained system, and none has a score here."
        return Robustness(**leaders.fields, findings=[reason], reason=reason)
    rows = int(run.splits.scored.sum())
    usual = leaders.measure(run.scoreboard, leaders.outcomes(run), rows).standing
    if leaders.pretrained:
        usual.lead = run.ranking.gap(leaders.trained.name, leaders.pretrained.name)
    harder = _Harder(first_splits(run), leaders, leaders.trained, usual)
    later, unseen = progress.parts(1, 1)
    checks = [harder.later_rows(later), harder.unseen_targets(unseen), harder.no_shared_phrases()]
    adjust(check.change for check in checks)
    adjust(check.lead for check in checks)
    for check in checks:
        check.outcome = _outcome(check, usual)
    failed = [check for check in checks if check.outcome == "did_not_hold"]
    others = [x for x in checks if x.outcome != "did_not_hold" and x.change.p_value is not None]
    return Robustness(
        **leaders.fields,
        usual=usual,
        checks=checks,
        evidence=any(check.change.sign for check in checks),
        findings=[_answer(checks), *(_detail(check, leaders) for check in failed + others)],
        caveats=[_detail(check, leaders) for check in failed],
    )


@dataclass(frozen=True)
class _Harder:
    run: Run
    leaders: Leaders
    trained: ComparedSystem
    usual: Standing

    def later_rows(self, progress: Progress) -> Check:
        run, labels = self.run, self.run.corpus.labels
        if run.splits.fixed:
            return _skipped("later_rows", _FIXED)
        column, order = run.protocol.date_column, run.protocol.date_order
        try:
            dates = read_dates(run.corpus.columns[column], column, order) if column else None
        except InvalidInput as error:
            return _skipped("later_rows", error.cause)
        if by_date := dates and _early_and_late(dates.moments):
            early, late = by_date
        else:
            shuffled = len(labels) * (1 - ((np.bincount(labels) / len(labels)) ** 2).sum())
            if np.count_nonzero(np.diff(labels)) < _SORTED_BELOW * shuffled:
                return _skipped("later_rows", "The file is sorted by label, or nearly so.")
            early = np.arange(len(labels)) < _EARLY_SHARE * len(labels)
            late = ~early
        late &= self._apart_from(early)
        check = self._refit("later_rows", early[None], late[None], run.splits.units, progress)
        if dates and by_date:
            check.date_column, check.first_date, check.last_date = column, dates.first, dates.last
        return check

    def unseen_targets(self, progress: Progress) -> Check:
        if self.run.splits.fixed:
            return _skipped("unseen_targets", _FIXED)
        names, targets = number_targets(self.run.corpus.inputs)
        if len(names) < _FEWEST_TARGETS:
            return _skipped("unseen_targets", f"It needs {_FEWEST_TARGETS} or more targets.")
        sizes = np.bincount(targets)
        folds, filled = np.empty(len(sizes), np.intp), [0] * _FOLDS
        for target in np.argsort(-sizes, kind="stable").tolist():
            folds[target] = fold = filled.index(min(filled))
            filled[fold] += sizes[target]
        test = folds[targets] == np.arange(_FOLDS)[:, None]
        train = np.stack([self._apart_from(tested) for tested in test])
        # The claim is about further targets, so whole targets are what is resampled.
        return self._refit("unseen_targets", train, test, targets, progress)

    def no_shared_phrases(self) -> Check:
        run = self.run
        sides = fresh_and_familiar(run.system_runner.inputs.texts, run.splits)
        # One split tests only a part of the texts that the estimate rests on.
        part = 1 if run.splits.fixed else run.protocol.test_size
        counts = [different_texts(run, side[0]) / part for side in sides]
        if counts[1] < FEWEST_TEXTS:
            return _skipped("no_shared_phrases", "Too few test rows share a phrase with training.")
        if counts[0] < FEWEST_TEXTS:
            return _skipped(
                "no_shared_phrases", "Too few test rows have only phrases of their own."
            )
        fresh, familiar = (
            self.leaders.measure(
                Scoreboard(run.corpus, run.splits, side),
                self.leaders.outcomes(run),
                round(side.sum(1).mean()),
            )
            for side in sides
        )
        return Check(
            **dict(fresh.standing),
            check="no_shared_phrases",
            change=fresh.against(familiar),
            against=familiar.standing,
        )

    def _apart_from(self, rows: Mask) -> Mask:
        """The rows that the experiment's own splits would allow on the other side."""
        units = self.run.splits.units
        return apart_from(rows, self.run.corpus.groups, *([] if units is None else [units]))

    def _refit(
        self, name: CheckName, train: Mask, test: Mask, units: Rows | None, progress: Progress
    ) -> Check:
        """No row is tested twice, so the predictions are scored like a pretrained system's."""
        run, tested = self.run, np.asarray(test.any(0))
        if min(different_texts(run, rows) for rows in (*train, tested)) < FEWEST_TEXTS:
            return _skipped(name, _TOO_FEW)
        splits = Splits(train, test, run.splits.seed, units=units)
        refitted = run.as_scored(run.system_runner.run(self.trained, splits, progress), splits)
        outcomes = [Outcome(refitted.predicted.max(0)), *self.leaders.outcomes(run)[1:]]
        board = Scoreboard(run.corpus, splits, tested)
        standing = self.leaders.measure(board, outcomes, int(tested.sum())).standing
        # The two share rows, so taking them as independent errs on the wide side.
        change = independent_difference(_headline(standing), _headline(self.usual))
        return Check(**dict(standing), check=name, change=change, against=self.usual)


def _early_and_late(moments: Moments) -> tuple[Mask, Mask] | None:
    """None if most rows have no date, or all have the same. Rows of one moment stay together."""
    known = np.sort(moments[~np.isnat(moments)])
    if 2 * len(known) < len(moments) or known[0] == known[-1]:
        return None
    cut = max(known[int(_EARLY_SHARE * len(known))], known[known > known[0]][0])
    return moments < cut, moments >= cut


def _skipped(name: CheckName, reason: str) -> Check:
    blank = dict(unmeasured(0, reason))
    return Check(**blank, check=name, change=Effect(reason=reason), against=None, reason=reason)


def _headline(standing: Standing) -> Estimate:
    return standing.trained if standing.pretrained.value is None else standing.lead


def _outcome(check: Check, usual: Standing) -> CheckOutcome:
    if check.change.p_value is None:
        return "not_tested"
    # The result is a lead in one direction, a lone system's score, or that neither side leads.
    result = _headline(usual)
    direction = int((result.low or 0) > 0) if usual.pretrained.value is None else usual.lead.sign
    weakened = check.change.sign not in (0, direction)
    if weakened and abs(check.change.value or 0) >= _WORTH_A_CAVEAT:
        return "did_not_hold"
    before, after = (direction * (x.value or 0) for x in (result, _headline(check)))
    return "held" if after >= _LEAST_KEPT * before else "not_tested"


def _answer(checks: list[Check]) -> str:
    """To the study's question, the worst news first."""
    if all(check.change.p_value is None for check in checks):
        return f"It could not be tested. {checks[0].change.reason}"
    sentences = []
    for outcome, words in _OUTCOMES.items():
        if places := [_BRIEFLY[x.check] for x in checks if x.outcome == outcome]:
            joined = listed(places) if outcome == "held" else " or ".join(places)
            sentences.append(f"{words} {joined}.")
    return " ".join(sentences)


def _detail(check: Check, leaders: Leaders) -> str:
    assert check.against is not None
    opening = f"On {check.where}, {leaders.clause(_headline(check))}"
    before = _before(check, leaders)
    if check.outcome == "not_tested":
        return f"{opening}, whereas {before}. There are too few rows to tell that from chance."
    if not check.change.sign:
        return f"{opening}, and {before}: a difference {may_be_chance(check.change)}."
    if check.outcome == "held" or not check.against.lead.sign:
        return f"{opening}, whereas {before}."
    if check.lead.sign == check.against.lead.sign:
        return f"{opening}, whereas {before}: the lead remains, but not at that size."
    ending = "the lead changes sides" if check.lead.sign else "that lead may not carry over"
    return f"{opening}, whereas {before}: {ending}."


def _before(check: Check, leaders: Leaders) -> str:
    assert check.against is not None
    shared = check.check == "no_shared_phrases"
    where = "on rows that do share one" if shared else "under the usual splits"
    return f"{where} {leaders.clause(_headline(check.against), briefly=True)}"


def show(found: Robustness) -> Iterator[Block]:
    assert found.usual is not None
    symbol, made = SYMBOLS[found.metric], [check for check in found.checks if not check.reason]
    rows = [("The usual splits", found.usual, Estimate()), *((x.title, x, x.change) for x in made)]
    if made:
        yield dot_chart(
            (dot for title, standing, _ in rows for dot in found.dots(standing, title)),
            f"The leaders' {symbol} under harder splits",
            "Random splits test on texts much like the training ones. Texts in real use may be "
            "later, or about something else.",
        )
        yield found.note_on_scores()
    yield from (Note(f"{x.title}: not tested. {x.reason}") for x in found.checks if x.reason)
    yield ReportTable(
        "robustness",
        f"Scores under harder splits, in {symbol}",
        [Column("Tested on"), *found.columns(), Column("Change", "estimate")],
        [[title, *found.cells(standing), change] for title, standing, change in rows],
        folded=True,
    )


ROBUSTNESS = Study(
    name="robustness",
    title="Does the result survive harder tests?",
    description="Tests the two leaders on later rows, on new targets, and on texts that share no "
    "phrase with those that were trained on.",
    document=Robustness,
    run=study,
    show=show,
    cost=0.1,
    unasked=True,
)
