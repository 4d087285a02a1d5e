"""Carries out a plan for shares. Nothing here is stored, so it serves Python, commands and jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from sentikappa.billing.charges import Charge
from sentikappa.core.arrays import UNANSWERED, Floats, Rows
from sentikappa.core.corpus import Corpus, Question
from sentikappa.core.progress import Progress
from sentikappa.core.sampling import Sample
from sentikappa.core.systems import Answer, TrainedSystem
from sentikappa.errors import UpstreamFailure, redirecting
from sentikappa.evaluation.building import build
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.pipelines.jobs.prepared import PreparedJob
from sentikappa.pipelines.jobs.timing import Workload
from sentikappa.pipelines.shares.caveats import caveats
from sentikappa.pipelines.shares.cross_prediction import FOLDS, cross_predict
from sentikappa.pipelines.shares.document import Labelling, ShareEstimates, Shares
from sentikappa.pipelines.shares.estimates import Measured
from sentikappa.pipelines.shares.evidence import gather_evidence
from sentikappa.pipelines.shares.groupings import NamedGrouping, make_groupings
from sentikappa.pipelines.shares.labelled_only import prepare_labelled
from sentikappa.pipelines.shares.plans import QUICKEST, SharesPlan, choose_trained
from sentikappa.pipelines.sources.datasets import DatasetSource, sample_of
from sentikappa.pipelines.sources.given_answers import as_answers, given_answers
from sentikappa.pipelines.sources.provenance import provenance
from sentikappa.pipelines.sources.unlabelled import draw_from_all
from sentikappa.systems.choosing import SystemSpec
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.references import SystemReference


@dataclass(frozen=True, eq=False)
class PreparedShares(PreparedJob):
    """A plan with its rows, groups and system. No model is loaded and no call is made."""

    plan: SharesPlan
    dataset: DatasetSource
    given_context: SystemContext

    @cached_property
    def rows(self) -> Corpus:
        """All of them: `UNANSWERED` where there is no label."""
        about = self.dataset.description
        kept = [name for name in self.plan.columns if name in about.columns]
        return self.dataset.corpus(self.dataset.all_rows, kept)

    @cached_property
    def groupings(self) -> list[NamedGrouping]:
        plan, columns = self.plan, dict(self.rows.columns)
        for name in set(plan.by) - set(columns):  # The targets' column.
            columns[name] = [", ".join(x.aliases) for x in self.rows.inputs.questions()]
        return make_groupings(columns, plan.by, plan.period, plan.date_order, len(self.rows.scale))

    @cached_property
    def context(self) -> SystemContext:
        about = self.dataset.description
        return replace(
            self.given_context,
            language=about.language,
            scale=about.scale,
            balanced=False,
            given_answers=lambda name: self._given(SystemReference.parse(name)),
            draw_unlabelled=lambda most: draw_from_all(
                self.rows.inputs, self.dataset.all_rows, self.plan.seed, most
            ),
        )

    def _given(self, reference: SystemReference) -> list[Answer]:
        about = self.dataset.description
        rows = self.dataset.all_rows
        return as_answers(given_answers(reference, self.dataset, rows, about.scale))

    @cached_property
    def compared(self) -> ComparedSystem | None:
        return build(self.plan.system, self.context) if self.plan.system else None

    @property
    def systems(self) -> list[ComparedSystem]:
        return [self.compared] if self.compared else []

    def questions(self, system: ComparedSystem) -> Sequence[Question]:
        return self.rows.inputs.distinct_questions()[0]

    def workload(self) -> Workload:
        sample, about = sample_of(self.dataset).inputs.texts, self.dataset.description
        unlabelled = about.unlabelled_count
        return Workload(about.total_count, sample, FOLDS, unlabelled, unlabelled)

    @redirecting("systems", to="system")
    def check(self) -> dict[str, Charge]:
        _ = self.groupings  # Refuses columns that make no groups.
        for reference in self.plan.system.learns_from_given if self.plan.system else []:
            self._given(reference)
        return super().check()


def measure(prepared: PreparedShares, sample: Sample, progress: Progress) -> ShareEstimates:
    """Estimates each label's share, overall and in the plan's groups.

    Args:
        prepared: The plan, and what it reads.
        sample: Which rows were drawn at random, at the plan's version of the dataset.
        progress: Told how far the work is.
    """
    prepared.require_allowed()
    fetching, predicting, estimating = progress.parts(0.05, 1, 0.02)
    prepared = _with_models(prepared, fetching)
    plan, dataset, labels = prepared.plan, prepared.dataset.description, prepared.rows.labels
    predict = partial(_probabilities, prepared, predicting) if plan.system else None
    evidence, weighted_by, doubts = gather_evidence(
        prepared.rows, sample, prepared.groupings, predict, dataset.labelled_at_random
    )

    estimating.stage("estimating the shares")
    measured = [
        Measured.of(named, evidence, prepared.rows.scale, plan.population)
        for named in [None, *prepared.groupings]
    ]
    whole, *grouped = measured
    left_to_chance = (evidence.inclusion > 0) & (evidence.inclusion < 1)
    labelling = Labelling(
        labelled_count=dataset.row_count,
        random_count=int((left_to_chance & evidence.sampled & (labels != UNANSWERED)).sum()),
        outside_count=int((~evidence.sampled & (labels != UNANSWERED)).sum()),
        skipped_count=whole.found.skipped_counts.item(),
        unreached_count=whole.found.unreached_counts.item(),
        equal_chances=len(np.unique(evidence.inclusion[left_to_chance])) < 2,
        weighted_by=weighted_by,
        drawn_by_text=evidence.drawn_together,
        reviewed=dataset.reviewed,
    )
    # A batch can be drawn from all rows, or evenly from the groups of a column.
    drawable = [
        whole,
        *(x for x in grouped[: len(plan.by)] if x.named.columns[0] in dataset.columns),
    ]
    needed = (x.labels_needed(margin) for x in drawable for margin in plan.margins)
    return ShareEstimates(
        dataset_version=plan.dataset_version,
        dataset_name=dataset.name,
        labels=dataset.labels,
        ordered=dataset.ordered,
        by=plan.by,
        period=plan.period,
        population=plan.population,
        system=plan.system,
        model=prepared.compared and prepared.compared.model,
        seed=plan.seed,
        labelling=labelling,
        overall=Shares(**dict(next(whole.groups()))),
        groups=[group for x in grouped for group in x.groups()],
        differences=[difference for x in grouped for difference in x.differences()],
        labels_needed=[x for x in needed if x.size != 0] if dataset.unlabelled_count else [],
        notes=[*doubts, *caveats(dataset, labelling, measured), *plan.notes],
        provenance=provenance(dataset),
    )


def _with_models(prepared: PreparedShares, progress: Progress) -> PreparedShares:
    """Fetches the system's models, or else stands another in for a system that was not named."""
    try:
        for definition, options in prepared.involved:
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
    prepared: PreparedShares, progress: Progress, sample: Sample, clusters: Rows | None
) -> Floats:
    rows, compared = prepared.rows, prepared.compared
    assert compared and isinstance(compared.runner, TrainedSystem)
    reading, training = progress.parts(3, 1)
    stage = f"reading the texts for {compared.name}"
    definition, options = compared.involved[0]
    if definition.share_read(options) < 1:
        labelled = np.flatnonzero(rows.labels != UNANSWERED)
        advance = reading.stage(stage, len(labelled))
        features = prepare_labelled(compared.runner, rows.inputs, labelled, advance)
    else:
        features = compared.runner.prepare(rows.inputs, reading.stage(stage, len(rows)))
    return cross_predict(
        features,
        rows.labels,
        len(rows.scale),
        sample,
        [named.grouping for named in prepared.groupings],
        prepared.plan.seed,
        training.stage(f"training {compared.name}", FOLDS),
        clusters,
    )
