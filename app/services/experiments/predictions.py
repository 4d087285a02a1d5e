"""An experiment's stored predictions, row by row."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from app.services.context import AppContext
from app.services.datasets import datasets
from app.services.experiments import experiments, stored_runs
from app.services.schemas import Page, Window
from sentikappa.core.arrays import UNANSWERED, Labels, Mask, Rows
from sentikappa.core.results import Document
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.contenders import Outcome
from sentikappa.report.spreadsheet import csv_text

_ROWS_AT_ONCE = 5_000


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


class Predicted(Document):
    label: str | None = Field(description="For a trained system, its most frequent prediction.")
    score: float | None
    reason: str | None = Field(description="Why the label is null.")
    votes: dict[str, int] | None = Field(
        description="For a trained system: in how many of the splits that tested the row it "
        "predicted each label."
    )


class PredictedRow(datasets.Row):
    predictions: dict[str, Predicted]


class PredictionTable:
    """The rows that a selection matches, and what each system said of them."""

    def __init__(self, context: AppContext, experiment_id: str, selection: Selection) -> None:
        results = experiments.results(context, experiment_id)
        self._context, self._selection = context, selection
        self._dataset_id, self._labels = results.dataset_id or "", results.labels
        self._names = [system.name for system in results.systems]
        _check(selection, self._names, results.labels, results.protocol.repeats)
        self._positions, self._truth = stored_runs.rows(context, experiment_id)
        self._outcomes = {
            name: _in_split(stored_runs.outcome(context, experiment_id, name), selection.split)
            for name in self._names
        }
        self._usual = {
            name: outcome.usual(len(self._labels)) for name, outcome in self._outcomes.items()
        }
        self._shown = self._names if selection.system is None else [selection.system]
        matching = self._matching()
        if selection.split is not None:
            matching &= stored_runs.splits(context, experiment_id, results).test[selection.split]
        self._matches = np.flatnonzero(matching)

    def page(self) -> Page[PredictedRow]:
        rows = self._matches[self._selection.span]
        columns = {name: self._predicted(name, rows) for name in self._shown}
        items = [
            PredictedRow(
                **(dict(row) | {"label": self._labels[label]}),
                predictions={name: column[place] for name, column in columns.items()},
            )
            for place, (row, label) in enumerate(
                zip(self._rows(rows), self._truth[rows].tolist(), strict=True)
            )
        ]
        return Page(items=items, total=len(self._matches))

    def csv(self) -> Iterator[str]:
        limited = "limit" in self._selection.model_fields_set
        matches = self._matches[
            self._selection.span if limited else slice(self._selection.offset, None)
        ]
        yield csv_text([["index", "id", "text", "label", *self._shown]])
        for start in range(0, len(matches), _ROWS_AT_ONCE):
            rows = matches[start : start + _ROWS_AT_ONCE]
            part = datasets.corpus(self._context, self._dataset_id, self._positions[rows])
            labels = [self._truth, *(self._usual[name] for name in self._shown)]
            yield csv_text(
                zip(
                    self._positions[rows].tolist(),
                    part.ids or [None] * len(rows),
                    part.inputs.texts,
                    *(self._words(column[rows]) for column in labels),
                    strict=True,
                )
            )

    def _matching(self) -> Mask:
        selection, truth = self._selection, self._truth
        said = np.stack(list(self._usual.values()))
        answered = said != UNANSWERED
        matching = np.ones(len(truth), np.bool_)
        if selection.rows == "disagreements":
            matching &= (answered & (said != said.max(0))).any(0)
        if selection.rows == "contradicted":
            matching &= answered.any(0) & (said != truth).all(0)
        if selection.label is not None:
            matching &= truth == self._labels.index(selection.label)
        if selection.right is not None:
            matching &= self._usual[selection.right] == truth
        if selection.wrong is not None:
            usual = self._usual[selection.wrong]
            matching &= (usual != truth) & (usual != UNANSWERED)
        return matching

    def _rows(self, rows: Rows) -> list[datasets.Row]:
        positions = self._positions[rows]
        part = datasets.corpus(self._context, self._dataset_id, positions)
        return datasets.as_rows(part, positions)

    def _predicted(self, name: str, rows: Rows) -> list[Predicted]:
        outcome = self._outcomes[name]
        reasons = {
            row: reason
            for reason, unanswered in outcome.reasons.items()
            for row in np.intersect1d(unanswered, rows).tolist()
        }
        votes = replace(outcome, predicted=outcome.predicted[..., rows]).votes(len(self._labels))
        scores = np.full(len(rows), np.nan) if outcome.scores is None else outcome.scores[rows]
        labels = self._words(self._usual[name][rows])
        return [
            Predicted(
                label=label,
                score=None if np.isnan(score) else score,
                reason=None if label else reasons.get(row, "no split gave it a prediction"),
                votes=dict(zip(self._labels, counts, strict=True)) if outcome.trained else None,
            )
            for row, label, score, counts in zip(
                rows.tolist(), labels, scores.tolist(), votes.tolist(), strict=True
            )
        ]

    def _words(self, labels: Labels) -> list[str | None]:
        return [None if label == UNANSWERED else self._labels[label] for label in labels.tolist()]


def _in_split(outcome: Outcome, split: int | None) -> Outcome:
    if split is None or not outcome.trained:
        return outcome
    return replace(outcome, predicted=outcome.predicted[split : split + 1])


def _check(selection: Selection, names: list[str], labels: list[str], repeats: int) -> None:
    for field, choices in {
        "system": names,
        "right": names,
        "wrong": names,
        "label": labels,
    }.items():
        if getattr(selection, field) not in (None, *choices):
            raise InvalidInput(f"`{field}` must be one of {', '.join(choices)}.", field=field)
    if (selection.split or 0) >= repeats:
        raise InvalidInput(f"`split` must be below {repeats}.", field="split")
