"""Every system again without hashtags, mentions and links."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np
from pydantic import Field

from sentikappa.core.agreement import METRICS, SYMBOLS
from sentikappa.core.config import Element
from sentikappa.core.corpus import Texts
from sentikappa.core.elements import ELEMENT_NAMES, MARKS, strip_elements
from sentikappa.core.findings import Effect, adjust, effect
from sentikappa.core.phrasing import counted, figure, may_be_chance, unsigned
from sentikappa.core.progress import Progress
from sentikappa.core.results import Document, Estimate
from sentikappa.core.systems import Kind
from sentikappa.evaluation.compared_systems import Outcome
from sentikappa.evaluation.run import PreparedRun, Run
from sentikappa.evaluation.titles import title_of
from sentikappa.report.blocks import Block
from sentikappa.report.dot_charts import Dot, dot_chart
from sentikappa.report.tables import SYSTEM, Column, ReportTable
from sentikappa.studies.definition import Study
from sentikappa.studies.leaders import (
    GAP,
    ONE_KIND,
    LeaderComparison,
    Leaders,
    first_splits,
)

_Removed: TypeAlias = Literal[Element, "all"]

_WORDS = ELEMENT_NAMES | {"all": "hashtags, mentions and links"}
_SHORT_WORDS = ELEMENT_NAMES | {"all": "all three"}
_FEW_ROWS = 10
_UPLOADED = "Uploaded predictions cannot be asked about changed texts."
_UNCHANGED = "No text has such an element."


class AblatedSystem(Document):
    system: str
    kind: Kind
    score: Estimate = Field(description="Without the elements.")
    change: Effect = Field(description="Without − with.")


class Removal(Document):
    removed: Literal[Element, "all"]
    rows_changed: int
    systems: list[AblatedSystem]
    lead: Estimate = Field(description="Trained − pretrained, without the elements.")
    lead_change: Effect = Field(description="Without − with.")


class Ablation(LeaderComparison):
    name: Literal["ablation"] = "ablation"
    repeats: int
    lead: Estimate = Field(description="Trained − pretrained, with nothing removed.")
    removals: list[Removal]


def variants(prepared: PreparedRun) -> dict[_Removed, Texts]:
    inputs = prepared.system_runner.inputs
    singly: dict[_Removed, Texts] = {x: strip_elements(inputs, [x]) for x in MARKS}
    return singly | {"all": strip_elements(inputs, list(MARKS))}


def study(run: Run, progress: Progress) -> Ablation:
    leaders, run = Leaders.of(run), first_splits(run)
    stripped = variants(run)
    removals: dict[_Removed, Removal] = {}
    measured = []
    for (removed, inputs), part in zip(stripped.items(), progress.parts(1, 1, 1, 1), strict=True):
        # Where a corpus has one kind of element, removing all kinds is no further test.
        twin = next((x for x in removals if stripped[x].texts == inputs.texts), None)
        if twin:
            removals[removed] = removals[twin].model_copy(update={"removed": removed})
        else:
            removals[removed] = _remove(run, leaders, removed, inputs, part)
            measured.append(removals[removed])
    changes = [system.change for removal in measured for system in removal.systems]
    changes += [removal.lead_change for removal in measured]
    adjust(changes)
    lead = Estimate(reason=ONE_KIND)
    if len(leaders.present) == 2:
        lead = _lead(run, leaders, leaders.outcomes(run))
    return Ablation(
        **leaders.fields,
        repeats=len(run.splits),
        lead=lead,
        removals=list(removals.values()),
        findings=_findings(measured, leaders, lead),
        evidence=any(change.sign for change in changes),
    )


def _remove(
    run: Run, leaders: Leaders, removed: _Removed, inputs: Texts, progress: Progress
) -> Removal:
    changed = np.flatnonzero(run.changed_rows(inputs))
    metric, board = run.protocol.metric, run.scoreboard
    systems, after = [], {}
    parts = progress.parts(*(1 if system.lexicon else 8 for system in run.compared_systems))
    for system, part in zip(run.compared_systems, parts, strict=True):
        before = run.as_scored(run.outcomes[system.name])
        if not changed.size:
            after[system.name] = before
            score, change = board.score(before, metric), Effect(value=0, reason=_UNCHANGED)
        elif not system.reads_new_texts:
            score, change = Estimate(reason=_UPLOADED), Effect(reason=_UPLOADED)
        else:
            after[system.name] = outcome = run.as_scored(run.rerun(system, inputs, part))
            score, change = board.score(outcome, metric), board.effect(outcome, before, metric)
        systems.append(
            AblatedSystem(system=system.name, kind=system.kind, score=score, change=change)
        )
    outcomes = [after[leader.name] for leader in leaders.present if leader.name in after]
    reason = ONE_KIND if len(leaders.present) < 2 else _UPLOADED
    lead, lead_change = Estimate(reason=reason), Effect(reason=reason)
    if len(outcomes) == 2:
        lead, lead_change = _lead(run, leaders, outcomes), Effect(value=0, reason=_UNCHANGED)
        if changed.size:
            stacks, method = board.tables(*outcomes, *leaders.outcomes(run))
            lead_change = effect(
                method.floored(METRICS[metric], *stacks),
                np.array([1, -1, -1, 1]) @ METRICS[metric](stacks),
            )
    return Removal(
        removed=removed,
        rows_changed=len(changed),
        systems=systems,
        lead=lead,
        lead_change=lead_change,
    )


def _lead(run: Run, leaders: Leaders, outcomes: list[Outcome]) -> Estimate:
    trained, pretrained = outcomes
    differences = run.scoreboard.differences(trained, pretrained, [leaders.metric])
    return differences[leaders.metric].estimate


def _findings(removals: list[Removal], leaders: Leaders, lead: Estimate) -> list[str]:
    symbol = SYMBOLS[leaders.metric]
    if not any(removal.rows_changed for removal in removals):
        return ["No text has a hashtag, mention or link to remove."]
    changes = [(removal, system) for removal in removals for system in removal.systems]
    if all(system.change.p_value is None for _, system in changes):
        reason = next(system.change.reason for removal, system in changes if removal.rows_changed)
        return [f"It could not be tested. {reason}"]
    holding = max(removal.rows_changed for removal in removals)
    if holding < _FEW_ROWS and not any(system.change.sign for _, system in changes):
        return [f"It could not be tested: they stand in only {counted(holding, 'row')}."]
    findings = []
    if moved := [pair for pair in changes if pair[1].change.sign]:
        removal, system = max(moved, key=lambda pair: abs(pair[1].change.value or 0))
        others = f", the largest of {len(moved)} changes beyond chance" if moved[1:] else ""
        findings.append(
            f"Without {_WORDS[removal.removed]}, the {symbol} of {title_of(system.system)} "
            f"changes by {figure(system.change)}{others}."
        )
    else:
        measured = [pair for pair in changes if pair[1].change.p_value is not None]
        removal, system = max(measured, key=lambda pair: abs(pair[1].change.value or 0))
        findings.append(
            f"No evidence that they move any system's {symbol}. The largest change, for "
            f"{title_of(system.system)} without {_WORDS[removal.removed]}, is "
            f"{figure(system.change)}, {may_be_chance(system.change)}."
        )
    if shifted := [removal for removal in removals if removal.lead_change.sign]:
        removal = max(shifted, key=lambda removal: abs(removal.lead_change.value or 0))
        findings.append(
            f"Without {_WORDS[removal.removed]}, {leaders.clause(removal.lead)}, whereas with them "
            f"{leaders.clause(lead, briefly=True)}."
        )
    elif tested := [removal for removal in removals if removal.lead_change.p_value is not None]:
        removal = max(tested, key=lambda removal: abs(removal.lead_change.value or 0))
        findings.append(
            f"No evidence that these elements account for {leaders.subject}. With them "
            f"{leaders.clause(lead, briefly=True)}, and without {_WORDS[removal.removed]} "
            f"{leaders.clause(removal.lead, briefly=True)}. That is the largest change, "
            f"{figure(unsigned(removal.lead_change))}, {may_be_chance(removal.lead_change)}."
        )
    return findings


def show(found: Ablation) -> Iterator[Block]:
    if not any(removal.rows_changed for removal in found.removals):
        return
    symbol, without, change = SYMBOLS[found.metric], Column("Without"), Column("Change", "effect")
    scores = [
        (_SHORT_WORDS[x.removed], x.rows_changed, y) for x in found.removals for y in x.systems
    ]
    yield dot_chart(
        (
            Dot(title_of(x.system), x.change, x.kind, f"Without {what} ({counted(rows, 'row')})")
            for what, rows, x in scores
            if rows
        ),
        f"Change in {symbol} when an element is removed",
        "The systems were run again on the stripped texts. A score that falls had been drawing on "
        "that element.",
        ("← worse without", "better without →"),
    )
    yield ReportTable(
        "ablation",
        f"Scores without each element, in {symbol}",
        [without, SYSTEM, Column("Rows changed", "number", 0), Column("Score", "estimate"), change],
        [[what, x.system, rows, x.score, x.change] for what, rows, x in scores],
        folded=True,
    )
    if len(found.titles) == 2:
        yield ReportTable(
            "ablation_lead",
            "The score of {} less that of {}, without each element".format(*found.titles),
            [without, Column(f"{GAP}, in {symbol}", "estimate"), change],
            [[_SHORT_WORDS[x.removed], x.lead, x.lead_change] for x in found.removals],
            folded=True,
        )


ABLATION = Study(
    name="ablation",
    title="Do hashtags, mentions and links matter?",
    description="Runs every system again without hashtags, mentions, links, and all three.",
    document=Ablation,
    run=study,
    show=show,
    cost=4,
    other_texts=lambda prepared: list(variants(prepared).values()),
)
