"""What the systems, the corpus and the protocol of a run leave open."""

from collections.abc import Iterator, Sequence

import numpy as np

from sentikappa.core.results import Decision, SystemResult
from sentikappa.core.verdict import figure
from sentikappa.evaluation.run import Run

_FEW_TEXTS = 100
_FEW_OF_A_LABEL = 10


def about_scores(systems: Sequence[SystemResult], best: Sequence[str]) -> Iterator[str]:
    """A lead says nothing of whether the leader is any good, or of scores too odd to believe."""
    for system in systems:
        kappa = system.weighted_kappa
        if kappa.value == 1 and system.mapping == "labels":
            yield (
                f"{system.name} equals the labels on every row that it answered. Check that the "
                "upload holds its answers, not the labels, and that it never learnt from them."
            )
        if system.kind == "pretrained" and kappa.high is not None and kappa.high < 0:
            yield f"{system.name} does worse than guessing. Check the order of the labels."
        if system.name in best[:1] and kappa.value is not None:
            if kappa.value <= 0 or (kappa.low is not None and kappa.low <= 0):
                yield f"Even the leader, {system.name}, cannot be told from guessing on wκ."
            elif kappa.band == "slight":
                yield (
                    f"Even the leader, {system.name}, agrees only slightly with the labels: "
                    f"wκ {figure(kappa)}."
                )


def about_design(
    run: Run, systems: Sequence[SystemResult], decision: Decision | None
) -> Iterator[str]:
    pretrained = [contender for contender in run.contenders if contender.kind == "pretrained"]
    if decision is not None and all(contender.lexicon for contender in pretrained):
        yield (
            "The only pretrained systems were lexicons, the weakest kind. A pretrained language "
            "model may do much better."
        )
    if decision == "train" and any(system.mapping == "equal_bands" for system in systems):
        yield (
            "Pretrained scores were cut into equal bands, which may suit this scale badly. The "
            "system `calibrated` fits the cuts instead."
        )
    corpus, first_rows = run.corpus, run.corpus.first_rows
    repeated = len(corpus) - len(first_rows)
    if run.protocol.splitting == "random" and repeated and len(pretrained) < len(systems):
        yield (
            f"Plain random splits let duplicates ({repeated:,} here) reach both sides, which "
            "flatters trained systems."
        )
    counts = np.bincount(corpus.labels[first_rows]).tolist()
    rare = [
        f"“{label}” ({count})"
        for label, count in zip(corpus.scale.labels, counts, strict=False)
        if 0 < count < _FEW_OF_A_LABEL
    ]
    if len(first_rows) < _FEW_TEXTS:
        yield f"With only {len(first_rows)} different texts, even the intervals are rough."
    elif rare:
        yield f"Scores say little about labels with so few different texts: {', '.join(rare)}."
