"""Labels the parts of a table, in any order and in any process, and sums them up."""

from collections.abc import Iterable, Iterator, Sequence
from math import isnan
from typing import NamedTuple, TypeVar

from cachetools import LRUCache

from sentikappa.core.arrays import UNANSWERED
from sentikappa.core.systems import MemoryVectors
from sentikappa.errors import redirecting
from sentikappa.pipelines.jobs.timing import has_language_model
from sentikappa.pipelines.models import tallies
from sentikappa.pipelines.models.drift import DriftTest, WordProfile
from sentikappa.pipelines.models.plans import ModelPlan
from sentikappa.pipelines.models.predictor import Predictor
from sentikappa.pipelines.models.scoring import (
    ScoringSummary,
    TableDescription,
    finds_targets,
    lacks_target,
    texts_and_aliases,
    unpack_rows,
)
from sentikappa.reading.tables.typed_cells import typed_cell
from sentikappa.report.spreadsheet import csv_rows, csv_text
from sentikappa.systems.parallel import free_cores, map_parts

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
_RECENT_VECTOR_BYTES = 64 * 2**20
_PARTS_A_PROCESS = 12
"""Enough to repay its start, and few enough for their answers to wait in memory."""

T = TypeVar("T")


class Tally(tallies.Sums):
    """What one part adds to the summary."""

    by_target: dict[str, tallies.Sums] | None = None
    sampled_texts: list[str]
    """Its share of the table's sample for the drift test."""


class ScoredPart(NamedTuple):
    csv: bytes
    """Its rows, in the columns of `Scorer.header`."""
    tally: Tally


class RecentVectors(MemoryVectors):
    """Keeps only the newest, so that a table's repeated texts are read once in bounded memory."""

    def __init__(self) -> None:
        self.stored = LRUCache[str, bytes](_RECENT_VECTOR_BYTES, getsizeof=len)


class Scorer:
    def __init__(
        self, predictor: Predictor, table: TableDescription, min_confidence: float | None
    ) -> None:
        self.predictor, self.table, self.min_confidence = predictor, table, min_confidence
        self._drift = DriftTest(predictor.saved.part(WordProfile), table.row_count)
        self._processes = free_cores() if _works_in_python(predictor.plan) else 1
        self._is_warm = False

    def header(self) -> bytes:
        """In CSV: our columns, then the table's own, with `source_` before a name that is taken."""
        plan, columns = self.predictor.plan, self.table.columns
        shares = [f"probability_{label}" for label in plan.labels] if plan.kind == "trained" else []
        names = ["index", "id", "text", "target", "label", *shares, "reason"]
        ours, taken = set(names), {*names, *columns}
        for name in columns:
            if name in ours:
                while name in taken:
                    name = f"source_{name}"
                taken.add(name)
            names.append(name)
        return csv_text([names]).encode()

    def steps(self, parts: Sequence[T]) -> list[Sequence[T]]:
        """Whatever stands for the parts, in groups that are worth giving to `score` together."""
        size = self._processes * _PARTS_A_PROCESS if self._processes > 1 else 1
        return [parts[start : start + size] for start in range(0, len(parts), size)]

    def score(self, parts: Sequence[tuple[bytes, int]]) -> Iterator[ScoredPart]:
        """Scores packed parts in order. Each comes with the index of its first row."""
        if not self._is_warm:  # The first loads what the model needs, once for all processes.
            yield self._score_part(*parts[0])
            parts, self._is_warm = parts[1:], True
        yield from map_parts(lambda part: self._score_part(*part), parts, self._processes)

    @redirecting("systems", to=None)
    def _score_part(self, part: bytes, first: int) -> ScoredPart:
        plan, rows = self.predictor.plan, unpack_rows(part)
        labels, probabilities, reasons, _ = self.predictor.predict(
            *texts_and_aliases(rows, self.table.read_as), self.min_confidence
        )
        if finds_targets(self.table.read_as):
            reasons |= {place: NO_TARGET for place, row in enumerate(rows) if lacks_target(row)}
        none = [None] * (len(plan.labels) if plan.kind == "trained" else 0)
        targets = [
            "" if reasons.get(place) == NO_TARGET else ",".join(row.aliases or plan.target)
            for place, row in enumerate(rows)
        ]
        by_row = zip(rows, labels.tolist(), probabilities.round(6).tolist(), strict=True)
        lines = (
            [
                first + place,
                row.id,
                row.text,
                targets[place],
                None if label == UNANSWERED else plan.labels[label],
                *(none if isnan(shares[0]) else shares),
                reasons.get(place),
                *(row.cells if self.table.columns else ()),
            ]
            for place, (row, label, shares) in enumerate(by_row)
        )
        sampled = [rows[place] for place in self._drift.wanted(first, len(rows))]
        sampled_texts = plan.inputs(*texts_and_aliases(sampled, self.table.read_as)).texts
        tally = Tally(
            **dict(tallies.sums_of(labels, probabilities)),
            by_target=tallies.sums_by_target(targets, labels, probabilities),
            sampled_texts=self._drift.as_read(sampled_texts),
        )
        return ScoredPart(csv_text(lines).encode(), tally)

    def summary(self, parts: Sequence[Tally]) -> ScoringSummary:
        """From the tallies of all parts, in the table's order."""
        names, sums = self.predictor.plan.labels, tallies.total(parts)
        is_calibrated = self.predictor.calibration is not None
        shares, note = None, _NOT_CALIBRATED
        if is_calibrated:
            shares = tallies.shares_of(sums, names)
            note = _MODEL_ALONE if shares else _NO_ANSWERS
        return ScoringSummary(
            shares=shares,
            shares_note=note,
            by_target=tallies.target_summaries([x.by_target for x in parts], names, is_calibrated),
            drift=self._drift.result([text for x in parts for text in x.sampled_texts]),
            label_counts=dict(zip(names, sums.counts, strict=True)),
            unanswered=self.table.row_count - sum(sums.counts),
        )


def _works_in_python(plan: ModelPlan) -> bool:
    """A language model has a thread for each core already, and paid calls share one budget."""
    return not plan.is_remote and not any(
        has_language_model(x) and x.definition.share_read(x.options) for x in plan.involved
    )


def as_workbook_rows(csv: Iterable[bytes], table: TableDescription) -> Iterator[Sequence[object]]:
    """A scored table, header first, with our numbers and the file's own as numbers and dates."""
    rows = (row for chunk in csv for row in csv_rows(chunk.decode()))
    yield (names := next(rows))
    first_own = names.index("reason") + 1
    typed = [0, *range(names.index("label") + 1, first_own - 1)]
    typed += [first_own + place for place in table.typed_columns]
    for row in rows:
        cells: list[object] = list(row)
        for place in typed:
            cells[place] = typed_cell(row[place])
        yield cells
