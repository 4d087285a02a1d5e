"""Scores and paired differences with their intervals, from predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sentikappa.core.agreement import METRICS, Metric, MetricName, confusion_table
from sentikappa.core.arrays import UNANSWERED, Floats, Labels, Mask
from sentikappa.core.bootstrap import REPLICATES, resample_rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.findings import Effect
from sentikappa.core.intervals import (
    Difference,
    IntervalMethod,
    OverResamples,
    OverSplits,
    difference,
    effective_groups,
)
from sentikappa.core.metrics import estimate_metric, summarise
from sentikappa.core.results import Estimate, Metrics
from sentikappa.core.splits import Splits
from sentikappa.evaluation.compared_systems import Outcome

_CELLS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Scoreboard:
    """Scores outcomes against a corpus's labels, with the intervals that its splits call for."""

    corpus: Corpus
    splits: Splits
    within: Mask | None = None
    """Score only these rows: by row, or by split and row where a trained system takes part."""

    def asked(self, outcome: Outcome) -> Mask:
        """Where the outcome should have an answer, in its own shape."""
        return self.splits.test if outcome.trained else self.splits.scored

    def coverage(self, outcome: Outcome) -> float:
        asked = self.asked(outcome)
        return np.count_nonzero(asked & (outcome.predicted != UNANSWERED)) / np.count_nonzero(asked)

    def filled(self, outcome: Outcome) -> Outcome:
        """Unanswered rows count as neutral, or as the commonest label if labels have no order."""
        scale = self.corpus.scale
        label = scale.neutral if scale.ordered else int(np.bincount(self.corpus.labels).argmax())
        return outcome.filled(label, self.asked(outcome))

    def metrics(self, outcome: Outcome) -> Metrics:
        (tables,), method = self.tables(outcome)
        counted = np.atleast_2d(outcome.predicted != UNANSWERED).any(0)
        if isinstance(method, OverSplits):
            # A trained system can be right about a row even if no split happened to test it.
            counted = counted | ~self.splits.test.any(0)
        support = np.bincount(self.corpus.labels[counted], minlength=len(self.corpus.scale))
        return summarise(
            tables,
            method,
            table=tables.mean(0) if isinstance(method, OverSplits) else tables[0],
            support=support.astype(np.float64),
            scale=self.corpus.scale,
        )

    def values(
        self, outcome: Outcome, metrics: Iterable[MetricName]
    ) -> dict[MetricName, float | None]:
        """The scores without their intervals, which saves a bootstrap."""
        shared, size = self._shared([outcome]), len(self.corpus.scale)
        if outcome.trained:
            tables = self._by_split(outcome.predicted, shared)
        else:
            truth = self.corpus.labels[shared]
            tables = confusion_table(truth, outcome.predicted[shared], size)[None]
        return {name: OverSplits(0).value(METRICS[name](tables)) for name in metrics}

    def score(self, outcome: Outcome, metric: MetricName) -> Estimate:
        (tables,), method = self.tables(outcome)
        return estimate_metric(METRICS[metric], tables, method)

    def differences(
        self, a: Outcome, b: Outcome, metrics: Iterable[MetricName]
    ) -> dict[MetricName, Difference]:
        """a − b on each metric."""
        (first, second), method = self.tables(a, b)

        def on(metric: Metric) -> Difference:
            floored = method.floored(metric, first, second)
            return difference(floored, metric(first) - metric(second))

        return {name: on(METRICS[name]) for name in metrics}

    def effect(self, a: Outcome, b: Outcome, metric: MetricName) -> Effect:
        """a − b, with a p-value that is still to be adjusted."""
        estimate, p_value = self.differences(a, b, [metric])[metric]
        return Effect(**dict(estimate), p_value=p_value)

    def tables(self, *outcomes: Outcome) -> tuple[Floats, IntervalMethod]:
        """A stack of tables for each outcome, on the rows that all of them answered.

        Where a trained system is tested on repeated splits there is a table for each split.
        Otherwise the table of all rows comes first, and then those of bootstrap replicates.
        """
        shared, units = self._shared(outcomes), self.splits.units
        used = np.atleast_2d(shared).any(0)
        sizes = {
            "effective_groups": effective_groups(self.corpus.groups[used]),
            "effective_units": np.inf if units is None else effective_groups(units[used]),
        }
        if self.splits.fixed or not any(outcome.trained for outcome in outcomes):
            return self._resampled(outcomes, np.atleast_2d(shared)), OverResamples(None, **sizes)
        stacks = [self._by_split(outcome.predicted, shared) for outcome in outcomes]
        return np.stack(stacks), OverSplits(self.splits.test_to_train, **sizes)

    def _shared(self, outcomes: Sequence[Outcome]) -> Mask:
        shared = np.ones(len(self.corpus), np.bool_) if self.within is None else self.within
        for outcome in outcomes:
            shared = shared & (outcome.predicted != UNANSWERED)
        return shared

    def _resampled(self, outcomes: Sequence[Outcome], shared: Mask) -> Floats:
        """Several fits share the replicates out, so that the interval holds their variance too."""
        units = self.corpus.groups if self.splits.units is None else self.splits.units
        by_fit = [
            resample_rows(
                self.corpus.labels[rows],
                [np.broadcast_to(x.predicted, shared.shape)[fit, rows] for x in outcomes],
                units[rows],
                len(self.corpus.scale),
                self.splits.seed + fit,
                REPLICATES // len(shared),
            )[0]
            for fit, rows in enumerate(shared)
        ]
        on_all_rows = np.mean([tables[:, :1] for tables in by_fit], axis=0)
        return np.concatenate([on_all_rows, *(tables[:, 1:] for tables in by_fit)], axis=1)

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
