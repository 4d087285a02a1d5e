"""Scoring a whole table. It is held in compressed parts, of which only one is ever unpacked."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from math import isnan

import numpy as np
from pydantic import Field
from pydantic_core import from_json, to_json

from sentikappa.billing.charges import Charge
from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.corpus import Question, with_words
from sentikappa.core.results import Document, Estimate
from sentikappa.errors import InvalidInput, advising, redirecting
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.timing import Workload
from sentikappa.pipelines.models.drift import Drift, DriftTest, WordProfile
from sentikappa.pipelines.models.plans import ModelPlan, build, system_context
from sentikappa.pipelines.models.predictions import MinConfidence
from sentikappa.pipelines.models.predictor import (
    Predictor,
    check_min_confidence,
    is_blank,
    questions_in,
    refuse_targets,
    split_into_parts,
    target_missing,
)
from sentikappa.reading import (
    ReadAs,
    Skipped,
    Source,
    TextOptions,
    TextRow,
    TextsToScore,
    open_texts,
)
from sentikappa.reading.contents.each_target import given_with_one_target
from sentikappa.reading.options import Listed, split_list
from sentikappa.settings import Settings
from sentikappa.systems.definition import SystemContext

_MODEL_ALONE = (
    "The shares are the model's mean probabilities. They rest on the model alone, so they have no "
    "interval, and they understate any change from its training rows. Labelling a random batch of "
    "these rows would measure them."
)
_NOT_CALIBRATED = (
    "The model has no calibrated probabilities, so there are only counts. They include its "
    "mistakes, and can be far from the true shares."
)
NO_TARGET = "the text mentions no target"
_NO_ANSWERS = "The model answered no row."


class ScoringOptions(TextOptions):
    target: Listed = Field(
        None,
        description="For a model with `takes_targets`, instead of `target_column`: what all the "
        "texts are about, as comma-separated aliases.",
    )
    min_confidence: MinConfidence = None
    max_calls: int | None = Field(
        None, ge=0, description="For a paid or remote system: a cap other than the model's own."
    )


class TableDescription(Document):
    read_as: ReadAs
    columns: list[str] = Field([], description="The file's own, which come back with the labels.")
    row_count: int
    without_target_count: int = Field(
        0, description="With `each_target` or `rows_from`: texts that mention no target."
    )
    skipped: Skipped | None = Field(
        None, description="Lines that are no rows, such as further headers."
    )
    part_count: int = Field(description="In how many parts it is stored and scored.")
    sha256: str = Field(description="Of the rows as they were read.")


class ScoringSummary(Document):
    """What a model says of a whole table."""

    shares: dict[str, Estimate] | None = Field(
        None, description="Each label's share of the answered rows, from calibrated probabilities."
    )
    shares_note: str | None = Field(None, description="What they rest on, or why there are none.")
    drift: Drift | None = Field(None, description="Whether the texts are like the training texts.")
    label_counts: dict[str, int] | None = Field(None, description="Null until it has succeeded.")
    unanswered: int | None = Field(None, description="Rows that got no label.")


class Tally(Document):
    """Of one part, by label."""

    counts: list[int]
    probability_sums: list[float]


def open_for_model(
    plan: ModelPlan, source: Source, options: ScoringOptions, settings: Settings
) -> TextsToScore:
    """The table's rows. Where no targets are given, the model's own word list finds them."""
    check_min_confidence(plan, options.min_confidence)
    has_target = bool(split_list(options.target))
    if has_target and options.each_target:
        raise given_with_one_target("target")
    if has_target or options.each_target:
        refuse_targets(plan, "target" if has_target else "each_target")
    elif plan.each_target and not options.target_column:
        options = options.model_copy(update={"each_target": plan.each_target})
    table = open_texts(source, options, settings)
    if table.read_as.target_column:
        refuse_targets(plan, "target_column" if options.target_column else "rows_from")
    return table


def finds_targets(read_as: ReadAs) -> bool:
    """Whether a row with no target is a text that mentions none, and so gets no label."""
    if read_as.target_column:
        return read_as.rows_from is not None
    return read_as.each_target is not None


def pack_table(
    plan: ModelPlan, source: Source, options: ScoringOptions, settings: Settings
) -> tuple[TableDescription, list[bytes]]:
    """Reads to the end, so that a fault anywhere is refused before any work or cost."""
    table, shared = open_for_model(plan, source, options, settings), split_list(options.target)
    # A lone column with no header would only repeat the text, under a made-up name.
    columns = table.columns if table.read_as.header_row != 0 or len(table.columns) > 1 else []
    parts, row_count, without_target_count, digest = [], 0, 0, sha256()
    for rows in split_into_parts(table.rows, lambda row: sum(map(len, row.cells)) + len(row.cells)):
        if finds_targets(table.read_as) and not shared:
            without_target_count += sum(map(_lacks_target, rows))
        elif plan.needs_targets and not shared:
            for number, row in enumerate(rows, row_count + 1):
                if _lacks_target(row):
                    raise target_missing(f"Row {number:,}", "target_column")
        packed = to_json([(x.id, x.text, x.aliases or shared, *x.cells) for x in rows])
        digest.update(packed)
        parts.append(zlib.compress(packed, 1))
        row_count += len(rows)
    if not row_count:
        raise InvalidInput("The file has no texts.", field="file")
    return TableDescription(
        read_as=table.read_as,
        columns=columns,
        row_count=row_count,
        without_target_count=without_target_count,
        skipped=table.skipped,
        part_count=len(parts),
        sha256=digest.hexdigest(),
    ), parts


def unpack_rows(part: bytes) -> list[TextRow]:
    rows = from_json(zlib.decompress(part), cache_strings=False)
    return [TextRow(row[0], row[1], tuple(row[2]), row[3:]) for row in rows]


@dataclass(frozen=True, eq=False)
class PreparedScoring(PreparedJob):
    """A table that is fit to be scored by a model, which need not be loaded yet."""

    plan: ModelPlan
    table: TableDescription
    part: Callable[[int], bytes]
    """Gives a part from `pack_table`, by its number."""
    given_context: SystemContext
    max_calls: int | None

    @cached_property
    def context(self) -> SystemContext:
        return system_context(self.plan, self.given_context)

    @cached_property
    def systems(self) -> list[ComparedSystem]:
        return [build(self.plan, self.context, self.max_calls)]

    def questions(self, system: ComparedSystem) -> list[Question]:
        """A paid system's cap holds for the whole table, not for each part."""
        parts = (unpack_rows(self.part(number)) for number in range(self.table.part_count))
        return questions_in(self.plan.inputs(*_asked(rows, self.table.read_as)) for rows in parts)

    def workload(self) -> Workload:
        return Workload(self.table.row_count, [row.text for row in unpack_rows(self.part(0))])

    @redirecting("systems", to=None)
    @advising("too_many_calls", "To allow them, send $max_calls with the file.")
    def check(self) -> dict[str, Charge]:
        return super().check()


