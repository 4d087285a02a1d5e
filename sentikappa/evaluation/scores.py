"""From a run's predictions to each system's metrics, every pair's difference and the verdict."""

from dataclasses import replace

import numpy as np

from sentikappa.core.label_in_text import find_stated_labels
from sentikappa.core.progress import Progress
from sentikappa.core.results import (
    Estimate,
    FixedTestCounts,
    LabelInText,
    Scores,
    SystemResult,
    Verdict,
)
from sentikappa.core.splits import apart_from
from sentikappa.core.systems import count_cut
from sentikappa.evaluation.baseline import against_baseline
from sentikappa.evaluation.caveats import caveat_statements
from sentikappa.evaluation.compared_systems import ComparedSystem
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.summary import summary_statements

_SILENT = Progress()


def score(run: Run, progress: Progress = _SILENT) -> Scores:
    """Scores a run. If its texts state their labels, it is run again without them."""
    ranking = run.ranking
    systems = {x.name: _system_result(run, x) for x in run.compared_systems}
    stated, without_labels = _without_stated_labels(run, progress)
    test_set = _test_set(run)
    decision, best = ranking.decision(), ranking.best()
    if stated and decision and decision != stated.decision_without:
        decision = "undecided"
    leader_score = systems[best[0]].estimate(ranking.metric) if best else Estimate()
    verdict = Verdict(
        decision=decision,
        best=best,
        summary_statements=summary_statements(run, stated, leader_score),
        caveat_statements=caveat_statements(run, list(systems.values()), stated, test_set),
    )
    if run.protocol.baseline is not None:
        for name in dict.fromkeys([*ranking.ranked(), *systems]):
            if name != run.protocol.baseline:
                found, statement = against_baseline(run, without_labels, name)
                systems[name] = systems[name].model_copy(update=dict(found))
                verdict.baseline_statements.append(statement)
    return Scores(
        ordered=run.corpus.scale.ordered,
        test_set=test_set,
        label_in_text=stated,
        systems=list(systems.values()),
        comparisons=list(ranking.comparisons),
        verdict=verdict,
    )


def _system_result(run: Run, system: ComparedSystem) -> SystemResult:
    outcome, runner = run.outcomes[system.name], system.runner
    return SystemResult(
        name=system.name,
        system=system.system,
        kind=system.kind,
        options=system.options,
        model=system.model,
        method=system.method,
        setup_digest=system.setup_digest,
        coverage=run.scoreboard.coverage(outcome),
        cut_rows=count_cut(runner, run.asked(system, run.system_runner.inputs)),
        unanswered={reason: len(rows) for reason, rows in outcome.reasons.items()},
        mapping=outcome.mapping,
        zero_share=outcome.zero_share,
        seconds=round(outcome.seconds, 3),
        score_on_all_rows=run.ranking.scores[system.name],
        **dict(run.scoreboard.metrics(run.as_scored(outcome))),
    )


def _test_set(run: Run) -> FixedTestCounts | None:
    if not run.splits.fixed:
        return None
    (train,), (test,) = run.splits.train, run.splits.test
    copies = np.count_nonzero(test & ~apart_from(train, run.corpus.groups))
    return FixedTestCounts(training_rows=train.sum(), test_rows=test.sum(), copies=copies)


def _without_stated_labels(
    run: Run, progress: Progress
) -> tuple[LabelInText, Run] | tuple[None, None]:
    """If texts state their label: what taking it out does, and the run without it."""
    stated = find_stated_labels(run.corpus, run.system_runner.inputs)
    if stated is None:
        return None, None
    # Nobody agreed to pay for a second round of calls, and an upload cannot be asked at all.
    free = [x for x in run.compared_systems if x.reads_new_texts and not x.is_remote]
    parts = zip(free, progress.parts(*[1] * len(free)), strict=True)
    again = {x.name: run.rerun(x, stated.inputs, part) for x, part in parts}
    rerun = replace(run, outcomes=run.outcomes | again)
    metric, board = run.protocol.metric, run.scoreboard
    found = LabelInText(
        rows=stated.rows,
        example=stated.example,
        scores_without={name: board.score(run.as_scored(x), metric) for name, x in again.items()},
        decision_without=rerun.ranking.decision(),
    )
    return found, rerun
