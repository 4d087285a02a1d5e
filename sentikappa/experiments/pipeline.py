"""Carries out a plan on a corpus. Nothing here is stored, so it serves jobs and commands alike."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import NamedTuple

from sentikappa.core.corpus import Question
from sentikappa.core.findings import Findings
from sentikappa.core.metering import Charge, MeteredSystem
from sentikappa.core.polarity import grouping
from sentikappa.core.progress import Progress
from sentikappa.core.results import Provenance, Results
from sentikappa.core.scale import Scale
from sentikappa.core.splits import make_splits
from sentikappa.evaluation.run import PreparedRun, Run, execute
from sentikappa.evaluation.scores import score
from sentikappa.experiments.plans import Plan
from sentikappa.reading.description import Description
from sentikappa.studies.registry import STUDIES

_LIBRARIES = ("sentikappa", "numpy", "scipy", "scikit-learn", "numba", "vaderSentiment", "textblob")
_UNDO_A_VERDICT = ("label_order", "lopsided_scale", "neutral_off_centre")
_VERSIONS = {library: version(library) for library in _LIBRARIES}


class Evaluation(NamedTuple):
    run: Run
    results: Results
    studies: dict[str, Findings]


def check(prepared: PreparedRun, analyses: Sequence[str]) -> dict[str, Charge]:
    """Refuses, before any call is made, a run that cannot be split or that would pass a cap.

    Gives each metered system's charge. A call that several need is charged to the first.
    """
    make_splits(prepared.corpus, prepared.protocol.model_copy(update={"repeats": 1}))
    meters = {x.name: x.runner for x in prepared.contenders if isinstance(x.runner, MeteredSystem)}
    questions = _all_questions(prepared, analyses) if meters else []
    billed: set[str] = set()
    return {name: meter.check(questions, billed) for name, meter in meters.items()}


def evaluate(
    prepared: PreparedRun, plan: Plan, dataset: Description, progress: Progress
) -> Evaluation:
    cost = sum(STUDIES[name].cost for name in plan.analyses)
    running, scoring, studying = progress.parts(1, 0.03, cost)
    run = execute(prepared, running)
    scoring.stage("scoring")
    scores = score(run)
    studies = run_studies(run, plan.analyses, studying)
    scores.verdict.caveats += [caveat for study in studies.values() for caveat in study.caveats]
    doubts = [found.message for found in dataset.audit.findings if found.kind in _UNDO_A_VERDICT]
    scores.verdict.caveats[:0] = doubts
    notes = list(plan.notes)
    if plan.protocol.scale == "polarity":
        notes.append(f"The labels were grouped as {grouping(Scale(tuple(dataset.labels)))}.")
    if dropped := dataset.row_count - len(run.corpus):
        notes.append(f"Rows with only stop words ({dropped:,}) were left out, as in the thesis.")
    results = Results(
        experiment_id=None,
        dataset_id=None,
        labels=list(run.corpus.scale.labels),
        protocol=plan.protocol,
        row_count=len(run.corpus),
        notes=notes,
        provenance=Provenance(data_sha256=dataset.sha256, versions=_VERSIONS),
        **dict(scores),
    )
    return Evaluation(run, results, studies)


def run_studies(run: Run, names: Sequence[str], progress: Progress) -> dict[str, Findings]:
    parts = progress.parts(*(STUDIES[name].cost for name in names))
    return {name: STUDIES[name].run(run, part) for name, part in zip(names, parts, strict=True)}


def _all_questions(prepared: PreparedRun, analyses: Sequence[str]) -> list[Question]:
    others = [texts for name in analyses for texts in STUDIES[name].other_texts(prepared)]
    asked = (
        question
        for texts in [prepared.system_runner.inputs, *others]
        for question in texts.questions()
    )
    return list(dict.fromkeys(asked))