def header(plan: ModelPlan, columns: Sequence[str]) -> list[str]:
    """Our columns, then the table's own, with `source_` before any whose name is taken."""
    shares = [f"probability_{label}" for label in plan.labels] if plan.kind == "trained" else []
    names = ["index", "id", "text", "target", "label", *shares, "reason"]
    ours, taken = set(names), {*names, *columns}
    for name in columns:
        if name in ours:
            while name in taken:
                name = f"source_{name}"
            taken.add(name)
        names.append(name)
    return names


@dataclass
class Scorer:
    """Scores a table's parts in order, and sums them up."""

    predictor: Predictor
    table: TableDescription
    min_confidence: float | None
    _row_count: int = 0
    _tallies: list[Tally] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._drift = DriftTest(self.predictor.saved.part(WordProfile), self.table.row_count)

    @redirecting("systems", to=None)
    def score(self, part: bytes) -> tuple[list[list[object]], Tally]:
        """The part's rows, in the columns of `header`."""
        plan, rows, first = self.predictor.plan, unpack_rows(part), self._row_count
        labels, probabilities, reasons = self.predictor.predict(
            *_asked(rows, self.table.read_as), self.min_confidence
        )
        if finds_targets(self.table.read_as):
            reasons |= {place: NO_TARGET for place, row in enumerate(rows) if _lacks_target(row)}
        none = [None] * (len(plan.labels) if plan.kind == "trained" else 0)
        by_row = zip(rows, labels.tolist(), probabilities.round(6).tolist(), strict=True)
        lines: list[list[object]] = [
            [
                first + place,
                row.id,
                row.text,
                "" if reasons.get(place) == NO_TARGET else ",".join(row.aliases or plan.target),
                None if label == UNANSWERED else plan.labels[label],
                *(none if isnan(shares[0]) else shares),
                reasons.get(place),
                *(row.cells if self.table.columns else ()),
            ]
            for place, (row, label, shares) in enumerate(by_row)
        ]
        tally = Tally(
            counts=np.bincount(labels[labels != UNANSWERED], minlength=len(plan.labels)).tolist(),
            probability_sums=np.nansum(probabilities, 0).tolist(),
        )
        self._count(rows, tally)
        return lines, tally

    def skip(self, part: bytes, tally: Tally) -> None:
        """Counts a part that an earlier run scored."""
        self._count(unpack_rows(part), tally)

    def summary(self) -> ScoringSummary:
        names = self.predictor.plan.labels
        counts = np.sum([tally.counts for tally in self._tallies], 0)
        sums = np.sum([tally.probability_sums for tally in self._tallies], 0)
        shares, note = None, _NOT_CALIBRATED if self.predictor.calibration is None else _NO_ANSWERS
        if self.predictor.calibration is not None and sums.any():
            reason = "No interval: it rests on the model alone."
            values = (Estimate(value=share, reason=reason) for share in sums / sums.sum())
            shares, note = dict(zip(names, values, strict=True)), _MODEL_ALONE
        return ScoringSummary(
            shares=shares,
            shares_note=note,
            drift=self._drift.result(),
            label_counts=dict(zip(names, counts.tolist(), strict=True)),
            unanswered=self._row_count - counts.sum(),
        )

    def _count(self, rows: list[TextRow], tally: Tally) -> None:
        sampled = [rows[place] for place in self._drift.wanted(self._row_count, len(rows))]
        self._drift.add(self.predictor.plan.inputs(*_asked(sampled, self.table.read_as)).texts)
        self._row_count += len(rows)
        self._tallies.append(tally)


def _lacks_target(row: TextRow) -> bool:
    return not row.aliases and not is_blank(row.text)


def _asked(rows: list[TextRow], read_as: ReadAs) -> tuple[list[str], list[tuple[str, ...]]]:
    """The texts and aliases for the model. A blank stands for a text that mentions no target."""
    targets_are_found = finds_targets(read_as)
    texts = ["" if targets_are_found and not row.aliases else row.text for row in rows]
    aliases = {x: with_words(x, read_as.each_target or {}) for x in {row.aliases for row in rows}}
    return texts, [aliases[row.aliases] for row in rows]
