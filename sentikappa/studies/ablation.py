"""Every system again without hashtags, mentions and links."""

from typing import Literal, TypeAlias

import numpy as np

from sentikappa.core.agreement import METRICS, SYMBOLS
from sentikappa.core.arrays import Rows
from sentikappa.core.config import Element
from sentikappa.core.corpus import Texts
from sentikappa.core.elements import MARKS, strip_elements
from sentikappa.core.findings import AblatedSystem, Ablation, Effect, Removal
from sentikappa.core.phrasing import figure, may_be_chance, unsigned
from sentikappa.core.progress import Progress
from sentikappa.core.results import Estimate
from sentikappa.evaluation.contenders import Contender, GivenAnswers, Outcome
from sentikappa.evaluation.run import PreparedRun, Run
from sentikappa.evaluation.system_runner import SystemRunner
from sentikappa.studies.definition import Study
from sentikappa.studies.effects import adjust, effect
from sentikappa.studies.leaders import ONE_KIND, Leaders, first_splits

_Removed: TypeAlias = Literal[Element, "all"]

_WORDS: dict[_Removed, str] = {
    "hashtags": "hashtags",
    "mentions": "mentions",
    "urls": "links",
    "all": "hashtags, mentions and links",
}
_UPLOADED = "Uploaded predictions cannot be asked about changed texts."
_UNCHANGED = "No text has such an element."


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
    pairs = zip(run.system_runner.inputs.texts, inputs.texts, strict=True)
    changed = np.flatnonzero([before != after for before, after in pairs])
    metric, board = run.protocol.metric, run.scoreboard
    systems, after = [], {}
    parts = progress.parts(*(1 if contender.lexicon else 8 for contender in run.contenders))
    for contender, part in zip(run.contenders, parts, strict=True):
        before = run.as_scored(run.outcomes[contender.name])
        if not changed.size:
            after[contender.name] = before
            score, change = board.score(before, metric), Effect(value=0, reason=_UNCHANGED)
        elif isinstance(contender.runner, GivenAnswers):
            score, change = Estimate(reason=_UPLOADED), Effect(reason=_UPLOADED)
        else:
            after[contender.name] = outcome = _rerun(run, contender, inputs, changed, part)
            estimate, p_value = board.differences(outcome, before, [metric])[metric]
            score, change = board.score(outcome, metric), Effect(**dict(estimate), p_value=p_value)
        systems.append(
            AblatedSystem(system=contender.name, kind=contender.kind, score=score, change=change)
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


def _rerun(
    run: Run, contender: Contender, inputs: Texts, changed: Rows, progress: Progress
) -> Outcome:
    if contender.kind == "trained":
        return run.as_scored(SystemRunner(run.corpus, inputs).run(contender, run.splits, progress))
    asked = SystemRunner(run.corpus.take(changed), inputs.take(changed))
    predicted = run.outcomes[contender.name].predicted.copy()
    predicted[changed] = asked.run(contender, run.splits, progress).predicted
    return run.as_scored(Outcome(predicted))


def _lead(run: Run, leaders: Leaders, outcomes: list[Outcome]) -> Estimate:
    trained, pretrained = outcomes
    differences = run.scoreboard.differences(trained, pretrained, [leaders.metric])
    return differences[leaders.metric].estimate


def _findings(removals: list[Removal], leaders: Leaders, lead: Estimate) -> list[str]:
    symbol = SYMBOLS[leaders.metric]
    if not any(removal.rows_changed for removal in removals):
        return ["No text has a hashtag, mention or link to remove, so there is no evidence."]
    changes = [(removal, system) for removal in removals for system in removal.systems]
    if all(system.change.p_value is None for _, system in changes):
        reason = next(system.change.reason for removal, system in changes if removal.rows_changed)
        return [f"No evidence either way: no change could be tested. {reason}"]
    findings = []
    if moved := [pair for pair in changes if pair[1].change.sign]:
        removal, system = max(moved, key=lambda pair: abs(pair[1].change.value or 0))
        others = f", the largest of {len(moved)} changes beyond chance" if moved[1:] else ""
        findings.append(
            f"Without {_WORDS[removal.removed]}, the {symbol} of {system.system} changes by "
            f"{figure(system.change)}{others}."
        )
    else:
        findings.append(f"No evidence that removing {_WORDS['all']} moves any system's {symbol}.")
    if shifted := [removal for removal in removals if removal.lead_change.sign]:
        removal = max(shifted, key=lambda removal: abs(removal.lead_change.value or 0))
        findings.append(
            f"Without {_WORDS[removal.removed]}, {leaders.stand(removal.lead)}, whereas with them "
            f"{leaders.stand(lead, briefly=True)}."
        )
    elif tested := [removal for removal in removals if removal.lead_change.p_value is not None]:
        removal = max(tested, key=lambda removal: abs(removal.lead_change.value or 0))
        findings.append(
            f"No evidence that these elements account for {leaders.subject}. With them "
            f"{leaders.stand(lead, briefly=True)}, and without {_WORDS[removal.removed]} "
            f"{leaders.stand(removal.lead, briefly=True)}. That is the largest change, "
            f"{figure(unsigned(removal.lead_change))}, {may_be_chance(removal.lead_change)}."
        )
    return findings


ABLATION = Study(
    name="ablation",
    description="Every system again without hashtags, mentions, links, and all three.",
    document=Ablation,
    run=study,
    cost=4,
    other_texts=lambda prepared: list(variants(prepared).values()),
)
