"""The one pipeline: a corpus, a protocol and systems give splits and predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sentikappa.core.arrays import UNANSWERED, Rows
from sentikappa.core.config import EvaluationConfig
from sentikappa.core.corpus import Corpus
from sentikappa.core.elements import strip_elements
from sentikappa.core.polarity import collapse
from sentikappa.core.progress import Progress
from sentikappa.core.splits import Splits, make_splits
from sentikappa.evaluation.contenders import Contender, GivenAnswers, Outcome
from sentikappa.evaluation.scoreboard import Scoreboard
from sentikappa.evaluation.system_runner import SystemRunner
from sentikappa.systems.thesis import has_tokens


@dataclass(frozen=True, eq=False)
class PreparedRun:
    """A run before any work: the dataset and its systems as the protocol wants them."""

    protocol: EvaluationConfig
    system_runner: SystemRunner
    contenders: Sequence[Contender]
    rows: Rows
    """For each row of the trial's corpus, its position in the dataset."""

    @property
    def corpus(self) -> Corpus:
        return self.system_runner.corpus


@dataclass(frozen=True, eq=False)
class Run(PreparedRun):
    splits: Splits
    outcomes: dict[str, Outcome]
    """By contender's name, with unanswered rows left as they are."""

    @property
    def scoreboard(self) -> Scoreboard:
        return Scoreboard(self.corpus, self.splits)

    def as_scored(self, outcome: Outcome, splits: Splits | None = None) -> Outcome:
        """The outcome with the protocol's rule for unanswered rows applied."""
        if self.protocol.unanswered == "exclude":
            return outcome
        return outcome.with_neutral_gaps(self.corpus.scale, (splits or self.splits).test)


def prepare_run(
    dataset: Corpus, protocol: EvaluationConfig, contenders: Sequence[Contender]
) -> PreparedRun:
    corpus, rows = dataset, np.arange(len(dataset))
    if protocol.preset == "thesis":
        rows = np.flatnonzero([has_tokens(text) for text in dataset.inputs.texts])
        corpus = dataset.take(rows)
    if protocol.scale == "polarity":
        corpus = corpus.as_polarities()

    def aligned(contender: Contender) -> Contender:
        given = contender.runner
        if not isinstance(given, GivenAnswers):
            return contender
        labels = given.labels[rows]
        if protocol.scale == "polarity" and not given.as_polarity:
            landing = collapse(dataset.scale)[1]
            labels = np.where(labels == UNANSWERED, labels, landing[labels])
        return replace(contender, runner=GivenAnswers(labels, given.as_polarity))

    system_runner = SystemRunner(corpus, strip_elements(corpus.inputs, protocol.strip))
    return PreparedRun(
        protocol, system_runner, [aligned(contender) for contender in contenders], rows
    )


def execute(prepared: PreparedRun, progress: Progress) -> Run:
    splits = make_splits(prepared.corpus, prepared.protocol)
    # Pretrained systems go first: they are the ones that can fail on credentials or quota.
    ordered = sorted(prepared.contenders, key=lambda contender: contender.kind == "trained")
    parts = progress.parts(*(1 if contender.lexicon else 4 for contender in ordered))
    outcomes = {
        contender.name: prepared.system_runner.run(contender, splits, part)
        for contender, part in zip(ordered, parts, strict=True)
    }
    return Run(**vars(prepared), splits=splits, outcomes=outcomes)
