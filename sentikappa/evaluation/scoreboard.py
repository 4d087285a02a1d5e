"""Scores and paired differences with their intervals, from predictions."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sentikappa.core.agreement import METRICS, Metric, MetricName
from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask, Rows
from sentikappa.core.bootstrap import resample_rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.intervals import (
    Difference,
    IntervalMethod,
    OverSplits,
    difference,
    effective_groups,
)
from sentikappa.core.metrics import estimate_metric, summarise
from sentikappa.core.results import Estimate, Metrics
from sentikappa.core.splits import Splits
from sentikappa.evaluation.contenders import Outcome

_CELLS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Scoreboard:
    corpus: Corpus
    splits: Splits
    within: Mask | None = None
    """Score only these rows: by row, or by split and row where a trained system takes part."""
    units: Rows | None = None
    """By row, what a bootstrap draws whole. By default the groups of duplicates."""

    def metrics(self, outcome: Outcome) -> Metrics:
        (tables,), spread = self.tables(outcome)
        answered = np.atleast_2d(outcome.predicted != UNANSWERED)
        # A trained system can be right about a row even if no split happened to test it.
        untested = ~self.splits.test.any(0) if outcome.trained else False
        labels = self.corpus.labels[answered.any(0) | untested]
        return summarise(
            tables,
            spread,
            table=tables.mean(0) if outcome.trained else tables[0],
            support=np.bincount(labels, minlength=len(self.corpus.scale)).astype(np.float64),
            scale=self.corpus.scale,
        )

    def score(self, outcome: Outcome, metric: MetricName) -> Estimate:
        (tables,), spread = self.tables(outcome)
        return estimate_metric(METRICS[metric], tables, spread)

    def differences(
        self, a: Outcome, b: Outcome, metrics: Iterable[MetricName]
    ) -> dict[MetricName, Difference]:
        """a − b on each metric."""
        (first, second), spread = self.tables(a, b)

        def on(metric: Metric) -> Difference:
            floored = spread.floored(metric, first, second)
            return difference(floored, metric(first) - metric(second))

        return {name: on(METRICS[name]) for name in metrics}

    def tables(self, *outcomes: Outcome) -> tuple[Floats, IntervalMethod]:
        """A stack of tables for each outcome, on the rows that all of them answered.

        With a trained system there is a table for each split, else for each bootstrap replicate.
        """
        shared = np.ones(len(self.corpus), np.bool_) if self.within is None else self.within
        for outcome in outcomes:
            shared = shared & (outcome.predicted != UNANSWERED)
        if any(outcome.trained for outcome in outcomes):
            stacks = [self._by_split(outcome.predicted, shared) for outcome in outcomes]
            groups = effective_groups(self.corpus.groups[shared.any(0)])
            return np.stack(stacks), OverSplits(self.splits.test_to_train, effective_groups=groups)
        return resample_rows(
            self.corpus.labels[shared],
            [outcome.predicted[shared] for outcome in outcomes],
            (self.corpus.groups if self.units is None else self.units)[shared],
            len(self.corpus.scale),
            self.splits.seed,
        )

    def _by_split(self, predicted: Labels, shared: Mask) -> Floats:
        size = len(self.corpus.scale)
        row_cells = self.corpus.labels.astype(np.int32) * size
        predicted = np.broadcast_to(predicted, shared.shape)
        step = max(1, _CELLS_AT_ONCE // len(self.corpus))
        stacks = []
        for start in range(0, len(shared), step):
            block = slice(start, start + step)
            offsets = np.arange(len(shared[block]), dtype=np.int32)[:, None] * size**2
            # Rows that do not count fall into a cell of their own, before the tables.
            cells = (offsets + row_cells + predicted[block] + 1) * shared[block]
            stacks.append(np.bincount(cells.ravel(), minlength=len(cells) * size**2 + 1)[1:])
        return np.concatenate(stacks).reshape(-1, size, size).astype(np.float64)
