"""What the systems, the corpus and the protocol of a run leave open."""

from collections.abc import Iterator, Sequence

import numpy as np

from sentikappa.core.agreement import SYMBOLS
from sentikappa.core.phrasing import counted, figure, listed, percent
from sentikappa.core.results import Decision, FixedTestCounts, SystemResult
from sentikappa.core.verdict import LEAST_COVERAGE
from sentikappa.evaluation.run import Run
from sentikappa.evaluation.summary import VerdictWriter

_FEW_TEXTS = 100
_FEW_OF_A_LABEL = 10
_FEW_UNITS = 10
_DECISIONS: dict[Decision | None, str] = {
    "train": "to train",
    "pretrained": "to use a pretrained system",
    "undecided": "left open",
}


def find_caveats(
    writer: VerdictWriter, systems: Sequence[SystemResult], test_set: FixedTestCounts | None
) -> list[str]:
    """The gravest first."""
    run = writer.run
    return [
        *filter(None, [writer.label_warning()]),
        *(caveat for x in systems for caveat in _about_score(run, x, writer.name(x.name))),
        *_about_other_kappas(run),
        *(caveat for x in systems for caveat in _about_answers(run, x, writer.name(x.name))),
        *_about_systems(writer, systems),
        *_about_splits(run, test_set),
        *_about_size(run),
    ]


def _about_score(run: Run, system: SystemResult, title: str) -> Iterator[str]:
    """A lead says nothing of whether the leader is any good, or of scores too odd to believe."""
    ordered = run.corpus.scale.ordered
    symbol = SYMBOLS["weighted_kappa" if ordered else "kappa"]
    kappa = system.weighted_kappa if ordered else system.kappa
    if kappa.value == 1 and system.mapping == "labels":
        yield (
            f"{title} equals the labels on every row that it answered. Check that these are "
            "its answers, not the labels, and that it never learnt from them."
        )
    if system.kind == "pretrained" and kappa.high is not None and kappa.high < 0:
        advice = "the order of the labels" if ordered else "the names of the labels"
        yield f"{title} does worse than guessing. Check {advice}."
    if system.name == run.ranking.leader() and kappa.value is not None:
        if kappa.value <= 0 or (kappa.low is not None and kappa.low <= 0):
            yield f"Even the leader, {title}, cannot be told from guessing on {symbol}."
        elif kappa.band == "slight":
            yield (
                f"Even the leader, {title}, agrees only slightly with the labels: "
                f"{symbol} {figure(kappa)}."
            )


def _about_other_kappas(run: Run) -> Iterator[str]:
    for metric, ranking in run.ranking_by_metric.items():
        if (other := ranking.decision()) != run.ranking.decision():
            yield f"On {SYMBOLS[metric]} the decision would be {_DECISIONS[other]}."


def _about_answers(run: Run, system: SystemResult, title: str) -> Iterator[str]:
    labels = run.corpus.scale.labels
    answered = f"{title} answered {percent(system.coverage)} of the rows"
    if system.coverage < LEAST_COVERAGE:
        yield f"{answered}, too few to take part in the verdict."
        return
    if system.coverage < 1 and run.protocol.unanswered == "exclude":
        own, filled = system.estimate(run.protocol.metric).value, system.score_on_all_rows
        stand_in = "neutral" if run.corpus.scale.ordered else "the commonest label"
        if own is not None and filled is not None and f"{own:z.2f}" != f"{filled:z.2f}":
            yield (
                f"{answered}. With the others counted as {stand_in}, its "
                f"{SYMBOLS[run.protocol.metric]} is {filled:z.2f} instead of {own:z.2f}."
            )
        else:
            yield f"{answered}."
    if system.cut_rows:
        yield f"{title} read only the start of {counted(system.cut_rows, 'long text')}."
    if system.mapping == "polarity" and len(labels) > 3:
        possible = (f"“{labels[x]}”" for x in (0, run.corpus.scale.neutral, -1))
        yield (
            f"{title} answers negative, neutral or positive, so it can give only 3 of the "
            f"{len(labels)} labels: {listed(possible)}. That holds its score down; to compare on "
            "equal terms, group the labels by polarity."
        )
    elif system.mapping == "labels":
        table = np.array(system.confusion_matrix)
        never = np.flatnonzero((table.sum(0) == 0) & (table.sum(1) >= _FEW_OF_A_LABEL))
        if missing := [f"“{labels[x]}”" for x in never.tolist()]:
            yield (
                f"{title} gives only some of the labels, which holds its score down: it never "
                f"answers {' or '.join(missing)}."
            )


def _about_systems(writer: VerdictWriter, systems: Sequence[SystemResult]) -> Iterator[str]:
    decision = writer.run.ranking.decision()
    if decision is not None and writer.only_word_lists:
        yield (
            "The only pretrained systems were word lists (lexicons), the weakest kind. A "
            "pretrained language model may do much better."
        )
    if decision == "train" and any(system.mapping == "equal_bands" for system in systems):
        yield (
            "Pretrained scores were cut into equal bands, which may suit this scale badly. The "
            f"system “{writer.name('calibrated')}” fits the cuts instead."
        )


def _about_splits(run: Run, test_set: FixedTestCounts | None) -> Iterator[str]:
    if not any(compared.kind == "trained" for compared in run.compared_systems):
        return
    repeated = len(run.corpus) - len(run.corpus.first_rows)
    if test_set:
        if test_set.copies:
            yield (
                f"{test_set.copies:,} of the {test_set.test_rows:,} test rows copy a training row, "
                "which flatters trained systems. They stay in, as in published scores."
            )
    elif run.splits.units is not None:
        if (values := run.splits.units.max() + 1) < _FEW_UNITS:
            yield (
                f"The column “{run.protocol.split_by}” has only {values} values, so the scores say "
                "little about a new one."
            )
    elif run.protocol.splitting == "random" and repeated:
        yield (
            f"Plain random splits let duplicates ({repeated:,} here) reach both sides, which "
            "flatters trained systems."
        )


def _about_size(run: Run) -> Iterator[str]:
    corpus, distinct = run.corpus, run.distinct_scored_rows
    counts = np.bincount(corpus.labels[distinct]).tolist()
    rare = [
        f"“{label}” ({count})"
        for label, count in zip(corpus.scale.labels, counts, strict=False)
        if 0 < count < _FEW_OF_A_LABEL
    ]
    if len(distinct) < _FEW_TEXTS:
        texts = "test texts" if run.splits.fixed else "texts"
        yield f"With only {len(distinct)} different {texts}, even the intervals are rough."
    elif rare:
        yield f"Scores say little about labels with so few different texts: {', '.join(rare)}."
