"""A corpus, a configuration and systems give splits and predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sentikappa.core.agreement import KAPPAS, NEED_ORDER, SYMBOLS, MetricName
from sentikappa.core.arrays import Mask, Rows
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Corpus, Texts
from sentikappa.core.elements import strip_elements
from sentikappa.core.mapping import as_three_way
from sentikappa.core.progress import Progress
from sentikappa.core.rescaling import by_polarity
from sentikappa.core.splits import (
    FixedTestSet,
    RepeatedHoldout,
    Splits,
    Splitter,
    refuse_tiny_test_size,
)
from sentikappa.core.verdict import Ranking
from sentikappa.errors import InvalidInput
from sentikappa.evaluation.compared_systems import ComparedSystem, GivenAnswers, Outcome
from sentikappa.evaluation.ranking import make_rankings
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.evaluation.system_runner import SystemRunner
from sentikappa.systems.thesis import has_tokens


@dataclass(frozen=True, eq=False)
class PreparedRun:
    """A run before any work: the dataset and its systems as the protocol wants them."""

    protocol: EvaluationConfig
    system_runner: SystemRunner
    compared_systems: Sequence[ComparedSystem]
    rows: Rows
    """For each row of the run's corpus, its position in the dataset."""

    @property
    def corpus(self) -> Corpus:
        return self.system_runner.corpus

    @property
    def splitter(self) -> Splitter:
        test_rows = self.system_runner.test_rows
        if test_rows is None:
            return RepeatedHoldout(self.protocol)
        return FixedTestSet(test_rows, self.protocol.seed)

    def split(self, repeats: int | None = None) -> Splits:
        """The run's splits, or the first of them. Refuses splits that give no honest score."""
        test_rows, learning = self.system_runner.test_rows, self._has_trained
        if test_rows is None and learning:
            refuse_tiny_test_size(self.protocol.test_size, len(self.corpus))
        if test_rows is not None and (not test_rows.any() or (test_rows.all() and learning)):
            field = "test_where" if self.protocol.test_where else "test_dataset_id"
            raise InvalidInput(
                f"No labelled row is left to {'train' if test_rows.any() else 'test'} on.",
                f"Check ${field}.",
                code="cannot_split",
                field=field,
            )
        return self.splitter.split(self.corpus, repeats)

    def asked(self, system: ComparedSystem, inputs: Texts) -> Texts:
        """Of these texts, one for each row of the corpus, those that the system gets to read."""
        if system.kind == "trained" or self.system_runner.test_rows is None:
            return inputs
        return inputs.take(np.flatnonzero(self.system_runner.test_rows))

    @property
    def _has_trained(self) -> bool:
        return any(system.kind == "trained" for system in self.compared_systems)


@dataclass(frozen=True, eq=False)
class Run(PreparedRun):
    """A run with every system's predictions. Scores and studies are computed from this."""

    splits: Splits
    outcomes: dict[str, Outcome]
    """By the system's name, with unanswered rows left as they are."""

    @property
    def scoreboard(self) -> Scoreboard:
        return Scoreboard(self.corpus, self.splits)

    @cached_property
    def ranking_by_metric(self) -> dict[MetricName, Ranking]:
        """On the verdict's metric, and on each κ that the labels allow."""
        kappas = [x for x in KAPPAS if self.corpus.scale.ordered or x not in NEED_ORDER]
        metrics = list(dict.fromkeys([self.protocol.metric, *kappas]))
        return make_rankings(self.scoreboard, self.outcomes, metrics, self.protocol.unanswered)

    @property
    def ranking(self) -> Ranking:
        return self.ranking_by_metric[self.protocol.metric]

    @property
    def distinct_scored_rows(self) -> Rows:
        """The first row of each group of copies, among those that systems are scored on."""
        scored = np.flatnonzero(self.splits.scored)
        return np.sort(scored[np.unique(self.corpus.groups[scored], return_index=True)[1]])

    def as_scored(self, outcome: Outcome, splits: Splits | None = None) -> Outcome:
        """The outcome with the protocol's rule for unanswered rows applied."""
        if self.protocol.unanswered == "exclude":
            return outcome
        return Scoreboard(self.corpus, splits or self.splits).filled(outcome)

    def rerun(self, system: ComparedSystem, inputs: Texts, progress: Progress) -> Outcome:
        """The system's outcome on changed texts. A pretrained one reads only those that differ."""
        if system.kind == "trained":
            return SystemRunner(self.corpus, inputs).run(system, self.splits, progress)
        changed = self.changed_rows(inputs) & self.splits.scored
        again = SystemRunner(self.corpus, inputs, changed).run(system, self.splits, progress)
        return Outcome(np.where(changed, again.predicted, self.outcomes[system.name].predicted))

    def changed_rows(self, inputs: Texts) -> Mask:
        pairs = zip(self.system_runner.inputs.texts, inputs.texts, strict=True)
        return np.array([before != after for before, after in pairs], np.bool_)


