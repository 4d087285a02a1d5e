"""Carries out a plan. Nothing here is stored, so it serves Python, commands and jobs alike."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sentikappa.core.findings import Findings
from sentikappa.core.phrasing import listed
from sentikappa.core.polarity import grouping
from sentikappa.core.progress import Progress
from sentikappa.core.results import DatasetVersion, Results, Scores, Statement
from sentikappa.datasets.description import Description
from sentikappa.errors import UpstreamFailure
from sentikappa.evaluation.run import Run, execute
from sentikappa.evaluation.scores import score
from sentikappa.evaluation.titles import title_of
from sentikappa.pipelines.experiments.preparing import PreparedExperiment
from sentikappa.pipelines.sources.provenance import provenance
from sentikappa.pipelines.sources.unlabelled import lacking_unlabelled
from sentikappa.report.page import Report
from sentikappa.report.sentences import with_sentences
from sentikappa.studies.registry import STUDIES

_UNDO_A_VERDICT = ("label_order", "lopsided_scale", "neutral_off_centre")


class Evaluation(NamedTuple):
    run: Run
    results: Results
    studies: dict[str, Findings]


def evaluate(experiment: PreparedExperiment, progress: Progress) -> Evaluation:
    """Runs the plan's systems and studies, and scores them.

    Any refusal comes before the first download or call.
    """
    plan, sources, prepared = experiment.plan, experiment.sources, experiment.run
    experiment.require_allowed()
    prepared.split(1)
    cost = sum(STUDIES[name].cost for name in plan.analyses)
    fetching, running, comparing, studying = progress.parts(0.05, 1, 0.03, cost)
    missing, notes = _fetch_models(experiment, fetching)
    prepared = replace(
        prepared, compared_systems=[x for x in prepared.compared_systems if x.name not in missing]
    )
    run = execute(prepared, running)
    scores = score(run, comparing)
    studies = run_studies(run, plan.analyses, studying)

    dataset = sources.dataset.description
    _add_caveats(scores, dataset, studies)
    if plan.protocol.scale == "polarity":
        notes.append(f"The labels were grouped as {grouping(dataset.scale)}.")
    if dropped := sum(x.description.row_count for x in sources.datasets) - len(run.corpus):
        notes.append(f"Rows with only stop words ({dropped:,}) were left out, as in the thesis.")
    named = (involved for chosen in plan.systems for involved in chosen.involved)
    notes += lacking_unlabelled(named, experiment.unlabelled.draw)
    results = Results(
        experiment_id=None,
        dataset_id=None,
        dataset_version=plan.dataset_version,
        labellers=sources.datasets[-1].labellers(),
        labels=list(run.corpus.scale.labels),
        protocol=plan.protocol,
        row_count=len(run.corpus),
        notes=[*plan.notes, *notes],
        provenance=provenance(dataset),
        **dict(scores),
    )
    if tested := sources.test_dataset:
        results.test_dataset = DatasetVersion.model_validate(
            tested.description, from_attributes=True
        )
    return Evaluation(run, with_sentences(results), studies)


def run_studies(run: Run, names: Sequence[str], progress: Progress) -> dict[str, Findings]:
    parts = progress.parts(*(STUDIES[name].cost for name in names))
    return {name: STUDIES[name].run(run, part) for name, part in zip(names, parts, strict=True)}


def make_report(results: Results, dataset: Description, studies: Mapping[str, Findings]) -> Report:
    return Report(results, dataset.model_dump(mode="json"), studies)


def _add_caveats(scores: Scores, dataset: Description, studies: Mapping[str, Findings]) -> None:
    """Doubt about the labels goes first, unless texts state their label, and studies last."""
    caveats, first = scores.verdict.caveat_statements, 1 if scores.label_in_text else 0
    caveats[first:first] = [
        Statement.of("audit_finding", kind=finding.kind, text=finding.cause)
        for finding in dataset.audit.findings
        if finding.kind in _UNDO_A_VERDICT
    ]
    caveats += [
        Statement.of("study_finding", study=name, text=caveat)
        for name, study in studies.items()
        for caveat in study.caveats
    ]


def _fetch_models(
    experiment: PreparedExperiment, progress: Progress
) -> tuple[list[str], list[str]]:
    """Gives the systems that are left out for want of a model, and a note on that."""
    plan, context = experiment.plan, experiment.context
    for definition, options in experiment.needing_models:
        try:
            definition.fetch(options, context, progress)
        except UpstreamFailure as error:
            if definition.name not in plan.optional_systems:
                raise
            titles = listed(map(title_of, plan.optional_systems))
            return plan.optional_systems, [f"{titles} had to be left out. {error.cause}"]
    return [], []
