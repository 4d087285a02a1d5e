"""Carries out a plan for shares. Nothing here is stored, so it serves Python, commands and jobs."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Floats, Mask, Rows
from sentikappa.core.polarity import grouping
from sentikappa.core.progress import Progress
from sentikappa.core.sampling import Sample
from sentikappa.core.shares import Evidence
from sentikappa.core.systems import TrainedSystem
from sentikappa.errors import UpstreamFailure
from sentikappa.pipelines.shares.caveats import NEGATIVITY_UNKNOWN, NO_SUGGESTIONS, caveats
from sentikappa.pipelines.shares.cross_prediction import FOLDS, cross_predict, recalibrate
from sentikappa.pipelines.shares.document import Labelling, ShareEstimates, Shares
from sentikappa.pipelines.shares.estimates import Measured
from sentikappa.pipelines.shares.evidence import Gathered, gather_evidence
from sentikappa.pipelines.shares.groupings import NamedGrouping
from sentikappa.pipelines.shares.labelled_only import prepare_labelled
from sentikappa.pipelines.shares.other_columns import column_orders, unasked_groupings
from sentikappa.pipelines.shares.plans import QUICKEST, SUGGEST, choose_trained
from sentikappa.pipelines.shares.prepared import PreparedShares
from sentikappa.pipelines.shares.rows import RowEvidence
from sentikappa.pipelines.shares.topics.measuring import NO_TOPICS, TopicFindings, TopicSearch
from sentikappa.pipelines.shares.topics.negativity import LEXICON_LANGUAGE
from sentikappa.pipelines.sources.provenance import provenance
from sentikappa.systems.choosing import SystemSpec


class Measurement(NamedTuple):
    estimates: ShareEstimates
    rows: RowEvidence


def measure(prepared: PreparedShares, sample: Sample, progress: Progress) -> Measurement:
    """Estimates each label's share, overall and in the plan's groups and topics.

    Args:
        prepared: The plan, and what it reads.
        sample: Which rows were drawn at random, at the plan's version of the dataset.
        progress: Told how far the work is.
    """
    prepared.require_allowed()
    _ = prepared.groupings  # Refuses a fault in any row before anything is fetched.
    fetching, predicting, estimating, searching = progress.parts(0.05, 1, 0.02, 0.05)
    prepared = _with_models(prepared, fetching)
    plan, dataset, rows = prepared.plan, prepared.dataset.description, prepared.rows
    stored = prepared.stored_model
    learnt = stored.learnt_rows(rows) if stored else None
    predict = partial(_probabilities, prepared, predicting, learnt) if plan.system else None
    declared_random = any(file.labelled_at_random for file in prepared.dataset.files)
    groupings = list(prepared.groupings)
    if declared_random:
        groupings += unasked_groupings(
            prepared.dataset, plan.columns, plan.date_order, sample, rows.labels
        )
    gathered = gather_evidence(
        rows,
        sample,
        groupings,
        predict,
        declared_random,
        learnt,
        other_orders=partial(column_orders, prepared.dataset, plan.date_order),
        may_be_picked=not (stored and stored.model.is_of_this_dataset),
        reads_given_answers=bool(plan.system and plan.system.learns_from_given),
    )
    evidence = gathered.evidence

    estimating.stage("estimating the shares")
    measured = [
        Measured.of(named, evidence, rows.scale, plan.population)
        for named in [None, *prepared.groupings]
    ]
    whole, *grouped = measured
    labelling = _labelling(prepared, gathered, whole, learnt)
    periods = next((x for x in prepared.groupings if x.timed), None)
    topics = _topics(prepared, evidence, periods, searching)
    notes = [*gathered.notes, *caveats(prepared.dataset, labelling, measured), *plan.notes]
    if plan.topics and not topics.topics:
        notes.append(NO_SUGGESTIONS)
    if topics.topics and not (
        plan.system or dataset.row_count or dataset.language == LEXICON_LANGUAGE
    ):
        notes.append(NEGATIVITY_UNKNOWN)
    # A batch can be drawn from all rows, or evenly from the groups of a column.
    drawable = [whole, *grouped[: len(plan.by)]] if dataset.unlabelled_count else []
    # No batch settles the copies of what a stored model learnt.
    margins = [x for x in plan.margins if x * len(rows) > labelling.copied_count]
    needed = (x.labels_needed(margin) for x in drawable for margin in margins)
    estimates = ShareEstimates(
        dataset_version=plan.dataset_version,
        dataset_name=dataset.name,
        labels=list(rows.scale.labels),
        ordered=dataset.ordered,
        collapsed_labels=grouping(dataset.scale) if rows.scale != dataset.scale else None,
        has_targets=evidence.has_targets,
        by=plan.by,
        period=plan.period,
        first_date=periods.dates.first if periods and periods.dates else None,
        last_date=periods.dates.last if periods and periods.dates else None,
        population=plan.population,
        system=plan.system,
        model=prepared.built_system and prepared.built_system.model,
        seed=plan.seed,
        labelling=labelling,
        overall=Shares(**dict(next(whole.groups()))),
        groups=[*(group for x in grouped for group in x.groups()), *topics.groups],
        differences=[*(found for x in grouped for found in x.differences()), *topics.differences],
        topics=topics.topics,
        mention_changes=topics.mention_changes,
        without_topics=topics.without_topics,
        labels_needed=[x for x in needed if x.size != 0],
        notes=notes,
        provenance=provenance(dataset),
    )
    return Measurement(estimates, RowEvidence.of(evidence, prepared.dataset.all_rows))


def _labelling(
    prepared: PreparedShares, gathered: Gathered, whole: Measured, learnt: Mask | None
) -> Labelling:
    evidence, dataset = gathered.evidence, prepared.dataset.description
    labelled = evidence.labels != UNANSWERED
    left_to_chance = (evidence.inclusion > 0) & (evidence.inclusion < 1)
    return Labelling(
        labelled_count=dataset.row_count,
        random_count=int((left_to_chance & evidence.sampled & labelled).sum()),
        outside_count=int((~evidence.sampled & labelled).sum()),
        skipped_count=whole.found.skipped_counts.item(),
        unreached_count=whole.found.unreached_counts.item(),
        equal_chances=len(np.unique(evidence.inclusion[left_to_chance])) < 2,
        learnt_count=0 if learnt is None else int((learnt & labelled).sum()),
        copied_count=0 if learnt is None else int((learnt & ~labelled).sum()),
        weighted_by=gathered.weighted_by,
        drawn_by_text=evidence.drawn_together,
        reviewed=dataset.reviewed,
        labellers=prepared.dataset.labellers(),
    )


def _topics(
    prepared: PreparedShares, evidence: Evidence, periods: NamedGrouping | None, progress: Progress
) -> TopicFindings:
    plan = prepared.plan
    if plan.topics is None:
        return NO_TOPICS
    advance = progress.stage("finding the topics", plan.most_topics)
    search = TopicSearch(
        prepared.rows,
        prepared.dataset.all_rows,
        evidence,
        has_model=plan.system is not None,
        periods=periods,
        population=plan.population,
        seed=plan.seed,
    )
    return search.measure(search.suggest() if plan.topics == SUGGEST else plan.topics, advance)


def _with_models(prepared: PreparedShares, progress: Progress) -> PreparedShares:
    """Fetches the system's models, or else stands another in for a system that was not named."""
    try:
        for definition, options in prepared.needing_models:
            definition.fetch(options, prepared.context, progress)
    except UpstreamFailure as error:
        if not prepared.plan.default_system:
            raise
        system = choose_trained(SystemSpec(name=QUICKEST), prepared.dataset.description)
        note = (
            f"The model is {QUICKEST}, so the intervals are wider than they might be. {error.cause}"
        )
        plan = prepared.plan.model_copy(update={"system": system, "notes": [note]})
        return replace(prepared, plan=plan)
    return prepared


