"""An experiment's stored predictions, row by row."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Literal

import numpy as np
from pydantic import Field

from sentikappa.core.arrays import UNANSWERED, Labels, Mask, Rows
from sentikappa.core.results import Document
from sentikappa.errors import InvalidInput
from sentikappa.pipelines.experiments.plans import Plan
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.datasets import datasets
from sentikappa_service.services.datasets.rows import in_parts, written_targets
from sentikappa_service.services.experiments import experiments
from sentikappa_service.services.experiments.sources import planned_sources
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.results import stored_runs
from sentikappa_service.services.schemas import Page, Window

_ROWS_AT_ONCE = 5_000
_EVERY_ROW = slice(None)


class Selection(Window):
    system: str | None = Field(None, description="Only this system's predictions.")
    split: int | None = Field(
        None, ge=0, description="Only the test rows of this split, from 0, as it predicted them."
    )
    rows: Literal["all", "disagreements", "contradicted"] = Field(
        "all",
        description="`disagreements`: systems differ. `contradicted`: every system that answered "
        "differs from the label, which may be wrong.",
    )
    label: str | None = Field(None, description="Only rows with this true label.")
    right: str | None = Field(None, description="Only rows that this system got right.")
    wrong: str | None = Field(None, description="Only rows that this system got wrong.")
    format: Literal["json", "csv"] = Field(
        "json", description="CSV holds every matching row unless `limit` is given."
    )
    bom: bool = Field(False, description="Begin the CSV with a byte order mark, for Excel.")


class SystemPrediction(Document):
    label: str | None = Field(description="For a trained system, its most frequent prediction.")
    score: float | None
    reason: str | None = Field(description="Why the label is null.")
    votes: dict[str, int] | None = Field(
        description="For a trained system: in how many of the splits that tested the row it "
        "predicted each label."
    )


class PredictedRow(datasets.Row):
    predictions: dict[str, SystemPrediction]


class PredictionTable:
    """The rows that a selection matches, and what each system said of them."""

    def __init__(self, context: AppContext, experiment_id: str, selection: Selection) -> None:
        results = experiments.results(context, experiment_id)
        plan = Plan(**jobs.get(context, experiments.KIND, experiment_id).plan)
        self.dataset = planned_sources(context, results.dataset_id or "", plan).datasets[-1]
        self._selection, self._labels = selection, results.labels
        self._kinds = {system.name: system.kind for system in results.systems}
        _check(selection, list(self._kinds), results.labels, results.protocol.repeats)
        self._indices, self._truth = stored_runs.rows(context, experiment_id)
        self._votes = cache(
            partial(
                stored_runs.votes,
                *(context, experiment_id),
                label_count=len(results.labels),
                split=selection.split,
            )
        )
        self._shown = list(self._kinds) if selection.system is None else [selection.system]
        matching = self._matching()
        if selection.split is not None or results.protocol.has_fixed_test_set:
            tests = stored_runs.tests(context, experiment_id, results.row_count)
            matching &= tests[selection.split or 0]
        self._matches = np.flatnonzero(matching)

    def page(self) -> Page[PredictedRow]:
        rows = self._matches[self._selection.span]
        indices = self._indices[rows]
        columns = {name: self._predictions(name, rows) for name in self._shown}
        items = [
            PredictedRow(
                **(dict(row) | {"label": self._labels[self._truth[rows[place]]]}),
                predictions={name: column[place] for name, column in columns.items()},
            )
            for place, row in enumerate(datasets.as_rows(self.dataset.corpus(indices), indices))
        ]
        return Page(items=items, total=len(self._matches))

    def lines(self) -> Iterator[Sequence[object]]:
        """For a spreadsheet, with a header."""
        matches = self._matches[self._selection.file_span]
        header = ["index", "id", "text", "label", *self._shown]
        has_targets = self._has_own_targets()
        yield [*header, "target"] if has_targets else header
        for start in range(0, len(matches), _ROWS_AT_ONCE):
            rows = matches[start : start + _ROWS_AT_ONCE]
            part = self.dataset.corpus(self._indices[rows])
            labels = [self._truth[rows], *(self._usual(name, rows) for name in self._shown)]
            cells = [*map(self._words, labels)]
            if has_targets:
                cells.append([*written_targets(part)])
            yield from zip(
                self._indices[rows].tolist(),
                part.ids or [None] * len(rows),
                part.inputs.texts,
                *cells,
                strict=True,
            )

    def _has_own_targets(self) -> bool:
        """Whether rows have targets of their own, so that a text alone does not name a row."""
        parts = (self.dataset.corpus(rows).inputs for rows in in_parts(self._indices))
        return any(any(part.row_targets or ()) for part in parts)

    def _usual(self, name: str, rows: Rows | slice = _EVERY_ROW) -> Labels:
        """Each row's most frequent prediction, the lowest label on a tie."""
        counts = self._votes(name).counts[rows]
        return np.where(counts.any(1), counts.argmax(1), UNANSWERED).astype(np.int8)

    def _matching(self) -> Mask:
        selection, truth = self._selection, self._truth
        matching = np.ones(len(truth), np.bool_)
        if selection.rows != "all":
            said = np.stack([self._usual(name) for name in self._kinds])
            answered = said != UNANSWERED
            if selection.rows == "disagreements":
                matching &= (answered & (said != said.max(0))).any(0)
            else:
                matching &= answered.any(0) & (said != truth).all(0)
        if selection.label is not None:
            matching &= truth == self._labels.index(selection.label)
        if selection.right is not None:
            matching &= self._usual(selection.right) == truth
        if selection.wrong is not None:
            usual = self._usual(selection.wrong)
            matching &= (usual != truth) & (usual != UNANSWERED)
        return matching

    def _predictions(self, name: str, rows: Rows) -> list[SystemPrediction]:
        votes, trained = self._votes(name), self._kinds[name] == "trained"
        reasons = {
            row: reason
            for reason, unanswered in votes.reasons.items()
            for row in np.intersect1d(unanswered, rows).tolist()
        }
        scores = np.full(len(rows), np.nan) if votes.scores is None else votes.scores[rows]
        labels = self._words(self._usual(name, rows))
        return [
            SystemPrediction(
                label=label,
                score=None if np.isnan(score) else score,
                reason=None if label else reasons.get(row, "no split gave it a prediction"),
                votes=dict(zip(self._labels, counts, strict=True)) if trained else None,
            )
            for row, label, score, counts in zip(
                rows.tolist(), labels, scores.tolist(), votes.counts[rows].tolist(), strict=True
            )
        ]

    def _words(self, labels: Labels) -> list[str | None]:
        words = [*self._labels, None]  # `UNANSWERED` indexes the last.
        return [words[label] for label in labels.tolist()]


def _check(selection: Selection, names: list[str], labels: list[str], repeats: int) -> None:
    for field, choices in {
        "system": names,
        "right": names,
        "wrong": names,
        "label": labels,
    }.items():
        if getattr(selection, field) not in (None, *choices):
            raise InvalidInput(
                f"The experiment has only {', '.join(choices)}.",
                f"Give one of them as ${field}.",
                field=field,
            )
    if (selection.split or 0) >= repeats:
        raise InvalidInput(
            f"There are {repeats:,} splits.", "$split counts them from 0.", field="split"
        )
