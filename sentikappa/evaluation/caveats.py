"""What the systems, the corpus and the protocol of a run leave open."""

from collections.abc import Iterator, Sequence

import numpy as np

from sentikappa.core.agreement import MetricName
from sentikappa.core.results import FixedTestCounts, LabelInText, Statement, SystemResult
from sentikappa.core.verdict import LEAST_COVERAGE
from sentikappa.evaluation.compared_systems import GivenAnswers
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.summary import about_stated_labels, only_word_lists

_FEW_TEXTS = 100
_FEW_OF_A_LABEL = 10
_FEW_UNITS = 10


def caveat_statements(
    run: Run,
    systems: Sequence[SystemResult],
    stated: LabelInText | None,
    test_set: FixedTestCounts | None,
) -> list[Statement]:
    """The gravest first."""
    return [
        *about_stated_labels(run, stated),
        *(
            Statement.of("training_rows_unknown", system=system.name)
            for system in run.compared_systems
            if system.may_know_rows
        ),
        *(
            Statement.of("matched_by_position", system=system.name)
            for system in run.compared_systems
            if isinstance(system.runner, GivenAnswers) and system.runner.by_position
        ),
        *(caveat for system in systems for caveat in _about_score(run, system)),
        *_about_other_kappas(run),
        *(caveat for system in systems for caveat in _about_answers(run, system)),
        *_about_systems(run, systems),
        *_about_splits(run, test_set),
        *_about_size(run),
    ]


def _about_score(run: Run, system: SystemResult) -> Iterator[Statement]:
    """A lead says nothing of whether the leader is any good, or of scores too odd to believe."""
    ordered = run.corpus.scale.ordered
    metric: MetricName = "weighted_kappa" if ordered else "kappa"
    kappa = system.weighted_kappa if ordered else system.kappa
    if kappa.value == 1 and system.mapping == "labels":
        yield Statement.of("equals_labels", system=system.name)
    if system.kind == "pretrained" and kappa.high is not None and kappa.high < 0:
        check = "order" if ordered else "names"
        yield Statement.of("worse_than_guessing", system=system.name, check=check)
    elif system.name == run.ranking.leader() and kappa.value is not None:
        facts = {"system": system.name, "metric": metric, "score": kappa}
        if kappa.value <= 0 or (kappa.low is not None and kappa.low <= 0):
            yield Statement.of("leader_like_guessing", **facts)
        elif kappa.band == "slight":
            yield Statement.of("leader_agrees_slightly", **facts)


def _about_other_kappas(run: Run) -> Iterator[Statement]:
    for metric, ranking in run.ranking_by_metric.items():
        if (other := ranking.decision()) != run.ranking.decision():
            yield Statement.of("other_kappa", metric=metric, decision=other)


def _about_answers(run: Run, system: SystemResult) -> Iterator[Statement]:
    name, scale = system.name, run.corpus.scale
    if system.coverage < LEAST_COVERAGE:
        yield Statement.of("answered_too_few", system=name, coverage=system.coverage)
        return
    if system.coverage < 1 and run.protocol.unanswered == "exclude":
        yield _about_coverage(run, system)
    if system.cut_rows:
        yield Statement.of("long_texts_cut", system=name, rows=system.cut_rows)
    if system.mapping == "polarity" and len(scale) > 3:
        possible = [scale.labels[place] for place in (0, scale.neutral, -1)]
        yield Statement.of("three_answers", system=name, label_count=len(scale), labels=possible)
    elif system.mapping == "labels":
        table = np.array(system.confusion_matrix)
        never = np.flatnonzero((table.sum(0) == 0) & (table.sum(1) >= _FEW_OF_A_LABEL))
        if missing := [scale.labels[place] for place in never.tolist()]:
            yield Statement.of("labels_never_given", system=name, labels=missing)


def _about_coverage(run: Run, system: SystemResult) -> Statement:
    own, filled = system.estimate(run.protocol.metric).value, system.score_on_all_rows
    if own is None or filled is None or round(own, 2) == round(filled, 2):
        return Statement.of("answered_some", system=system.name, coverage=system.coverage)
    return Statement.of(
        "answered_some_scores_otherwise",
        system=system.name,
        coverage=system.coverage,
        ordered=run.corpus.scale.ordered,
        metric=run.protocol.metric,
        on_all_rows=filled,
        score=own,
    )


def _about_systems(run: Run, systems: Sequence[SystemResult]) -> Iterator[Statement]:
    decision = run.ranking.decision()
    if decision is not None and only_word_lists(run):
        yield Statement.of("only_word_lists")
    in_bands = any(system.mapping == "equal_bands" for system in systems)
    cuts_fitted = any(system.system == "calibrated" for system in systems)
    if decision == "train" and in_bands and not cuts_fitted:
        yield Statement.of("equal_bands", remedy="calibrated")


def _about_splits(run: Run, test_set: FixedTestCounts | None) -> Iterator[Statement]:
    if not any(system.kind == "trained" for system in run.compared_systems):
        return
    repeated = len(run.corpus) - len(run.corpus.first_rows)
    if test_set:
        if copies := test_set.copies:
            yield Statement.of("test_rows_copied", copies=copies, test_rows=test_set.test_rows)
    elif run.splits.units is not None:
        if (values := int(run.splits.units.max()) + 1) < _FEW_UNITS:
            yield Statement.of("few_split_values", column=run.protocol.split_by, values=values)
    elif run.protocol.splitting == "random" and repeated:
        yield Statement.of("copies_on_both_sides", rows=repeated)


def _about_size(run: Run) -> Iterator[Statement]:
    corpus, distinct = run.corpus, run.distinct_scored_rows
    counts = np.bincount(corpus.labels[distinct], minlength=len(corpus.scale)).tolist()
    by_label = zip(corpus.scale.labels, counts, strict=True)
    rare = [(label, count) for label, count in by_label if 0 < count < _FEW_OF_A_LABEL]
    if len(distinct) < _FEW_TEXTS:
        code = "few_test_texts" if run.splits.fixed else "few_texts"
        yield Statement.of(code, texts=len(distinct))
    elif rare:
        yield Statement.of("rare_labels", texts=rare)
