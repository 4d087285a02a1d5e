"""A table to score. It is held in compressed parts, and a process unpacks one at a time."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pydantic import Field
from pydantic_core import from_json, to_json

from sentikappa.billing.charges import Charge
from sentikappa.core.corpus import Question, with_words
from sentikappa.core.results import Document, Estimate
from sentikappa.errors import InvalidInput, advising, redirecting
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.timing import Workload, rough_time
from sentikappa.pipelines.jobs.trade_offs import FOR_LABELS, TradeOff, among_trained
from sentikappa.pipelines.models.drift import Drift
from sentikappa.pipelines.models.plans import ModelPlan, build, system_context
from sentikappa.pipelines.models.predictions import MinConfidence
from sentikappa.pipelines.models.predictor import (
    check_min_confidence,
    is_blank,
    questions_in,
    refuse_targets,
    split_into_parts,
    target_missing,
)
from sentikappa.pipelines.models.tallies import MOST_TARGETS, TargetSummary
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

_SHORTEST_PART_SECONDS, _LONGEST_PART_SECONDS = 1, 60
_CHARACTERS_A_WORD = 6
_SECONDS_WORTH_ASKING = 60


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
    typed_columns: list[int] = Field(
        [], description="The places in `columns` whose numbers and dates a workbook gets as such."
    )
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
    by_target: list[TargetSummary] | None = Field(
        None, description=f"The same for each target, if the rows have 2 to {MOST_TARGETS}."
    )
    drift: Drift | None = Field(None, description="Whether the texts are like the training texts.")
    label_counts: dict[str, int] | None = Field(None, description="Null until it has succeeded.")
    unanswered: int | None = Field(None, description="Rows that got no label.")


class PackedTable(NamedTuple):
    description: TableDescription
    parts: list[bytes]
    first_rows: list[int]
    """For each part, how many rows come before it."""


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
    is_listed = bool(read_as.target_column) and read_as.rows_from is not None
    return is_listed or read_as.each_target is not None


def pack_table(
    plan: ModelPlan, source: Source, options: ScoringOptions, settings: Settings
) -> PackedTable:
    """Reads to the end, so that a fault anywhere is refused before any work or cost."""
    table, shared = open_for_model(plan, source, options, settings), split_list(options.target)
    # A lone column with no header would only repeat the text, under a made-up name.
    columns = table.columns if table.read_as.header_row != 0 or len(table.columns) > 1 else []
    parts, first_rows, cutter = [], [], _Cutter(plan)
    row_count, without_target_count, digest = 0, 0, sha256()
    for rows in split_into_parts(table.rows, lambda row: sum(map(len, row.cells)) + len(row.cells)):
        if finds_targets(table.read_as) and not shared:
            without_target_count += sum(map(lacks_target, rows))
        elif plan.needs_targets and not shared:
            for number, row in enumerate(rows, row_count + 1):
                if lacks_target(row):
                    raise target_missing(f"Row {number:,}", "target_column")
        lines = [(x.id, x.text, x.aliases or shared, *x.cells) for x in rows]
        digest.update(packed := to_json(lines))
        for start, end in pairwise(cutter.cuts(rows)):
            part = packed if end - start == len(rows) else to_json(lines[start:end])
            parts.append(zlib.compress(part, 1))
            first_rows.append(row_count + start)
        row_count += len(rows)
    if not row_count:
        raise InvalidInput("The file has no texts.", field="file")
    description = TableDescription(
        read_as=table.read_as,
        columns=columns,
        typed_columns=table.typed_columns if columns else [],
        row_count=row_count,
        without_target_count=without_target_count,
        skipped=table.skipped,
        part_count=len(parts),
        sha256=digest.hexdigest(),
    )
    return PackedTable(description, parts, first_rows)


class _Cutter:
    """Cuts rows into parts by how long the model takes to read them.

    A stopped job loses at most one part, and workers finish within one part of each other. So parts
    start short, and grow with the table, which keeps a large one from having too many.
    """

    def __init__(self, plan: ModelPlan) -> None:
        pace = max(x.seconds_per_1000_words * x.share_read(options) for x, options in plan.involved)
        self._seconds_a_character = pace / 1_000 / _CHARACTERS_A_WORD
        self._seconds_so_far = 0.0

    def cuts(self, rows: Sequence[TextRow]) -> list[int]:
        """For the table's next rows: where each part starts, then where the last one ends."""
        ends = np.cumsum([len(row.text) for row in rows]) * self._seconds_a_character
        cuts, spent = [0], 0.0
        while cuts[-1] < len(rows):
            wanted = (self._seconds_so_far + spent) / 32
            seconds = min(max(wanted, _SHORTEST_PART_SECONDS), _LONGEST_PART_SECONDS)
            cuts.append(min(int(ends.searchsorted(spent + seconds)) + 1, len(rows)))
            spent = ends[cuts[-1] - 1]
        self._seconds_so_far += spent
        return cuts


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
        return questions_in(
            self.plan.inputs(*texts_and_aliases(rows, self.table.read_as)) for rows in parts
        )

    def workload(self) -> Workload:
        sample = [row.text for row in unpack_rows(self.part(0))]
        return Workload(self.table.row_count, sample, new_count=self.table.row_count)

    def trade_offs(self, workload: Workload) -> list[TradeOff]:
        return among_trained(self.involved, workload, FOR_LABELS, self.context.settings)

    def suggestion(self, trade_offs: Sequence[TradeOff]) -> str | None:
        seconds = {trade_off.name: trade_off.seconds for trade_off in trade_offs}
        if self.plan.system != "hybrid" or "distilled" not in seconds:
            return None
        if seconds["hybrid"] < _SECONDS_WORTH_ASKING:
            return None
        return (
            f"hybrid takes {rough_time(seconds['hybrid'])} for this file. A distilled model, once "
            f"it is made, takes {rough_time(seconds['distilled'])}, and is usually only a little "
            "less accurate. It learns from your labels and from some thousands of unlabelled rows."
        )

    @redirecting("systems", to=None)
    @advising("too_many_calls", "To allow them, send $max_calls with the file.")
    def check(self) -> dict[str, Charge]:
        return super().check()


def lacks_target(row: TextRow) -> bool:
    return not row.aliases and not is_blank(row.text)


def texts_and_aliases(
    rows: list[TextRow], read_as: ReadAs
) -> tuple[list[str], list[tuple[str, ...]]]:
    """The texts and aliases for the model. A blank stands for a text that mentions no target."""
    targets_are_found = finds_targets(read_as)
    texts = ["" if targets_are_found and not row.aliases else row.text for row in rows]
    aliases = {x: with_words(x, read_as.each_target or {}) for x in {row.aliases for row in rows}}
    return texts, [aliases[row.aliases] for row in rows]
