"""From a dataset's rows, its sample and a model to what is known of each row."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Mask, Rows
from sentikappa.core.corpus import Corpus
from sentikappa.core.dependence import drawn_together
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Evidence
from sentikappa.pipelines.shares import caveats, sample_checks
from sentikappa.pipelines.shares.groupings import NamedGrouping
from sentikappa.pipelines.shares.remaining_sample import remaining_sample

Predict: TypeAlias = Callable[[Sample, Rows | None], Floats]
"""Gives every row's probabilities, from the sample and the clusters in which it was drawn."""


class Gathered(NamedTuple):
    evidence: Evidence
    weighted_by: list[str]
    """The columns within whose groups the labels were taken to have been drawn."""
    notes: list[str]


def gather_evidence(
    rows: Corpus,
    sample: Sample,
    groupings: Sequence[NamedGrouping],
    predict: Predict | None,
    declared_random: bool,
    learnt: Mask | None = None,
    other_orders: Callable[[], Iterable[Floats]] = tuple,
    may_be_picked: bool = True,
    reads_given_answers: bool = False,
) -> Gathered:
    """Takes the sample as random only as far as the rows bear that out.

    Args:
        rows: All of them, with `UNANSWERED` where there is no label.
        sample: Which were drawn at random.
        groupings: Those over which a random sample would be spread evenly.
        predict: None if the labels must do without a model.
        declared_random: Whether the sample rests on a file's word, and not on batches alone.
        learnt: The rows that the model knows already. Its errors on them are unlike the others'.
        other_orders: Sort the rows by further columns, by which those rows may have been chosen.
        may_be_picked: False if those are all the rows that had a label at some time.
        reads_given_answers: Whether a column or a file informs the model. It may hold the labels.
    """
    copies, labelled = rows.groups, rows.labels != UNANSWERED
    if labelled.all():
        sample = Sample.of_file(labelled, at_random=False)
    clusters = copies if drawn_together(copies, sample.probabilities, sample.included) else None
    weighted_by, notes = list[str](), list[str]()
    if declared_random:
        sample, weighted_by = sample_checks.weighted_by_group(sample, groupings, clusters)
        if sample_checks.is_uneven_over_file(sample, clusters):
            notes = [caveats.UNEVEN_OVER_FILE]
    if learnt is not None and learnt.any():
        sample, was_picked = remaining_sample(
            sample, rows, learnt, groupings, other_orders, may_be_picked
        )
        notes += [caveats.UNLIKE_THE_LEARNT] if was_picked else []
    probabilities = predict(sample, clusters) if predict else _without_model(rows)
    # A batch is random for certain, so with nothing else in doubt an alarm could only be false.
    in_doubt = predict and (declared_random or reads_given_answers)
    if in_doubt and sample_checks.is_unlike_the_rest(sample, probabilities, clusters):
        sample, notes = Sample.of_file(labelled, at_random=False), [caveats.UNLIKE_THE_REST]
    has_targets = rows.inputs.row_targets is not None
    evidence = Evidence(
        rows.labels,
        sample.probabilities,
        sample.included,
        probabilities,
        copies,
        has_targets,
        clusters is not None,
    )
    return Gathered(evidence, weighted_by, notes)


def _without_model(rows: Corpus) -> Floats:
    """The labels themselves if every row has one, and else the same guess for all rows."""
    label_count, labelled = len(rows.scale), rows.labels != UNANSWERED
    if labelled.all():
        return np.eye(label_count)[rows.labels]
    counts = np.bincount(rows.labels[labelled], minlength=label_count) + 0.5
    return np.tile(counts / counts.sum(), (len(rows), 1))