def prepare_run(
    dataset: Corpus,
    protocol: EvaluationConfig,
    compared_systems: Sequence[ComparedSystem],
    test_rows: Mask | None = None,
) -> PreparedRun:
    """Applies the protocol's choice of rows, scale and elements to a dataset.

    Args:
        dataset: With `protocol.columns` among its fields.
        protocol: How to split and to score.
        compared_systems: Any `GivenAnswers` have one answer for each row of `dataset`.
        test_rows: By row of `dataset`, the fixed test set. None gives repeated splits.

    Raises:
        InvalidInput: If the protocol asks for what these labels or this test set do not allow.
    """
    _refuse_misfits(dataset, protocol, test_rows)
    corpus, rows = dataset, np.arange(len(dataset))
    if protocol.preset == "thesis":
        rows = np.flatnonzero([has_tokens(text) for text in dataset.inputs.texts])
        corpus = dataset.take(rows)
    if protocol.scale == "polarity":
        corpus = corpus.as_polarities()

    def aligned(system: ComparedSystem) -> ComparedSystem:
        given = system.runner
        if not isinstance(given, GivenAnswers):
            return system
        labels, as_polarity = given.labels[rows], given.as_polarity
        if not as_polarity and protocol.scale == "polarity":
            labels = by_polarity(labels, dataset.scale)
        elif not as_polarity and (three_way := as_three_way(labels, dataset.scale)) is not None:
            labels, as_polarity = three_way, True
        return replace(system, runner=replace(given, labels=labels, as_polarity=as_polarity))

    inputs = strip_elements(corpus.inputs, protocol.strip)
    system_runner = SystemRunner(corpus, inputs, None if test_rows is None else test_rows[rows])
    return PreparedRun(protocol, system_runner, [aligned(x) for x in compared_systems], rows)


def execute(prepared: PreparedRun, progress: Progress) -> Run:
    """Asks the pretrained systems, and fits and tests the trained ones on every split."""
    splits = prepared.split()
    # Pretrained systems go first: they are the ones that can fail on credentials or quota.
    ordered = sorted(prepared.compared_systems, key=lambda system: system.kind == "trained")
    parts = progress.parts(*(1 if x.lexicon else 20 if x.model else 4 for x in ordered))
    outcomes = {
        system.name: prepared.system_runner.run(system, splits, part)
        for system, part in zip(ordered, parts, strict=True)
    }
    by_entry = {system.name: outcomes[system.name] for system in prepared.compared_systems}
    return Run(**vars(prepared), splits=splits, outcomes=by_entry)


def _refuse_misfits(dataset: Corpus, protocol: EvaluationConfig, test_rows: Mask | None) -> None:
    if protocol.split_by and test_rows is not None:
        raise InvalidInput(
            "A fixed test set leaves nothing to split by a column.",
            "Leave out $split_by.",
            field="split_by",
        )
    needing_order = {
        "metric": protocol.metric in NEED_ORDER and f"{SYMBOLS[protocol.metric]} is undefined",
        "scale": protocol.scale == "polarity" and "they cannot be grouped by polarity",
        "unanswered": protocol.unanswered == "neutral" and "none of them is neutral",
    }
    for field, fault in needing_order.items():
        if fault and not dataset.scale.ordered:
            raise InvalidInput(
                f"The labels have no order, so {fault}.",
                f"Leave ${field} at its default.",
                code="needs_order",
                field=field,
            )
