"""Where in the corpus the trained system's lead is larger or smaller."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from sentikappa.core.arrays import Floats, Mask
from sentikappa.core.config import Element
from sentikappa.core.elements import MARKS, count_elements
from sentikappa.core.findings import Effect, Slice, Slices
from sentikappa.core.phrasing import figure, listed, shortened, unsigned
from sentikappa.core.progress import Progress
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.studies.definition import Study
from sentikappa.studies.effects import adjust, effect
from sentikappa.studies.leaders import (
    FEWEST_TEXTS,
    ONE_KIND,
    Leaders,
    different_texts,
    first_splits,
    unmeasured,
)
from sentikappa.studies.targets import number_targets
from sentikappa.studies.traits import ENGLISH_ONLY, traits_of

_By: TypeAlias = Literal[Element, "readability", "misspelling", "length", "target"]

_MOST_TARGETS = 20
_NOUNS: dict[Element, str] = {"hashtags": "hashtags", "mentions": "mentions", "urls": "links"}
_TOO_FEW = f"It needs {FEWEST_TEXTS} different texts."


class _Slicing(NamedTuple):
    by: _By
    parts: dict[str, Mask]
    reason: str = "The texts do not differ in this."
    """Why it is left out if it has under two parts."""


def study(run: Run, progress: Progress) -> Slices:
    leaders, run = Leaders.of(run), first_splits(run)
    if not leaders.present:
        reason = "No system has a defined score, so there is no evidence."
        return Slices(**leaders.fields, findings=[reason], reason=reason)
    advance = progress.stage("slicing", 7)
    slices: list[Slice] = []
    contrasted: list[Slice] = []
    mirrored, left_out = [], {}
    for by, parts, reason in _slicings(run):
        parts = {name: rows for name, rows in parts.items() if rows.any()}
        if len(parts) < 2:
            left_out[by] = reason
            continue
        found = [_slice(run, leaders, by, name, rows) for name, rows in parts.items()]
        slices += found
        # Two slices that make up the corpus have one contrast between them, so one test.
        if len(parts) == 2 and np.logical_or(*parts.values()).all():
            mirrored.append(found)
            found = found[:1]
        contrasted += found
        advance(1)
    adjust(part.lead for part in slices)
    adjust(part.contrast for part in contrasted)
    for first, second in mirrored:
        second.contrast.p_value = first.contrast.p_value
    return Slices(
        **leaders.fields,
        slices=slices,
        left_out={str(by): reason for by, reason in left_out.items()},
        findings=_findings(contrasted, leaders),
        evidence=any(part.contrast.sign for part in contrasted),
    )


def _slicings(run: Run) -> Iterator[_Slicing]:
    traits = traits_of(run.system_runner.inputs)
    for element in MARKS:
        has, noun = count_elements(traits.texts, [element]) > 0, _NOUNS[element]
        yield _Slicing(element, {f"with {noun}": has, f"without {noun}": ~has})
    if traits.english:
        ease = traits.bare_ease.flesch_reading_ease
        yield _Slicing("readability", _thirds(ease, "with reading ease {}"))
        yield _Slicing(
            "misspelling", _thirds(100 * traits.misspelled, "with {}% of words misspelled")
        )
    else:
        yield _Slicing("readability", {}, ENGLISH_ONLY)
        yield _Slicing("misspelling", {}, ENGLISH_ONLY)
    yield _Slicing("length", _thirds(traits.lengths, "of {} words"))
    names, targets = number_targets(run.corpus.inputs)
    commonest = np.argsort(-np.bincount(targets), kind="stable")[: min(len(names), _MOST_TARGETS)]
    parts = {f"about “{shortened(names[x], 60)}”": targets == x for x in commonest.tolist()}
    yield _Slicing("target", parts, "The rows do not have targets of their own.")


def _thirds(values: Floats, wording: str) -> dict[str, Mask]:
    """Equal values stay together, so a measure with many ties gives uneven or fewer parts."""
    known = values[~np.isnan(values)]
    if not known.size:
        return {}
    values = values.round(1)
    cuts = np.unique(np.quantile(known.round(1), [1 / 3, 2 / 3], method="lower"))
    bounds = zip([-np.inf, *cuts], [*cuts, np.inf], strict=True)
    parts = ((values > low) & (values <= high) for low, high in bounds)
    return {wording.format(_span(values[rows])): rows for rows in parts if rows.any()}


def _span(values: Floats) -> str:
    low, high = values.min(), values.max()
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def _slice(run: Run, leaders: Leaders, by: _By, name: str, rows: Mask) -> Slice:
    count, outcomes = int(rows.sum()), leaders.outcomes(run)
    if different_texts(run, rows) < FEWEST_TEXTS:
        standing, contrast = unmeasured(count, _TOO_FEW), Effect(reason=_TOO_FEW)
        return Slice(**dict(standing), by=by, slice=name, contrast=contrast)
    inside = leaders.measure(Scoreboard(run.corpus, run.splits, rows), outcomes, count)
    if len(outcomes) < 2:
        contrast = Effect(reason=ONE_KIND)
    elif different_texts(run, ~rows) < FEWEST_TEXTS:
        contrast = Effect(reason=f"It needs {FEWEST_TEXTS} different texts outside the slice.")
    else:
        board = Scoreboard(run.corpus, run.splits, ~rows)
        outside = leaders.measure(board, outcomes, len(rows) - count)
        contrast = effect(inside.method, inside.values - outside.values)
    return Slice(**dict(inside.standing), by=by, slice=name, contrast=contrast)


def _findings(slices: list[Slice], leaders: Leaders) -> list[str]:
    if len(leaders.present) < 2:
        return [f"No evidence on where one side leads. {ONE_KIND}"]
    tested = [part for part in slices if part.contrast.p_value is not None]
    if not tested:
        return ["No evidence either way: there are too few texts or splits to compare slices."]
    findings = []
    if moved := [part for part in tested if part.contrast.sign]:
        part = min(moved, key=lambda part: part.contrast.p_value or 0)
        others = f"; {len(moved)} slices differ beyond chance" if moved[1:] else ""
        favoured = leaders.present[part.contrast.sign < 0].name
        findings.append(
            f"On texts {part.slice}, {leaders.stand(part.lead)}. They favour {favoured} more than "
            f"the other texts do, by {figure(unsigned(part.contrast))}{others}."
        )
    telling = {part.by for part in moved}
    if steady := dict.fromkeys(part.by for part in tested if part.by not in telling):
        ways = listed(by.replace("urls", "links") for by in steady)
        findings.append(f"No evidence that {leaders.subject} varies with {ways}.")
    return findings


SLICES = Study(
    name="slices",
    description="The trained − pretrained difference by element, readability, misspelling, length "
    "and target.",
    document=Slices,
    run=study,
    cost=0.2,
)
