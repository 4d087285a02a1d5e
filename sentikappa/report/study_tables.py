"""The tables of each study."""

from collections.abc import Iterator
from functools import singledispatch

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.findings import (
    Ablation,
    ContextTerms,
    Findings,
    LeaderComparison,
    LearningCurve,
    Robustness,
    Slices,
    Standing,
    TextProfile,
)
from sentikappa.core.results import Estimate
from sentikappa.report.result_tables import SYSTEM
from sentikappa.report.tables import Column, ReportTable
from sentikappa.report.wording import CHECKS, COUNTED_ELEMENTS, ELEMENTS, USUAL_SPLITS

_ROWS = Column("Rows", "number", 0)
_GAP = "Trained − pretrained"
_UNKNOWN = Estimate(reason="Labels needed are given only where the trained system clearly passes.")
_READABILITY = {
    "flesch_reading_ease": "Flesch reading ease (higher is easier)",
    "dale_chall": "Dale–Chall (higher is harder)",
    "consensus_grade": "US school grade",
}


@singledispatch
def study_sheets(study: Findings) -> Iterator[ReportTable]:
    """A study with no tables of its own is shown by its findings alone."""
    yield from ()


@study_sheets.register
def _learning_curve(study: LearningCurve) -> Iterator[ReportTable]:
    symbol = SYMBOLS[study.metric]
    yield ReportTable(
        "break_even",
        "Labels needed to draw level with each pretrained system",
        [
            Column("Trained"),
            Column("Pretrained"),
            Column("Labels needed", "estimate", 0),
            Column(f"{_GAP} at the largest size", "effect"),
            Column("Outcome"),
        ],
        [
            [x.trained, x.pretrained, x.labels if x.passes else _UNKNOWN, x.lead, x.status]
            for x in study.break_even
        ],
    )
    yield ReportTable(
        "learning_curve",
        f"Scores by training size, in {symbol}",
        [
            SYSTEM,
            Column("Labels", "number", 0),
            Column("Share of corpus", "share"),
            Column("On training rows", "estimate"),
            Column("On test rows", "estimate"),
        ],
        [
            [curve.system, x.size, x.share, x.train, x.test]
            for curve in study.curves
            for x in curve.points
        ],
    )


@study_sheets.register
def _ablation(study: Ablation) -> Iterator[ReportTable]:
    if not any(removal.rows_changed for removal in study.removals):
        return
    symbol = SYMBOLS[study.metric]
    without, change = Column("Without"), Column("Change", "effect")
    yield ReportTable(
        "ablation",
        f"Scores without each element, in {symbol}",
        [without, SYSTEM, Column("Rows changed", "number", 0), Column("Score", "estimate"), change],
        [
            [ELEMENTS[removal.removed], x.system, removal.rows_changed, x.score, x.change]
            for removal in study.removals
            for x in removal.systems
        ],
    )
    if study.trained and study.pretrained:
        yield ReportTable(
            "ablation_lead",
            f"The score of {study.trained} less that of {study.pretrained}, without each element",
            [without, Column(f"{_GAP}, in {symbol}", "estimate"), change],
            [[ELEMENTS[x.removed], x.lead, x.lead_change] for x in study.removals],
        )


@study_sheets.register
def _text_profile(study: TextProfile) -> Iterator[ReportTable]:
    yield ReportTable(
        "readability",
        "Readability, with and without hashtags, mentions and links",
        [Column("Measure"), Column("With", "estimate", 1), Column("Without", "estimate", 1)],
        [
            [title, getattr(study.with_elements, name), getattr(study.without_elements, name)]
            for name, title in _READABILITY.items()
        ],
    )
    yield ReportTable(
        "elements",
        "Hashtags, mentions and links",
        [Column("Element"), Column("Per text", "estimate"), Column("Texts with any", "share")],
        [[COUNTED_ELEMENTS[x.element], x.per_text, x.share_of_texts] for x in study.elements],
    )
    yield ReportTable(
        "words",
        "Length and spelling",
        [Column("Words per text", "estimate", 1), Column("Share not in dictionary", "estimate")],
        [[study.words_per_text, study.misspelled_share]],
    )


@study_sheets.register
def _slices(study: Slices) -> Iterator[ReportTable]:
    yield ReportTable(
        "slices",
        f"Scores within slices, in {SYMBOLS[study.metric]}",
        [Column("Slice"), *_standing_columns(study), Column("Against other rows", "effect")],
        [[x.slice, *_standing(study, x), x.contrast] for x in study.slices],
    )


@study_sheets.register
def _robustness(study: Robustness) -> Iterator[ReportTable]:
    if study.usual is None:
        return
    made = [check for check in study.checks if check.reason is None]
    yield ReportTable(
        "robustness",
        f"Scores under harder splits, in {SYMBOLS[study.metric]}",
        [Column("Tested on"), *_standing_columns(study), Column("Change", "estimate")],
        [
            [USUAL_SPLITS, *_standing(study, study.usual), Estimate()],
            *([CHECKS[x.check], *_standing(study, x), x.change] for x in made),
        ],
    )


@study_sheets.register
def _context(study: ContextTerms) -> Iterator[ReportTable]:
    figures = [Column(x, "number", 2) for x in ("Pull here", "Everyday polarity", "Surprise")]
    yield ReportTable(
        "context",
        "Telling words",
        [Column("Term"), Column("Texts", "number", 0), *figures, Column("p", "p")],
        [[x.term, x.texts, x.pull, x.everyday, x.surprise, x.p_value] for x in study.terms],
    )


def _standing_columns(study: LeaderComparison) -> list[Column]:
    leaders = [Column(name, "estimate") for name in (study.trained, study.pretrained) if name]
    return [_ROWS, *leaders, *([Column(_GAP, "effect")] if len(leaders) == 2 else [])]


def _standing(study: LeaderComparison, standing: Standing) -> list[object]:
    sides = (study.trained, standing.trained), (study.pretrained, standing.pretrained)
    scores = [score for name, score in sides if name]
    return [standing.rows, *scores, *([standing.lead] if len(scores) == 2 else [])]
