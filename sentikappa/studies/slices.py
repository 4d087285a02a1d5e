"""Where in the corpus the trained system's lead is larger or smaller."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.arrays import Floats, Mask, Rows
from sentikappa.core.config import Element
from sentikappa.core.dates import DateOrder, holds_dates, read_dates
from sentikappa.core.elements import ELEMENT_NAMES, MARKS, count_elements
from sentikappa.core.findings import Effect, adjust
from sentikappa.core.phrasing import counted, figure, shortened, unsigned
from sentikappa.core.progress import Progress
from sentikappa.core.values import group_values
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.report.blocks import Block, Note
from sentikappa.report.dot_charts import Dot, dot_chart
from sentikappa.report.tables import Column, ReportTable
from sentikappa.studies.definition import Study
from sentikappa.studies.leaders import (
    FEWEST_TEXTS,
    ONE_KIND,
    LeaderComparison,
    Leaders,
    Standing,
    different_texts,
    first_splits,
    unmeasured,
)
from sentikappa.studies.targets import number_targets
from sentikappa.studies.traits import ENGLISH_ONLY, traits_of

_By: TypeAlias = Literal[Element, "readability", "misspelling", "length", "target", "column"]

_MOST_VALUES = 20
_FEWEST_UNITS = 5


class Slice(Standing):
    by: _By
    column: str | None = Field(None, description="The dataset's column, where `by` is `column`.")
    slice: str
    contrast: Effect = Field(description="The lead here − the lead on all other rows.")

    @property
    def way(self) -> str:
        return _way(self.by, self.column)


class Slices(LeaderComparison):
    name: Literal["slices"] = "slices"
    slices: list[Slice] = Field([])
    left_out: dict[str, str] = Field({}, description="Ways of slicing that do not apply, and why.")


class _Slicing(NamedTuple):
    by: _By
    parts: dict[str, Mask]
    reason: str = "The texts do not differ in this."
    """Why it is left out if it has under two parts."""
    column: str | None = None


def study(run: Run, progress: Progress) -> Slices:
    leaders, run = Leaders.of(run), first_splits(run)
    if not leaders.present:
        reason = "It could not be tested: no system has a defined score."
        return Slices(**leaders.fields, findings=[reason], reason=reason)
    advance = progress.stage("slicing", 7 + len(run.protocol.slice_by))
    slices: list[Slice] = []
    contrasted: list[Slice] = []
    mirrored, left_out, scored = [], {}, run.splits.scored
    for slicing in _slicings(run):
        parts = {name: rows & scored for name, rows in slicing.parts.items() if rows[scored].any()}
        if len(parts) < 2:
            key = _way(slicing.by, slicing.column) if slicing.column else slicing.by
            left_out[key] = slicing.reason
            continue
        found = [_slice(run, leaders, slicing, name, rows) for name, rows in parts.items()]
        slices += found
        # Two slices that make up the corpus have one contrast between them, so one test.
        if len(parts) == 2 and np.logical_or(*parts.values())[scored].all():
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
        left_out=left_out,
        findings=_findings(contrasted, leaders),
        evidence=any(part.contrast.sign for part in contrasted),
    )


def _slicings(run: Run) -> Iterator[_Slicing]:
    traits = traits_of(run.system_runner.inputs)
    for element in MARKS:
        has, noun = count_elements(traits.texts, [element]) > 0, ELEMENT_NAMES[element]
        yield _Slicing(element, {f"with {noun}": has, f"without {noun}": ~has})
    if traits.english:
        ease = traits.bare_ease.flesch_reading_ease
        yield _Slicing("readability", _thirds(ease.round(1), "with reading ease {}".format))
        misspelled = (100 * traits.misspelled).round(1)
        yield _Slicing("misspelling", _thirds(misspelled, "with {}% of words misspelled".format))
    else:
        yield _Slicing("readability", {}, ENGLISH_ONLY)
        yield _Slicing("misspelling", {}, ENGLISH_ONLY)
    yield _Slicing("length", _thirds(traits.lengths, "of {} words".format))
    parts = _commonest(*number_targets(run.corpus.inputs), "about {}".format)
    yield _Slicing("target", parts, "The rows do not have targets of their own.")
    for column in run.protocol.slice_by:
        parts = _by_column(column, run.corpus.columns[column], run.protocol.date_order)
        yield _Slicing("column", parts, "The rows do not differ in it.", column)


def _by_column(column: str, cells: Sequence[str], order: DateOrder | None) -> dict[str, Mask]:
    """By value, or by thirds if it holds many different dates or numbers."""
    values, places = group_values(cells)

    def wording(value: str) -> str:
        return f"whose “{column}” is {value}"

    if len(values) > _MOST_VALUES:
        with suppress(InvalidInput, ValueError):
            if not holds_dates(column, cells):
                return _thirds(np.array([float(x or "nan") for x in values])[places], wording)
            days = read_dates(cells, column, order).moments.astype("datetime64[D]")
            numbers = np.where(np.isnat(days), np.nan, days.astype(np.int64))
            return _thirds(numbers, wording, lambda day: str(np.datetime64(int(day), "D")))
    return _commonest(values, places, wording)


def _commonest(values: list[str], places: Rows, wording: Callable[[str], str]) -> dict[str, Mask]:
    commonest = np.argsort(-np.bincount(places), kind="stable")[: min(len(values), _MOST_VALUES)]
    return {wording(f"“{shortened(values[x], 60)}”"): places == x for x in commonest.tolist()}


def _thirds(
    values: Floats,
    wording: Callable[[str], str],
    written: Callable[[float], str] = "{:.10g}".format,
) -> dict[str, Mask]:
    """Equal values stay together, so a measure with many ties gives uneven or fewer parts."""
    known = values[~np.isnan(values)]
    if not known.size:
        return {}
    cuts = np.unique(np.quantile(known, [1 / 3, 2 / 3], method="lower"))
    parts = {}
    for low, high in zip([-np.inf, *cuts], [*cuts, np.inf], strict=True):
        if (rows := (values > low) & (values <= high)).any():
            ends = dict.fromkeys(map(written, (values[rows].min(), values[rows].max())))
            parts[wording(" to ".join(ends))] = rows
    return parts


def _slice(run: Run, leaders: Leaders, slicing: _Slicing, name: str, rows: Mask) -> Slice:
    count, outcomes, others = int(rows.sum()), leaders.outcomes(run), run.splits.scored & ~rows
    if lacking := _lacking(run, rows):
        reason = f"It needs {lacking}."
        standing, contrast = unmeasured(count, reason), Effect(reason=reason)
    else:
        inside = leaders.measure(Scoreboard(run.corpus, run.splits, rows), outcomes, count)
        standing = inside.standing
        if len(outcomes) < 2:
            contrast = Effect(reason=ONE_KIND)
        elif lacking := _lacking(run, others):
            contrast = Effect(reason=f"It needs {lacking} outside the slice.")
        else:
            board = Scoreboard(run.corpus, run.splits, others)
            contrast = inside.against(leaders.measure(board, outcomes, int(others.sum())))
    return Slice(
        **dict(standing), by=slicing.by, column=slicing.column, slice=name, contrast=contrast
    )


def _lacking(run: Run, rows: Mask) -> str | None:
    if different_texts(run, rows) < FEWEST_TEXTS:
        return f"{FEWEST_TEXTS} different texts"
    # One author's rows are tested whole or not at all, so the splits cannot show their variance.
    if run.splits.units is not None and len(np.unique(run.splits.units[rows])) < _FEWEST_UNITS:
        return f"{_FEWEST_UNITS} values of “{run.protocol.split_by}”"
    return None


def _way(by: str, column: str | None = None) -> str:
    return f"“{column}”" if column else ELEMENT_NAMES.get(by, by)


def _findings(slices: list[Slice], leaders: Leaders) -> list[str]:
    if len(leaders.present) < 2:
        return [f"It could not be tested. {ONE_KIND}"]
    tested = [part for part in slices if part.contrast.p_value is not None]
    if not tested:
        return ["It could not be tested: there are too few texts or splits to compare slices."]
    findings = []
    if moved := [part for part in tested if part.contrast.sign]:
        part = min(moved, key=lambda part: part.contrast.p_value or 0)
        others = f"; {len(moved)} slices differ beyond chance" if moved[1:] else ""
        favoured = leaders.present[part.contrast.sign < 0].title
        findings.append(
            f"On rows {part.slice}, {leaders.clause(part.lead)}. They favour {favoured} more than "
            f"the other rows do, by {figure(unsigned(part.contrast))}{others}."
        )
    telling = {part.way for part in moved}
    if steady := dict.fromkeys(part.way for part in tested if part.way not in telling):
        findings.append(f"No evidence that {leaders.subject} varies with {' or '.join(steady)}.")
    return findings


def show(found: Slices) -> Iterator[Block]:
    symbol, both = SYMBOLS[found.metric], len(found.titles) == 2
    shown = [x.lead if both else x.trained if found.trained else x.pretrained for x in found.slices]
    dots = [
        Dot(x.slice, estimate, "other", f"By {x.way}", counted(x.rows, "row"))
        for x, estimate in zip(found.slices, shown, strict=True)
    ]
    if both:
        yield dot_chart(
            dots,
            "The gap between {} and {}, by kind of text".format(*found.titles),
            f"In {symbol}. A solid mark says that one system leads in that slice, not that the "
            "slice differs from the rest.",
            ("← pretrained better", "trained better →"),
        )
    else:
        yield dot_chart(dots, f"The {symbol} of {found.titles[0]}, by kind of text")
    by_reason = defaultdict(list)
    for by, reason in found.left_out.items():
        by_reason[reason].append(_way(by))
    yield from (Note(f"Not sliced by {', '.join(x)}. {reason}") for reason, x in by_reason.items())
    yield ReportTable(
        "slices",
        f"Scores within slices, in {symbol}",
        [Column("Slice"), *found.columns(), Column("Against other rows", "effect")],
        [[x.slice, *found.cells(x), x.contrast] for x in found.slices],
        folded=True,
    )


SLICES = Study(
    name="slices",
    title="On which texts does each side do better?",
    description="Compares the two leaders on short and long texts, easy and hard ones, those with "
    "and without hashtags, by target, and by any columns that you name.",
    document=Slices,
    run=study,
    show=show,
    cost=0.2,
    runs_systems=False,
)