def _probabilities(
    prepared: PreparedShares,
    progress: Progress,
    learnt: Mask | None,
    sample: Sample,
    clusters: Rows | None,
) -> Floats:
    rows, system, seed = prepared.rows, prepared.built_system, prepared.plan.seed
    assert system and isinstance(system.runner, TrainedSystem)
    groupings = [named.grouping for named in prepared.groupings]
    if prepared.stored_model and learnt is not None:
        advance = progress.stage("reading the texts with the stored model", len(rows))
        own = prepared.stored_model.probabilities(rows.inputs, advance)
        new_labels = np.where(learnt, np.int8(UNANSWERED), rows.labels)
        return recalibrate(own, new_labels, sample, groupings, seed, clusters)
    reading, training = progress.parts(3, 1)
    stage = f"reading the texts for {system.name}"
    definition, options = system.involved[0]
    if definition.share_read(options) < 1:
        labelled = np.flatnonzero(rows.labels != UNANSWERED)
        advance = reading.stage(stage, len(labelled))
        features = prepare_labelled(system.runner, rows.inputs, labelled, advance)
    else:
        features = system.runner.prepare(rows.inputs, reading.stage(stage, len(rows)))
    advance = training.stage(f"training {system.name}", FOLDS)
    return cross_predict(
        features, rows.labels, len(rows.scale), sample, groupings, seed, advance, clusters
    )
